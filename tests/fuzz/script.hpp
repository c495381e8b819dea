#pragma once

#include <timewarp/base/time.hpp>
#include <timewarp/codec/bytes.hpp>

#include <cstdint>
#include <string_view>
#include <vector>

namespace fuzz {

namespace tw = timewarp;

/// One packet, record or value, or a step of time. Its target gives the tag a meaning.
struct Item {
    std::uint8_t tag = 0;
    tw::Bytes bytes{};
};

/// What every target takes: which of its readers to run, and what to feed that. Any bytes are a script.
struct Script {
    std::uint8_t scenario = 0;
    std::vector<Item> items{};

    [[nodiscard]] static Script parse(tw::ByteView file);
    [[nodiscard]] tw::Bytes file() const;

    /// Those of an item, or none if there is no such item.
    [[nodiscard]] tw::ByteView bytes(std::size_t item) const;
};

/// Changes one item, or their order. Packets are packed in bits, so many of the changes ignore byte bounds.
void mutate(Script& script, std::uint64_t seed);

struct Target {
    std::string_view name;
    /// Scripts of what real writers and sessions say.
    std::vector<Script> (*seeds)();
    /// Whether the script got as far as a sound one does. Every seed must.
    bool (*run)(const Script&);
};

extern const Target values_target;
extern const Target files_target;
extern const Target hosts_target;
extern const Target peers_target;
extern const Target client_server_target;

/// Ends the process, as a finding, unless the promise holds.
void require(bool holds, const char* promise);

[[nodiscard]] inline tw::Bytes copy_of(tw::ByteView bytes) {
    return {bytes.begin(), bytes.end()};
}

[[nodiscard]] inline tw::Bytes bytes_of(std::string_view text) {
    return copy_of(std::as_bytes(std::span(text)));
}

[[nodiscard]] inline std::string_view text_of(tw::ByteView bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

} // namespace fuzz
