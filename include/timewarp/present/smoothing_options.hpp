#pragma once

#include <timewarp/base/time.hpp>

#include <cstdint>
#include <limits>
#include <numbers>

namespace timewarp {

/// What a value's numbers mean, and so what lies between two values.
enum class Geometry : std::uint8_t {
    automatic, ///< `rotation` if Coordinates says that the type is a quaternion, and otherwise `linear`.
    linear,    ///< A scalar or a vector.
    angle,     ///< Each number goes the short way round. What is drawn may lie outside the first turn.
    rotation,  ///< A unit quaternion x, y, z, w. Its errors are measured in radians.
};

/// How a correction is hidden. It leaves an offset between what is drawn and the prediction, which then
/// decays. Distances are in the value's own unit. A negative time, distance or speed is Misuse.
struct SmoothingOptions {
    Geometry geometry = Geometry::automatic;
    /// The time in which an offset halves. With zero, corrections show at once and values are only
    /// interpolated.
    Duration half_life = std::chrono::milliseconds(50);
    /// While an offset is larger than `large_error`, it halves in `large_half_life` if that is quicker.
    double large_error = 1;
    Duration large_half_life = std::chrono::milliseconds(35);
    /// An offset shrinks by at least this much a second, so that it ends instead of trailing off. A little
    /// under the speed at which the thing itself moves is hard to see.
    double min_speed = 0;
    /// An offset larger than this is dropped at once.
    double snap_beyond = std::numeric_limits<double>::infinity();
    /// For Geometry::angle: 360 for degrees.
    double full_turn = 2 * std::numbers::pi;
};

} // namespace timewarp
