#pragma once

#include <timewarp/base/result.hpp>
#include <timewarp/codec/bytes.hpp>

#include <cstdio>
#include <memory>
#include <string>

namespace timewarp::detail {

/// A file that is open for writing. Copies share it, and the last closes it. Write through only one.
class OutputFile {
public:
    /// Any file that has the name stays as it is until the first write, which empties it. Failures are put
    /// down to `shown_path`.
    [[nodiscard]] static Result<OutputFile> create(const std::string& path, std::string shown_path);

    /// Hands the bytes to the operating system, and returns why it could not, or nothing.
    [[nodiscard]] std::string write(ByteView bytes);

private:
    OutputFile(std::FILE* file, std::string stale_path, std::string shown_path);

    std::shared_ptr<std::FILE> file_;
    std::string stale_path_; ///< Set while the file has its old contents.
    std::string shown_path_;
};

/// Gives a file these contents and returns their size. If that fails, a file that was there stays as it was.
Result<std::size_t> write_whole_file(const std::string& path, ByteView bytes);

} // namespace timewarp::detail
