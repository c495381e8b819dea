#pragma once

#include <timewarp/base/result.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace timewarp::detail {

/// A whole file of at most `max_bytes`, or the reason why not, which leaves the path for the caller to add.
Result<std::string> read_whole_file(const std::string& path, std::size_t max_bytes);

/// Text that should be ASCII, however it was saved: without byte-order marks or a DOS end mark, narrowed from
/// UTF-16, with "\n" for every line ending and a plain space for a no-break one.
[[nodiscard]] std::string as_plain_text(std::string_view saved);

/// Says which file `cause` is about.
[[nodiscard]] Failure file_failure(std::string_view what, const std::string& path, std::string_view cause);

/// Gives `parse` the contents of a file, and puts `what` and the path in front of any failure.
template <class T, class Parse>
Result<T> load_file(std::string_view what, const std::string& path, std::size_t max_bytes, Parse parse) {
    const auto contents = read_whole_file(path, max_bytes);
    Result<T> result = contents ? parse(*contents) : Result<T>(Failure{contents.error()});
    if (result) return result;
    return file_failure(what, path, result.error());
}

} // namespace timewarp::detail
