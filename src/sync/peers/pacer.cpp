#include "sync/peers/pacer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace timewarp::detail::peers {
namespace {

constexpr unsigned frame_bits = 11;
constexpr double steps_per_frame = 4;
constexpr std::uint64_t max_measure_code = 4 << frame_bits;
constexpr std::chrono::duration<double> smoothing(0.2);

/// Displays that run at the tick rate can come no nearer than half a frame, and would only judder if they
/// tried.
constexpr double tolerated_lead = 0.501;
constexpr double settled_lead = 0.15;
/// Shares of the lead a second. Were they equal, two such displays could always skip a frame at once, past
/// each other.
constexpr double slowing = 0.9;
constexpr double hastening = 0.55;
constexpr double max_steering = 0.1;

} // namespace

void LeadMeter::update(Time now, Frame frame) noexcept {
    const Duration held = now - std::exchange(updated_, now);
    if (depth_) ours_ = std::lerp(ours_.value_or(*depth_), *depth_, held / (smoothing + held));
    frame_ = frame;
    if (heard_) depth_ = static_cast<double>(sign_extend(frame - *heard_, frame_bits));
}

void LeadMeter::write(BitWriter& out) const {
    out.put(frame_, frame_bits);
    out.put_bool(ours_.has_value());
    if (ours_) out.put_signed_varint(std::llround(*ours_ * steps_per_frame));
}

void LeadMeter::read(BitReader& in, bool newest) {
    const std::uint64_t frame = in.get(frame_bits);
    const bool measured = in.get_bool();
    const std::int64_t steps = measured ? unzigzag(in.get_varint(max_measure_code)) : 0;
    if (!in.ok() || !newest) return;
    heard_ = frame;
    if (measured) theirs_ = static_cast<double>(steps) / steps_per_frame;
}

std::optional<double> LeadMeter::lead() const noexcept {
    if (!ours_ || !theirs_) return std::nullopt;
    return (*ours_ - *theirs_) / 2;
}

double Pacer::speed(double lead, int tick_rate) noexcept {
    steering_ = std::abs(lead) > (steering_ ? settled_lead : tolerated_lead);
    if (!steering_) return 1;
    return 1 - std::clamp(lead * (lead > 0 ? slowing : hastening) / tick_rate, -max_steering, max_steering);
}

} // namespace timewarp::detail::peers
