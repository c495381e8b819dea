#pragma once

#include <timewarp/codec/encode.hpp>
#include <timewarp/net/host.hpp>
#include <timewarp/world/detail/type_info_of.hpp>

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace timewarp {

/// The most that one message's encoding may take.
inline constexpr std::size_t max_message_bytes = 16'000;

/// The types that a session's reliable messages may have. Both ends list the same, in any order.
class MessageTypes {
public:
    struct Entry {
        std::string name;
        TypeInfo info;
    };

    /// `name` stands for T between builds. Adding a name or a type twice is misuse.
    template <detail::Serializable T> MessageTypes& add(std::string name) {
        return add(std::move(name), detail::type_info_of<T>());
    }
    MessageTypes& add(std::string name, TypeInfo info);

    /// Ordered by name.
    [[nodiscard]] const std::vector<Entry>& entries() const noexcept { return entries_; }

private:
    std::vector<Entry> entries_;
};

/// A reliable message that has arrived. It is a valid encoding of its type, and holds no NaN or infinity.
struct Message {
    ClientId from = the_server;
    TypeKey type{};
    Encoded value{};

    /// The value, if this is a T.
    template <class T> [[nodiscard]] std::optional<T> as() const {
        return type == type_key<T> ? decode<T>(value.bytes()) : std::nullopt;
    }
};

} // namespace timewarp
