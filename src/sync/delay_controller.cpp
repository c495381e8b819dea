#include "sync/delay_controller.hpp"

#include <algorithm>
#include <cmath>

namespace timewarp::detail {
namespace {

constexpr double glide_speed = 0.05;
constexpr double smoothing_seconds = 1;
/// Players feel each change, so the depth must move this far past a whole frame to cause one.
constexpr double hysteresis = 0.85;
/// An outage is not a depth to settle at.
constexpr double largest_step_seconds = 0.1;

} // namespace

void DelayController::set_limits(Frame least, Frame most, Frame predicted) noexcept {
    least_ = static_cast<double>(least);
    most_ = static_cast<double>(most);
    predicted_ = static_cast<double>(predicted);
}

void DelayController::update(double passed, double depth) noexcept {
    const double step = std::min(depth - depth_, largest_step_seconds * tick_rate_);
    depth_ = started_ ? depth_ + step * std::min(1.0, passed / (smoothing_seconds * tick_rate_)) : depth;

    const double ideal = depth_ - predicted_;
    if (std::abs(ideal - wanted_) > hysteresis) wanted_ = std::round(ideal);
    wanted_ = std::clamp(wanted_, least_, most_);

    const double most = glide_speed * passed;
    delay_ = started_ ? std::clamp(wanted_, delay_ - most, delay_ + most) : wanted_;
    started_ = true;
}

} // namespace timewarp::detail
