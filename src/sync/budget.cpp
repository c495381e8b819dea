#include "sync/budget.hpp"

#include <timewarp/net/transport.hpp>

#include <algorithm>

namespace timewarp::detail {
namespace {

using namespace std::chrono_literals;

constexpr Duration period = 200ms;
/// The least round trip is forgotten after one or two eras, in case the route has changed.
constexpr int periods_per_era = 50;
constexpr Duration congested = 80ms;
constexpr Duration clear = 40ms;
constexpr double back_off = 0.75;
constexpr double growth = 1.04;

double seconds(Duration time) noexcept {
    return std::chrono::duration<double>(time).count();
}

} // namespace

Budget::Budget(std::size_t bytes_per_second, Duration interval) noexcept
    : limit_(static_cast<double>(bytes_per_second)), rate_(limit_), interval_(interval),
      allowance_(most_saved()) {}

void Budget::set_limit(std::size_t bytes_per_second) noexcept {
    rate_ = limit_ = static_cast<double>(bytes_per_second);
}

double Budget::most_saved() const noexcept {
    return std::max<double>(max_datagram_bytes + udp_header_bytes, 2 * rate_ * seconds(interval_));
}

void Budget::update(Time now, const PathEstimate& path) noexcept {
    if (!updated_) updated_ = period_start_ = now;
    allowance_ = std::min(most_saved(), allowance_ + rate_ * seconds(now - *updated_));
    updated_ = now;

    if (path.samples != samples_) period_least_ = std::min(period_least_, path.latest_round_trip);
    samples_ = path.samples;
    if (now - period_start_ >= period && period_least_ != Duration::max()) end_period(now);
}

void Budget::spend(std::size_t bytes) noexcept {
    allowance_ -= static_cast<double>(bytes);
    period_spent_ += static_cast<double>(bytes);
}

/// The least round trip of a period is blind to jitter, and shows only a queue that stands.
void Budget::end_period(Time now) noexcept {
    if (++periods_ % periods_per_era == 0) era_least_ = {era_least_[1], Duration::max()};
    era_least_[1] = std::min(era_least_[1], period_least_);
    const Duration queueing = period_least_ - std::ranges::min(era_least_);

    if (queueing > congested && queueing >= last_queueing_) {
        rate_ = back_off * std::min(rate_, period_spent_ / seconds(now - period_start_));
    } else if (queueing < clear) {
        rate_ *= growth;
    }
    rate_ = std::clamp(rate_, std::min(least_rate, limit_), limit_);

    last_queueing_ = queueing;
    period_start_ = now;
    period_spent_ = 0;
    period_least_ = Duration::max();
}

} // namespace timewarp::detail
