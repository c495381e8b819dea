#pragma once

#include "record/container.hpp"

#include <timewarp/game/detail/rules.hpp>
#include <timewarp/rollback/timeline_options.hpp>

#include <string>
#include <vector>

namespace timewarp {
class Timeline;
}

namespace timewarp::detail {

/// One of the types whose encodings a file holds.
struct TypeDescription {
    std::string kind; ///< Such as "component" or "command".
    std::string name;
    std::string shape;
};

/// The first record of a file: which game it is of.
struct Header {
    std::string title;
    GameOptions game;
    Role role = Role::authority;
    std::uint64_t seed = 0;
    Encoded config;
    std::vector<TypeDescription> types;
};

[[nodiscard]] Header header_of(const Timeline& timeline, std::string_view title = {});

/// The signature, the format number and the header.
[[nodiscard]] Bytes file_start(FileKind kind, const Header& header);

struct OpenedFile {
    int format;
    Header header;
    RecordReader records; ///< Those after the header.
};

[[nodiscard]] Result<OpenedFile> open_file(ByteView file, FileKind kind);

/// Why a game cannot read what was written under this header, or empty if it can.
[[nodiscard]] std::string objection(const Header& header, const Rules& rules);

} // namespace timewarp::detail
