#pragma once

#include <timewarp/base/time.hpp>

#include <cstdint>

namespace timewarp::detail {

/// History counts two phases to a frame: its edits and systems, and then its facts. So a frame's facts can be
/// undone and applied anew without running the frame.
using Phase = std::int64_t;

[[nodiscard]] constexpr Phase systems_of(Frame frame) noexcept {
    return 2 * frame;
}
[[nodiscard]] constexpr Phase facts_of(Frame frame) noexcept {
    return 2 * frame + 1;
}

/// The phase that finds state `frame`.
[[nodiscard]] constexpr Phase after(Frame frame) noexcept {
    return systems_of(frame + 1);
}

[[nodiscard]] constexpr Frame frame_of(Phase phase) noexcept {
    return phase >> 1;
}

} // namespace timewarp::detail
