#pragma once

#include <timewarp/base/time.hpp>

namespace pitch {

namespace tw = timewarp;

/// From now on, SIGINT and SIGTERM only make stop_requested() true, so that a command can end cleanly.
void catch_stop_signals();
/// Does what those signals do.
void request_stop() noexcept;
[[nodiscard]] bool stop_requested() noexcept;

/// A clock that starts at zero when it is made.
class Stopwatch {
public:
    [[nodiscard]] tw::Duration elapsed() const { return std::chrono::steady_clock::now() - start_; }
    [[nodiscard]] tw::Time now() const { return tw::Time(elapsed()); }

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Says yes once in each period, from the end of the first on.
class Every {
public:
    explicit Every(tw::Duration period) noexcept : period_(period), next_(period) {}

    [[nodiscard]] bool due(tw::Time now) noexcept {
        if (now < next_) return false;
        next_ = now - now.time_since_epoch() % period_ + period_;
        return true;
    }

private:
    tw::Duration period_;
    tw::Time next_;
};

/// How long a loop may sleep whose next tick is at `tick`: never so long that a request to stop goes unseen.
[[nodiscard]] tw::Duration time_until(tw::Time tick, const Stopwatch& clock);

} // namespace pitch
