#pragma once

#include <timewarp/base/time.hpp>

namespace timewarp::detail {

/// A length of time in frames.
[[nodiscard]] double frames_in(Duration time, int tick_rate) noexcept;
/// The same to the nearest whole frame, and at least one.
[[nodiscard]] Frame whole_frames_in(Duration time, int tick_rate) noexcept;
/// How many ticks, at least one, come nearest to the period of `rate` a second.
[[nodiscard]] Frame ticks_per(int rate, int tick_rate) noexcept;

/// Turns the caller's time into a position in frames. Frame N is due once the position reaches N.
/// Deadlines are absolute, so late updates never make it drift.
class Ticker {
public:
    explicit Ticker(int tick_rate) noexcept : tick_rate_(tick_rate) {}

    [[nodiscard]] bool started() const noexcept { return started_; }
    void start(Time now, double position) noexcept;

    /// Moves on to `now`, and returns by how many frames.
    double advance(Time now) noexcept;
    /// Steers, or snaps: moves the position without any time passing.
    void shift(double frames) noexcept { offset_ += frames; }

    [[nodiscard]] double position() const noexcept { return elapsed_ + offset_; }
    /// The position less the frames that have passed since the start. Only shift() changes it.
    [[nodiscard]] double offset() const noexcept { return offset_; }

    /// The latest frame that is due on a clock that runs `behind` frames after this one.
    [[nodiscard]] Frame due(double behind = 0) const noexcept;
    /// How far such a clock is past `frame`, kept within 0 to 1.
    [[nodiscard]] double fraction_past(Frame frame, double behind = 0) const noexcept;
    /// When the frame after due() will be.
    [[nodiscard]] Time next_tick() const noexcept;

private:
    int tick_rate_;
    bool started_ = false;
    Time start_{};
    double elapsed_ = 0;
    double offset_ = 0;
};

} // namespace timewarp::detail
