#include "sync/lead_controller.hpp"

#include "sync/protocol.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace timewarp::detail {
namespace {

constexpr double memory_seconds = 8;
/// Less evidence than this is weighed as if it were this much, so that one early stall is not taken for a
/// habit.
constexpr double least_evidence_seconds = 5;
constexpr std::size_t most_samples = 2048;
/// What goes on for longer is an outage, which no lead cures.
constexpr double longest_stall_seconds = 0.5;

/// The seed holds until the reports cover this long, and its caution fades over the second time.
constexpr double seed_seconds = 0.3;
constexpr double caution_seconds = 4;
constexpr double first_caution_seconds = 0.015;

/// Being late costs inputs and being early only depth, so the clock hurries sooner than it relaxes.
constexpr double hurry_seconds = 0.15;
constexpr double relax_seconds = 0.6;

constexpr double drop_period_seconds = 0.5;

} // namespace

LeadController::LeadController(const LeadTuning& tuning, int tick_rate)
    : tuning_(tuning), tick_rate_(tick_rate), offsets_(3 * history_frames(tick_rate)),
      samples_(most_samples) {
    needs_.reserve(most_samples);
}

void LeadController::seed(double offset) noexcept {
    need_ = seed_ = offset + static_cast<double>(dropped_);
}

void LeadController::on_server_frame(Frame frame, Frame dropped) noexcept {
    if (frame <= server_frame_) return;
    server_frame_ = frame;
    dropped_ = dropped;

    const auto length = static_cast<double>(frame - period_start_);
    if (period_start_ >= 0) {
        if (length < drop_period_seconds * tick_rate_) return;
        drop_rates_ = {drop_rates_[1],
                       std::max(0.0, static_cast<double>(dropped - dropped_at_start_) / length)};
    }
    period_start_ = frame;
    dropped_at_start_ = dropped;
}

void LeadController::on_report(const LeadReport& report) {
    const Frame input = report.frame + report.spare;
    if (input > newest_input_) {
        newest_input_ = input;
        newest_input_at_ = report.frame;
    }
    const double* offset = offsets_.find(input);
    if (offset == nullptr || seconds(report.frame - newest_input_at_) > longest_stall_seconds) return;

    // Only time that reports speak for ages the others, so that an outage does not wipe out what was learnt.
    if (last_report_ >= 0)
        watched_ += std::clamp(seconds(report.frame - last_report_), 0.0, longest_stall_seconds);
    last_report_ = std::max(last_report_, report.frame);
    while (samples_.full() || (!samples_.empty() && watched_ - samples_.front().watched > memory_seconds)) {
        forget_oldest();
    }

    const double need = *offset + static_cast<double>(dropped_ - report.spare);
    samples_.push_back({watched_, need});
    needs_.insert(std::ranges::upper_bound(needs_, need, std::greater<>()), need);

    const double caution = first_caution_seconds * tick_rate_ * std::max(0.0, 1 - watched_ / caution_seconds);
    need_ = cheapest_need() + tuning_.margin + caution;
    if (watched_ < seed_seconds) need_ = std::max(need_, seed_);
}

void LeadController::forget_oldest() {
    needs_.erase(std::ranges::lower_bound(needs_, samples_.front().need, std::greater<>()));
    samples_.pop_front();
}

double LeadController::cheapest_need() const noexcept {
    const double evidence = std::min(1.0, (watched_ - samples_.front().watched) / least_evidence_seconds);
    const double cost_of_one_late =
        100 * tuning_.per_percent_late * evidence / static_cast<double>(needs_.size());

    double best = needs_.front();
    double least_cost = best;
    double late_cost = 0;
    for (const double need : needs_) {
        if (needs_.back() + late_cost >= least_cost) break;
        if (need + late_cost < least_cost) {
            least_cost = need + late_cost;
            best = need;
        }
        late_cost += cost_of_one_late;
    }
    return best;
}

/// A single hitch shows in one period only, and is no pace to follow.
double LeadController::drop_rate() const noexcept {
    return std::min(drop_rates_[0], drop_rates_[1]);
}

Steering LeadController::steer(double offset, double position, double passed) const noexcept {
    const double rate = drop_rate();
    const double unheard = std::clamp(position - static_cast<double>(server_frame_), 0.0, 1.0 * tick_rate_);
    const double keep_pace = -passed * rate / (1 + rate);
    const double error = need_ - static_cast<double>(dropped_) - rate * unheard - (offset + keep_pace);
    if (std::abs(error) > tuning_.snap_beyond) return {keep_pace + error, true};

    const double settling = (error > 0 ? hurry_seconds : relax_seconds) * tick_rate_;
    const double most = tuning_.max_steering * (passed + keep_pace);
    return {keep_pace + std::clamp(error * std::min(1.0, passed / settling), -most, most)};
}

} // namespace timewarp::detail
