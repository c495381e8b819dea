#include "secure/secret_file.hpp"

#include "base/files.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>

#ifndef _WIN32
#include <fcntl.h>
#include <unistd.h>
#endif

namespace timewarp::detail {
namespace {

std::FILE* create_private(const std::string& path, IfExists if_exists) {
#ifdef _WIN32
    return std::fopen(path.c_str(), if_exists == IfExists::refuse ? "wbx" : "wb");
#else
    const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (if_exists == IfExists::refuse ? O_EXCL : O_TRUNC);
    const int descriptor = ::open(path.c_str(), flags, 0600);
    if (descriptor < 0) return nullptr;
    std::FILE* const file = ::fdopen(descriptor, "wb");
    if (file == nullptr) ::close(descriptor);
    return file;
#endif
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

std::optional<Failure> save_secret(std::string_view what, const std::string& path, const std::string& line,
                                   IfExists if_exists) {
    if (std::FILE* const file = create_private(path, if_exists)) {
        const bool written = std::fprintf(file, "%s\n", line.c_str()) > 0;
        if (std::fclose(file) == 0 && written) return std::nullopt;
    }
    return file_failure(what, path,
                        errno == EEXIST ? "already exists; remove it or choose another name"
                                        : std::generic_category().message(errno));
}

} // namespace timewarp::detail
