#pragma once

#include "sync/delay_controller.hpp"
#include "sync/lead_controller.hpp"
#include "sync/stamp.hpp"
#include "sync/ticker.hpp"

namespace timewarp::detail {

/// A client's sense of time: which frames' inputs are due, and how far the simulation should have come.
/// Ticks never go back, so no frame gets two inputs.
class InputClock {
public:
    /// One update gives at most `max_ticks`, and inputs go out every `send_interval` ticks.
    InputClock(const LeadTuning& tuning, int tick_rate, Frame max_ticks, Frame send_interval);

    void on_stamp(const Stamp& stamp, Time now);
    /// After the first stamp.
    void start(Time now, const PathEstimate& path);

    /// Moves on and steers. Returns by how many frames the clock snapped, which is mostly 0.
    Frame update(Time now);
    /// The next frame whose input is due, if any.
    [[nodiscard]] std::optional<Frame> tick() noexcept;

    /// The latest frame that the simulation should have run, given the ticks so far.
    [[nodiscard]] Frame simulation_due() const noexcept;
    /// The same once all the ticks that are due have been taken.
    [[nodiscard]] Frame simulation_soon_due() const noexcept { return ticker_.due(delay()); }
    /// How far the simulation's clock is past `frame`, kept within 0 to 1.
    [[nodiscard]] double fraction_past(Frame frame) const noexcept {
        return ticker_.fraction_past(frame, delay());
    }
    [[nodiscard]] Time next_tick() const noexcept { return ticker_.next_tick(); }

    [[nodiscard]] DelayController& delay_controller() noexcept { return delay_; }
    [[nodiscard]] double delay() const noexcept { return delay_.delay(); }
    [[nodiscard]] double speed() const noexcept { return speed_; }
    /// How far the simulation's clock is past the server's, as of the last update().
    [[nodiscard]] double lead(const PathEstimate& path) const noexcept;

private:
    /// Where the server stood when what arrives at `now` left it.
    [[nodiscard]] double heard_position(Time now) const noexcept;
    [[nodiscard]] Frame ticks_due() const noexcept;

    int tick_rate_;
    Frame max_ticks_;
    Frame send_interval_;
    Ticker ticker_;
    LeadController lead_;
    DelayController delay_;
    Frame ticked_ = 0;
    double speed_ = 1;
    Time now_{};
    Frame heard_ = -1;
    Time heard_at_{};
    Frame dropped_ = 0;
};

} // namespace timewarp::detail
