#pragma once

#include <timewarp/verify/desync.hpp>

/// The phrases that a desync's text and its page share.
namespace timewarp::detail {

/// What to call the two runs.
struct Sides {
    std::string ours;
    std::string theirs;
};

[[nodiscard]] Sides sides_of(const Desync& desync);
[[nodiscard]] std::string headline_of(const Desync& desync);
[[nodiscard]] std::string why_no_differences(const Desync& desync);

/// A type's name and a field's path within it, joined.
[[nodiscard]] std::string path_of(std::string_view type, std::string_view field);

/// Sixteen digits.
[[nodiscard]] std::string hexadecimal(std::uint64_t number);

/// With a question mark for each control character, since the text may come from a file.
[[nodiscard]] std::string printable(std::string text);

} // namespace timewarp::detail
