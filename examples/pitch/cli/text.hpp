#pragma once

#include <timewarp/base/time.hpp>

#include <cstdint>
#include <sstream>
#include <string>
#include <vector>

namespace pitch {

/// The parts, written one after another.
template <class... Parts> [[nodiscard]] std::string text(const Parts&... parts) {
    std::ostringstream out;
    out.precision(12);
    (out << ... << parts);
    return out.str();
}

/// With that many digits after the point.
[[nodiscard]] std::string fixed(double value, int digits);
/// Such as "0.25%", or "0.00%" if `whole` is 0.
[[nodiscard]] std::string percent(std::uint64_t part, std::uint64_t whole);
/// Such as "1 ball" and "2 balls".
[[nodiscard]] std::string counted(std::uint64_t count, const std::string& noun);
/// Without control characters, so that it stays one line and cannot give orders to a terminal.
[[nodiscard]] std::string printable(std::string line);
/// Lines of columns that are aligned to the right.
[[nodiscard]] std::vector<std::string> table(const std::vector<std::vector<std::string>>& rows);

[[nodiscard]] inline double to_seconds(timewarp::Duration duration) {
    return std::chrono::duration<double>(duration).count();
}

[[nodiscard]] inline timewarp::Duration from_seconds(double seconds) {
    return std::chrono::round<timewarp::Duration>(std::chrono::duration<double>(seconds));
}

} // namespace pitch
