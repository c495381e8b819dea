#include <timewarp/base/log.hpp>

#include <ostream>
#include <string>

namespace timewarp {

std::string_view to_string(LogLevel level) noexcept {
    switch (level) {
    case LogLevel::debug: return "debug";
    case LogLevel::info: return "info";
    case LogLevel::warning: return "warning";
    case LogLevel::error: return "error";
    }
    return "unknown";
}

void Log::write(LogLevel at, std::initializer_list<std::string_view> parts) const {
    if (wants(at)) sink(at, detail::clean_line(parts));
}

Log log_to(std::ostream& out, LogLevel level) {
    const auto sink = [&out](LogLevel at, std::string_view line) {
        out << "timewarp: " << to_string(at) << ": " << line << '\n' << std::flush;
    };
    return {sink, level};
}

std::string detail::clean_line(std::initializer_list<std::string_view> parts) {
    std::string line;
    for (const std::string_view part : parts) line += part;
    for (char& c : line) {
        if (static_cast<unsigned char>(c) < ' ' || c == '\x7f') c = '?';
    }
    return line;
}

} // namespace timewarp
