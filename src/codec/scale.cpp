#include "codec/number_text.hpp"

#include <timewarp/base/fail.hpp>
#include <timewarp/codec/detail/scale.hpp>

#include <algorithm>
#include <cmath>

namespace timewarp::detail {
namespace {

const char* advice(GridFault fault) {
    switch (fault) {
    case GridFault::empty:
        return "has no points. Give it a positive step, with a multiple between min and max.";
    case GridFault::no_step:
        return "is on a field that is no integer. Give it a step, such as {.step = 1.0 / 256}.";
    case GridFault::too_fine:
        return "reaches over 2^40 steps from zero. Use a larger step or a smaller range.";
    case GridFault::too_fine_for_float:
        return "is finer than a float, at over 2^23 steps from zero. Use a larger step, or a double.";
    case GridFault::not_for_integer:
        return "does not suit its integer field. Use a whole step, and a range inside the type's and 2^40.";
    }
    return "";
}

/// The place in x, y, z, w of the `other`th component that is not the largest.
std::size_t place_of(std::size_t other, std::uint64_t largest) {
    return other < largest ? other : other + 1;
}

/// A point's three components in steps from zero, and the square of the fourth in the same unit.
/// No component but the largest can pass the square root of a half, which is `reach` steps.
struct Steps {
    Steps(const RotationPoint& point, std::int64_t reach) : largest_squared(2 * reach * reach) {
        for (std::size_t i = 0; i < others.size(); ++i) {
            others[i] = static_cast<std::int64_t>(point.others[i]) - reach;
            largest_squared -= others[i] * others[i];
        }
    }

    std::array<std::int64_t, 3> others{};
    std::int64_t largest_squared;
};

double steps_per_unit(std::int64_t reach) {
    return static_cast<double>(reach) * std::sqrt(2.0);
}

} // namespace

void fail_grid(double min, double max, double step, GridFault fault) {
    fail("the grid from ", number_text(min), " to ", number_text(max), " in steps of ", number_text(step),
         " ", advice(fault));
}

RotationScale::RotationScale(const RotationGrid& grid) : grid_(grid) {
    if (grid.bits < 4 || grid.bits > 20) {
        fail("a rotation cannot have ", number_text(grid.bits), " bits a component. Give it from 4 to 20.");
    }
}

RotationPoint RotationScale::point_of(const Quaternion& rotation) const noexcept {
    const auto zero = static_cast<std::uint64_t>(reach());
    RotationPoint point{.others = {zero, zero, zero}};
    const auto& [x, y, z, w] = rotation;
    const double length = std::sqrt(x * x + y * y + z * z + w * w);
    const bool has_direction = length > 1e-150 && length < 1e150;
    if (!has_direction) return point;

    point.largest = 0;
    for (std::size_t i = 1; i < rotation.size(); ++i) {
        if (std::abs(rotation[i]) > std::abs(rotation[point.largest])) point.largest = i;
    }
    const double factor = std::copysign(steps_per_unit(reach()) / length, rotation[point.largest]);
    for (std::size_t i = 0; i < point.others.size(); ++i) {
        const double steps = rotation[place_of(i, point.largest)] * factor;
        point.others[i] = static_cast<std::uint64_t>(steps + (static_cast<double>(zero) + 0.5));
    }

    // Near a tie, rounding can make another component the largest, and a second rounding would then differ.
    while (!holds(point)) {
        const auto size = [&](std::uint64_t other) { return other > zero ? other - zero : zero - other; };
        std::uint64_t& rival = *std::ranges::max_element(point.others, {}, size);
        rival = rival > zero ? rival - 1 : rival + 1;
    }
    return point;
}

bool RotationScale::holds(const RotationPoint& point) const noexcept {
    const Steps steps(point, reach());
    // The lead must survive storage in floats. An exact tie does, and goes to the earlier component.
    const std::int64_t margin = (reach() * reach()) >> 19;
    for (std::size_t i = 0; i < steps.others.size(); ++i) {
        const std::int64_t lead = steps.largest_squared - steps.others[i] * steps.others[i];
        if (lead <= margin && (lead != 0 || i < point.largest)) return false;
    }
    return true;
}

bool RotationScale::spans(const Quaternion& rotation) noexcept {
    const auto& [x, y, z, w] = rotation;
    const double length_squared = x * x + y * y + z * z + w * w;
    return length_squared >= 0.25 && length_squared <= 4;
}

Quaternion RotationScale::value_at(const RotationPoint& point) const noexcept {
    const Steps steps(point, reach());
    const double length = std::sqrt(static_cast<double>(2 * reach() * reach()));
    Quaternion rotation{};
    rotation[point.largest] = std::sqrt(static_cast<double>(steps.largest_squared)) / length;
    for (std::size_t i = 0; i < steps.others.size(); ++i) {
        rotation[place_of(i, point.largest)] = static_cast<double>(steps.others[i]) / length;
    }
    return rotation;
}

} // namespace timewarp::detail
