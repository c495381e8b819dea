#include "present/space.hpp"

#include "base/noinline.hpp"

#include <algorithm>
#include <cmath>

namespace timewarp::detail {
namespace {

/// Smaller offsets are dropped, so that a corrected value comes to rest exactly.
constexpr double negligible = 1e-9;

/// The rotation `first`, followed by `second`.
Numbers product(const Numbers& second, const Numbers& first) noexcept {
    const auto [ax, ay, az, aw] = second;
    const auto [bx, by, bz, bw] = first;
    return {aw * bx + ax * bw + ay * bz - az * by, aw * by - ax * bz + ay * bw + az * bx,
            aw * bz + ax * by - ay * bx + az * bw, aw * bw - ax * bx - ay * by - az * bz};
}

Numbers inverse(const Numbers& rotation) noexcept {
    return {-rotation[0], -rotation[1], -rotation[2], rotation[3]};
}

Numbers rotation_of(const Numbers& step) noexcept {
    const double angle = length(step);
    if (angle == 0) return {0, 0, 0, 1};
    Numbers rotation = scaled(step, std::sin(angle / 2) / angle);
    rotation[3] = std::cos(angle / 2);
    return rotation;
}

/// A quaternion and its negative are one rotation; the one with a positive w goes the short way.
Numbers step_of(const Numbers& rotation) noexcept {
    const Numbers axis{rotation[0], rotation[1], rotation[2], 0};
    const double sine = length(axis);
    if (sine == 0) return {};
    const double angle = 2 * std::atan2(sine, std::abs(rotation[3]));
    return scaled(axis, std::copysign(angle / sine, rotation[3]));
}

double seconds(Duration duration) noexcept {
    return std::chrono::duration<double>(duration).count();
}

} // namespace

double length(const Numbers& n) noexcept {
    return std::sqrt(n[0] * n[0] + n[1] * n[1] + n[2] * n[2] + n[3] * n[3]);
}

TIMEWARP_NOINLINE Numbers Space::turn(const Numbers& from, const Numbers& to) const noexcept {
    if (from == to) return {};
    return geometry_ == Geometry::rotation ? step_of(product(to, inverse(from)))
                                           : wrapped(sum(to, scaled(from, -1)));
}

TIMEWARP_NOINLINE Numbers Space::rotated(const Numbers& value, const Numbers& step) noexcept {
    return product(rotation_of(step), value);
}

TIMEWARP_NOINLINE Numbers Space::joined_turns(const Numbers& first, const Numbers& second) const noexcept {
    return geometry_ == Geometry::rotation ? step_of(product(rotation_of(second), rotation_of(first)))
                                           : wrapped(sum(first, second));
}

Numbers Space::wrapped(Numbers step) const noexcept {
    for (double& angle : step) angle = std::remainder(angle, full_turn_);
    return step;
}

Numbers decayed(const Numbers& offset, Duration elapsed, const SmoothingOptions& options) noexcept {
    const double size = length(offset);
    if (size < negligible || size > options.snap_beyond || options.half_life == Duration::zero()) return {};

    double left = size;
    double time = seconds(elapsed);
    // Halves what is left until the time is up, it is down to `least`, or min_speed would be quicker.
    const auto halve = [&](double half_life, double least) {
        const double floor = std::max({least, negligible, options.min_speed * half_life / std::numbers::ln2});
        if (left <= floor) return;
        const double halved = half_life > 0 ? left * std::exp2(-time / half_life) : 0;
        time = halved > floor ? 0 : std::max(0.0, time - half_life * std::log2(left / floor));
        left = std::max(halved, floor);
    };
    halve(seconds(std::min(options.half_life, options.large_half_life)), options.large_error);
    halve(seconds(options.half_life), 0);
    left -= options.min_speed * time;
    return left > negligible ? scaled(offset, left / size) : Numbers{};
}

long long nearest_integer(double value) noexcept {
    return std::llround(value);
}

} // namespace timewarp::detail
