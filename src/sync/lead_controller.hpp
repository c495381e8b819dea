#pragma once

#include "sync/ring.hpp"

#include <timewarp/base/time.hpp>

#include <boost/circular_buffer.hpp>

#include <array>
#include <vector>

namespace timewarp::detail {

/// The server's word on a client's timing, as of one frame.
struct LeadReport {
    Frame frame = 0;
    /// The fewest frames of input that were waiting behind any frame since the last report. Negative is late.
    Frame spare = 0;
};

/// All in frames.
struct LeadTuning {
    double per_percent_late = 3;
    double margin = 0.5;
    double max_steering = 0.1; ///< A share of the clock's speed.
    double snap_beyond = 30;
};

/// What to do to a Ticker in one update.
struct Steering {
    double shift = 0;
    bool snap = false;
};

/// Finds the Ticker offset at which inputs reach the server just in time.
///
/// Each report is turned into the offset that would have been just enough, by way of the offset at which the
/// reported input was made. So it stays true however the clock has been steered since, and corrections in
/// flight cannot cause an overshoot. Over the last seconds' reports, the target is the offset at which the
/// lead and the late inputs together cost least: it covers jitter, loss and frequent stalls, and lets a rare
/// stall go.
class LeadController {
public:
    LeadController(const LeadTuning& tuning, int tick_rate);

    /// The target until reports come.
    void seed(double offset) noexcept;
    /// The input for `frame` was made with the ticker at `offset`.
    void on_tick(Frame frame, double offset) noexcept { offsets_.claim(frame) = offset; }
    /// By `frame` the server had given up `dropped` frames' time in all. Call it before that frame's report.
    void on_server_frame(Frame frame, Frame dropped) noexcept;
    void on_report(const LeadReport& report);

    /// For a ticker at `offset` and `position`, which has just moved on by `passed` frames.
    [[nodiscard]] Steering steer(double offset, double position, double passed) const noexcept;

private:
    struct Sample {
        double watched;
        double need;
    };

    [[nodiscard]] double seconds(Frame frames) const noexcept {
        return static_cast<double>(frames) / tick_rate_;
    }
    void forget_oldest();
    [[nodiscard]] double cheapest_need() const noexcept;
    [[nodiscard]] double drop_rate() const noexcept;

    LeadTuning tuning_;
    int tick_rate_;
    Ring<double> offsets_;
    boost::circular_buffer<Sample> samples_;
    std::vector<double> needs_; ///< Of samples_, the greatest first.
    double watched_ = 0;        ///< The seconds that reports have spoken for.
    Frame last_report_ = -1;
    Frame newest_input_ = -1;
    Frame newest_input_at_ = 0; ///< The report that first named it.
    double seed_ = 0;
    double need_ = 0; ///< The target, were the server never to have dropped a frame.

    Frame server_frame_ = -1;
    Frame dropped_ = 0;
    Frame period_start_ = -1;
    Frame dropped_at_start_ = 0;
    std::array<double, 2> drop_rates_{}; ///< Of the last periods, for each frame that was run.
};

} // namespace timewarp::detail
