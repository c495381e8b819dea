#pragma once

#include <timewarp/base/result.hpp>
#include <timewarp/base/time.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace timewarp {

/// A recorded bottleneck in mahimahi's format: at each timestamp, 1,500 bytes may leave the queue. It
/// repeats from its last timestamp. Copies share the timestamps.
class LinkTrace {
public:
    /// What may leave at one timestamp.
    static constexpr std::size_t slot_bytes = 1500;
    /// The longest text that is read: more than an hour of a 20 Mbit/s link.
    static constexpr std::size_t max_text_bytes = 64 << 20;

    /// No bottleneck.
    LinkTrace() = default;

    /// Reads one timestamp a line, in whole milliseconds that never decrease. Takes UTF-8 or UTF-16, any
    /// line ending, blank lines, # comments, title lines, quotes and empty columns. A failure names the line.
    static Result<LinkTrace> parse(std::string_view text);

    /// Parses the file at `path`. A failure names the file.
    static Result<LinkTrace> load(const std::string& path);

    /// True for no bottleneck.
    [[nodiscard]] bool empty() const noexcept { return !slots_; }
    /// The timestamps, counted from the start.
    [[nodiscard]] std::span<const Duration> slots() const noexcept;

private:
    std::shared_ptr<const std::vector<Duration>> slots_;
};

} // namespace timewarp
