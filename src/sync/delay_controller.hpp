#pragma once

#include <timewarp/base/time.hpp>

namespace timewarp::detail {

/// Chooses how far the simulation runs behind the clock that makes inputs, and glides there, so that a change
/// of input delay neither skips nor repeats a frame. All is in frames.
class DelayController {
public:
    explicit DelayController(int tick_rate) noexcept : tick_rate_(tick_rate) {}

    /// Between `least` and `most`, the delay is what leaves `predicted` frames past the server's last word.
    void set_limits(Frame least, Frame most, Frame predicted) noexcept;

    /// `passed` frames have gone by, and the input clock is `depth` past the server's last word.
    /// The first call sets the delay at once.
    void update(double passed, double depth) noexcept;

    [[nodiscard]] double delay() const noexcept { return delay_; }

private:
    int tick_rate_;
    double least_ = 0;
    double most_ = 0;
    double predicted_ = 0;
    bool started_ = false;
    double depth_ = 0;
    double wanted_ = 0;
    double delay_ = 0;
};

} // namespace timewarp::detail
