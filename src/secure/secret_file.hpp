#pragma once

#include <timewarp/base/result.hpp>

#include <string>
#include <string_view>

namespace timewarp::detail {

/// The longest key or token file that is read.
inline constexpr std::size_t max_secret_file_bytes = 64 << 10;

/// The text of a key or token file, however it was saved, without # comments or quotes.
[[nodiscard]] std::string secret_text(std::string_view saved);

enum class IfExists : bool { refuse, replace };

/// Writes one line to a new file that only its owner can read. A failure starts with `what` and the
/// path.
Result<std::size_t> save_secret(std::string_view what, const std::string& path, const std::string& line,
                                IfExists if_exists);

} // namespace timewarp::detail
