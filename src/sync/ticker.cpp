#include "sync/ticker.hpp"

#include <algorithm>
#include <cmath>

namespace timewarp::detail {
namespace {

using Seconds = std::chrono::duration<double>;

/// A tick's time rarely is a whole number of nanoseconds. One that was rounded down still counts as reached.
constexpr double rounding = 1e-4;

} // namespace

double frames_in(Duration time, int tick_rate) noexcept {
    return Seconds(time).count() * tick_rate;
}

Frame whole_frames_in(Duration time, int tick_rate) noexcept {
    return std::max<Frame>(1, std::llround(frames_in(time, tick_rate)));
}

Frame ticks_per(int rate, int tick_rate) noexcept {
    return std::max<Frame>(1, std::llround(static_cast<double>(tick_rate) / rate));
}

void Ticker::start(Time now, double position) noexcept {
    started_ = true;
    start_ = now;
    elapsed_ = 0;
    offset_ = position;
}

double Ticker::advance(Time now) noexcept {
    const double passed = std::max(0.0, frames_in(now - start_, tick_rate_) - elapsed_);
    elapsed_ += passed;
    return passed;
}

Frame Ticker::due(double behind) const noexcept {
    return static_cast<Frame>(std::floor(position() - behind + rounding));
}

double Ticker::fraction_past(Frame frame, double behind) const noexcept {
    return std::clamp(position() - behind - static_cast<double>(frame), 0.0, 1.0);
}

Time Ticker::next_tick() const noexcept {
    return start_ +
           std::chrono::ceil<Duration>(Seconds((static_cast<double>(due() + 1) - offset_) / tick_rate_));
}

} // namespace timewarp::detail
