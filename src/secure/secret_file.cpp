#include "secure/secret_file.hpp"

#include "base/files.hpp"

#include <timewarp/secure/key.hpp>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#ifndef _WIN32
#include <fcntl.h>
#include <unistd.h>
#endif

namespace timewarp::detail {
namespace {

std::FILE* create_private(const std::string& path) {
#ifdef _WIN32
    return std::fopen(path.c_str(), "wbx");
#else
    const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0) return nullptr;
    std::FILE* const file = ::fdopen(descriptor, "wb");
    if (file == nullptr) ::close(descriptor);
    return file;
#endif
}

/// Leaves no file behind if it fails.
std::error_code write_private(const std::string& path, const std::string& line) {
    std::FILE* const file = create_private(path);
    if (file == nullptr) return {errno, std::generic_category()};
    const bool written = std::fprintf(file, "%s\n", line.c_str()) > 0;
    if (std::fclose(file) == 0 && written) return {};
    const std::error_code error(errno, std::generic_category());
    std::remove(path.c_str());
    return error;
}

/// Writing over the old file would keep its permissions, and lose it if the write failed.
std::error_code replace_private(const std::string& path, const std::string& line) {
    const std::string draft = path + '.' + Key::generate().to_hex().substr(0, 8);
    std::error_code error = write_private(draft, line);
    if (error) return error;
    std::filesystem::rename(draft, path, error);
    if (error) std::remove(draft.c_str());
    return error;
}

} // namespace

std::string secret_text(std::string_view saved) {
    std::string text;
    bool in_comment = false;
    for (const char c : as_plain_text(saved)) {
        in_comment = c == '#' || (in_comment && c != '\n');
        if (!in_comment && c != '"' && c != '\'') text += c;
    }
    return text;
}

Result<std::size_t> save_secret(std::string_view what, const std::string& path, const std::string& line,
                                IfExists if_exists) {
    const std::error_code error =
        if_exists == IfExists::replace ? replace_private(path, line) : write_private(path, line);
    if (!error) return line.size() + 1;
    return file_failure(what, path,
                        error == std::errc::file_exists ? "already exists; remove it or choose another name"
                                                        : error.message());
}

} // namespace timewarp::detail
