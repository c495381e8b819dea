#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <iosfwd>
#include <string>
#include <string_view>

namespace timewarp {

/// Ascending in gravity.
enum class LogLevel : std::uint8_t { debug, info, warning, error };

/// The enumerator's name, such as "warning".
[[nodiscard]] std::string_view to_string(LogLevel level) noexcept;

/// Where a host or session reports what it does. Without a sink it is silent: see log_to().
struct Log {
    /// Called on the thread that updates the owner, with one line that is valid only during the call.
    std::function<void(LogLevel, std::string_view)> sink{};
    /// The least level that reaches the sink.
    LogLevel level = LogLevel::info;

    /// Whether a line of that level would reach the sink: ask before making words that cost something.
    [[nodiscard]] bool wants(LogLevel at) const noexcept { return sink && at >= level; }

    /// For a Host or Transport of your own. If wants(), it joins the parts into a line for the sink, with
    /// control characters replaced, since parts may come from the network.
    void write(LogLevel at, std::initializer_list<std::string_view> parts) const;
};

/// A log that writes lines such as "timewarp: info: client 7 joined" to `out`, which must outlive its copies.
[[nodiscard]] Log log_to(std::ostream& out, LogLevel level = LogLevel::info);

namespace detail {

/// The parts joined, with control characters replaced.
[[nodiscard]] std::string clean_line(std::initializer_list<std::string_view> parts);

} // namespace detail
} // namespace timewarp
