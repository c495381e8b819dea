#include "base/files.hpp"

#include <timewarp/base/detail/scope_exit.hpp>

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

namespace timewarp::detail {
namespace {

std::string narrowed(std::string_view wide, std::size_t low_byte) {
    std::string text;
    for (std::size_t i = 0; i + 1 < wide.size(); i += 2) {
        const char low = wide[i + low_byte];
        const bool latin = wide[i + 1 - low_byte] == '\0';
        text += !latin ? '?' : low == '\xa0' ? ' ' : low;
    }
    return text;
}

std::string as_utf8(std::string_view saved) {
    if (saved.starts_with("\xff\xfe")) return narrowed(saved.substr(2), 0);
    if (saved.starts_with("\xfe\xff")) return narrowed(saved.substr(2), 1);
    if (saved.size() >= 2 && (saved[0] == '\0') != (saved[1] == '\0')) {
        return narrowed(saved, saved[0] == '\0' ? 1 : 0);
    }
    return std::string(saved);
}

} // namespace

Result<std::string> read_whole_file(const std::string& path, std::size_t max_bytes) {
    std::FILE* const file = std::fopen(path.c_str(), "rb");
    if (file == nullptr) return Failure{std::generic_category().message(errno)};
    const ScopeExit close([&] { std::fclose(file); });

    // A pipe or a device has no size to ask for, and is refused only once that much has come.
    const Failure too_long{"longer than " + std::to_string(max_bytes) + " bytes"};
    std::error_code unknown;
    const std::uintmax_t size = std::filesystem::file_size(path, unknown);
    if (!unknown && size > max_bytes) return too_long;

    std::string contents;
    if (!unknown) contents.reserve(static_cast<std::size_t>(size));
    std::array<char, 4096> block{};
    while (std::feof(file) == 0) {
        contents.append(block.data(), std::fread(block.data(), 1, block.size(), file));
        if (std::ferror(file) != 0) return Failure{std::generic_category().message(errno)};
        if (contents.size() > max_bytes) return too_long;
    }
    return contents;
}

Failure file_failure(std::string_view what, const std::string& path, std::string_view cause) {
    return {std::string(what).append(" \"").append(path).append("\": ").append(cause)};
}

std::string as_plain_text(std::string_view saved) {
    static constexpr std::array<std::pair<std::string_view, std::string_view>, 5> replacements{
        {{"\r\n", "\n"}, {"\r", "\n"}, {"\xef\xbb\xbf", ""}, {"\xc2\xa0", " "}, {"\x1a", ""}}};

    const std::string utf8 = as_utf8(saved);
    std::string text;
    for (std::string_view rest = utf8; !rest.empty();) {
        std::pair change{rest.substr(0, 1), rest.substr(0, 1)};
        for (const auto& replacement : replacements) {
            if (rest.front() != replacement.first.front() || !rest.starts_with(replacement.first)) continue;
            change = replacement;
            break;
        }
        text += change.second;
        rest.remove_prefix(change.first.size());
    }
    return text;
}

} // namespace timewarp::detail
