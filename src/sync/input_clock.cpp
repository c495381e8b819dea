#include "sync/input_clock.hpp"

#include "sync/protocol.hpp"

#include <cmath>

namespace timewarp::detail {
namespace {

using namespace std::chrono_literals;

constexpr Duration unknown_round_trip = 100ms;
/// The first lead rests on a few round trips only.
constexpr Duration first_margin = 20ms;

} // namespace

InputClock::InputClock(const LeadTuning& tuning, int tick_rate, Frame max_ticks, Frame send_interval)
    : tick_rate_(tick_rate), max_ticks_(max_ticks), send_interval_(send_interval), ticker_(tick_rate),
      lead_(tuning, tick_rate), delay_(tick_rate) {}

void InputClock::on_stamp(const Stamp& stamp, Time now) {
    if (stamp.part > 0) return;
    if (stamp.frame > heard_) {
        heard_ = stamp.frame;
        heard_at_ = now;
        dropped_ = stamp.dropped.value_or(dropped_);
        lead_.on_server_frame(heard_, dropped_);
    }
    if (stamp.spare && stamp.dropped.value_or(dropped_) == dropped_)
        lead_.on_report({stamp.frame, *stamp.spare});
}

double InputClock::heard_position(Time now) const noexcept {
    return static_cast<double>(heard_) + frames_in(now - heard_at_, tick_rate_);
}

void InputClock::start(Time now, const PathEstimate& path) {
    const Duration round_trip = path.samples > 0 ? path.round_trip : unknown_round_trip;
    const double lead = frames_in(round_trip + 2 * path.jitter + first_margin, tick_rate_);
    ticker_.start(now, heard_position(now) + lead + static_cast<double>(send_interval_));
    lead_.seed(ticker_.offset());
    ticked_ = ticks_due() - 1;
}

/// The server takes no input further ahead than this, and by then the player has long been blind.
Frame InputClock::ticks_due() const noexcept {
    return std::min(ticker_.due(), heard_ + history_frames(tick_rate_));
}

Frame InputClock::update(Time now) {
    now_ = now;
    const double passed = ticker_.advance(now);
    const Steering steering = lead_.steer(ticker_.offset(), ticker_.position(), passed);
    ticker_.shift(steering.shift);
    if (passed > 0 && !steering.snap) speed_ = 1 + steering.shift / passed;
    delay_.update(passed, ticker_.position() - static_cast<double>(heard_));

    const Frame skipped = std::max<Frame>(0, ticks_due() - ticked_ - max_ticks_);
    ticked_ += skipped;
    return steering.snap ? std::llround(steering.shift) : skipped;
}

std::optional<Frame> InputClock::tick() noexcept {
    if (ticked_ >= ticks_due()) return std::nullopt;
    lead_.on_tick(++ticked_, ticker_.offset());
    return ticked_;
}

Frame InputClock::simulation_due() const noexcept {
    return std::min(ticker_.due(delay()), ticked_ - static_cast<Frame>(delay()));
}

double InputClock::lead(const PathEstimate& path) const noexcept {
    return ticker_.position() - delay() - heard_position(now_) - frames_in(path.round_trip / 2, tick_rate_);
}

} // namespace timewarp::detail
