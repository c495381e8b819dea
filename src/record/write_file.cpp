#include "record/write_file.hpp"

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

namespace timewarp::detail {
namespace {

namespace fs = std::filesystem;

std::string cannot_write(const std::string& path, std::error_code error = {errno, std::generic_category()}) {
    return std::string("cannot write \"").append(path).append("\": ").append(error.message());
}

std::string write_to(const std::string& path, const std::string& shown_path, ByteView bytes) {
    Result<OutputFile> file = OutputFile::create(path, shown_path);
    return file ? file->write(bytes) : file.error();
}

std::string replace(const fs::path& target, const std::string& shown_path, ByteView bytes) {
    const std::string draft = target.string().append(".part");
    std::string failure = write_to(draft, shown_path, bytes);
    std::error_code error;
    if (failure.empty()) fs::rename(draft, target, error);
    if (error) failure = cannot_write(shown_path, error);
    if (!failure.empty()) std::remove(draft.c_str());
    return failure;
}

} // namespace

OutputFile::OutputFile(std::FILE* file, std::string stale_path, std::string shown_path)
    : file_(file, [](std::FILE* open) { std::fclose(open); }), stale_path_(std::move(stale_path)),
      shown_path_(std::move(shown_path)) {}

Result<OutputFile> OutputFile::create(const std::string& path, std::string shown_path) {
    std::FILE* const file = std::fopen(path.c_str(), "ab");
    if (file == nullptr) return Failure{cannot_write(shown_path)};
    std::error_code error;
    const bool stale = fs::is_regular_file(path, error) && !fs::is_empty(path, error);
    return OutputFile(file, stale ? fs::absolute(path, error).string() : "", std::move(shown_path));
}

std::string OutputFile::write(ByteView bytes) {
    if (!stale_path_.empty()) {
        std::error_code error;
        fs::resize_file(std::exchange(stale_path_, {}), 0, error);
        if (error) return cannot_write(shown_path_, error);
    }
    const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size();
    return written && std::fflush(file_.get()) == 0 ? "" : cannot_write(shown_path_);
}

Result<std::size_t> write_whole_file(const std::string& path, ByteView bytes) {
    // A link is followed, and a pipe or a device is written to, not replaced.
    std::error_code error;
    const bool special = fs::exists(path, error) && !fs::is_regular_file(path, error);
    const fs::path target = fs::weakly_canonical(path, error);
    std::string failure =
        special || error || path.empty() ? write_to(path, path, bytes) : replace(target, path, bytes);
    if (!failure.empty()) return Failure{std::move(failure)};
    return bytes.size();
}

} // namespace timewarp::detail
