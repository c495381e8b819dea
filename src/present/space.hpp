#pragma once

#include <timewarp/present/smoothed.hpp>

#include <cmath>

namespace timewarp::detail {

[[nodiscard]] inline Numbers sum(const Numbers& a, const Numbers& b) noexcept {
    return {a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]};
}

[[nodiscard]] inline Numbers scaled(const Numbers& numbers, double factor) noexcept {
    return {numbers[0] * factor, numbers[1] * factor, numbers[2] * factor, numbers[3] * factor};
}

/// The arithmetic of one Geometry. A *step* leads from one value to another, and is always a plain vector:
/// for rotations, the axis times the angle.
class Space {
public:
    Space(Geometry geometry, double full_turn) noexcept : geometry_(geometry), full_turn_(full_turn) {}

    /// The shortest step between two values, or none if either is not finite.
    [[nodiscard]] Numbers step(const Numbers& from, const Numbers& to) const noexcept {
        const Numbers step = linear() ? sum(to, scaled(from, -1)) : turn(from, to);
        // The sum is not finite if any of its terms is not.
        return std::isfinite(step[0] + step[1] + step[2] + step[3]) ? step : Numbers{};
    }

    [[nodiscard]] Numbers moved(const Numbers& value, const Numbers& step) const noexcept {
        return geometry_ == Geometry::rotation ? rotated(value, step) : sum(value, step);
    }

    /// The one step that does what `first` and then `second` do.
    [[nodiscard]] Numbers joined(const Numbers& first, const Numbers& second) const noexcept {
        return linear() ? sum(first, second) : joined_turns(first, second);
    }

private:
    [[nodiscard]] bool linear() const noexcept {
        return geometry_ != Geometry::angle && geometry_ != Geometry::rotation;
    }

    // For angles and rotations, whose long code would slow the linear case if it were inlined with it.
    [[nodiscard]] Numbers turn(const Numbers& from, const Numbers& to) const noexcept;
    [[nodiscard]] static Numbers rotated(const Numbers& value, const Numbers& step) noexcept;
    [[nodiscard]] Numbers joined_turns(const Numbers& first, const Numbers& second) const noexcept;
    [[nodiscard]] Numbers wrapped(Numbers step) const noexcept;

    Geometry geometry_;
    double full_turn_;
};

/// What is left of an offset after some time. Two short times leave what their sum does, so every display
/// rate draws the same curve.
[[nodiscard]] Numbers decayed(const Numbers& offset, Duration elapsed,
                              const SmoothingOptions& options) noexcept;

} // namespace timewarp::detail
