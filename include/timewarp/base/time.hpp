#pragma once

#include <chrono>
#include <cstdint>

namespace timewarp {

/// A count of simulation steps. State N is the world after frame N; state 0 is what `setup` built.
using Frame = std::int64_t;

/// Any whole `std::chrono` duration converts to it, such as `50ms`.
using Duration = std::chrono::nanoseconds;

/// A moment on the caller's monotonic clock, counted from any origin: `std::chrono::steady_clock::now()`, or
/// `Time(elapsed)` for an engine's own clock or a virtual one. Keep to one clock; the library reads none.
using Time = std::chrono::time_point<std::chrono::steady_clock, Duration>;

namespace detail {

/// Frames that come from outside must pass this, so that sums of frames never overflow.
[[nodiscard]] constexpr bool frame_in_range(Frame frame) noexcept {
    return frame >= 0 && frame < Frame{1} << 48;
}

} // namespace detail

} // namespace timewarp
