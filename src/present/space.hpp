#pragma once

#include <timewarp/present/smoothed.hpp>

namespace timewarp::detail {

/// The arithmetic of one Geometry. A *step* leads from one value to another, and is always a plain vector:
/// for rotations, the axis times the angle.
class Space {
public:
    Space(Geometry geometry, double full_turn) noexcept : geometry_(geometry), full_turn_(full_turn) {}

    /// The shortest step between two values, or none if either is not finite.
    [[nodiscard]] Numbers step(const Numbers& from, const Numbers& to) const noexcept;

    [[nodiscard]] Numbers moved(const Numbers& value, const Numbers& step) const noexcept;

    /// The one step that does what `first` and then `second` do.
    [[nodiscard]] Numbers joined(const Numbers& first, const Numbers& second) const noexcept;

private:
    [[nodiscard]] Numbers wrapped(Numbers step) const noexcept;

    Geometry geometry_;
    double full_turn_;
};

[[nodiscard]] Numbers scaled(Numbers numbers, double factor) noexcept;

/// What is left of an offset after some time. Two short times leave what their sum does, so every display
/// rate draws the same curve.
[[nodiscard]] Numbers decayed(const Numbers& offset, Duration elapsed,
                              const SmoothingOptions& options) noexcept;

} // namespace timewarp::detail
