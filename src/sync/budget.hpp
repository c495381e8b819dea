#pragma once

#include "net/acknowledger.hpp"

namespace timewarp::detail {

/// How many bytes may go to one client just now: a set rate, or less while the round trip shows that a queue
/// is building up on the way. Loss alone does not slow it, since radio links have that anyway.
class Budget {
public:
    static constexpr std::size_t least_limit = 2000;
    /// Congestion never takes the rate below this.
    static constexpr double least_rate = 16'000;

    /// What is not spent is saved for up to two `interval`s, or one full packet.
    Budget(std::size_t bytes_per_second, Duration interval) noexcept;

    void set_limit(std::size_t bytes_per_second) noexcept;
    /// Earns the allowance for the time that has passed.
    void update(Time now, const PathEstimate& path) noexcept;
    void spend(std::size_t bytes) noexcept;

    /// Bytes a second just now.
    [[nodiscard]] double rate() const noexcept { return rate_; }
    /// Negative while in debt.
    [[nodiscard]] std::int64_t allowance() const noexcept { return static_cast<std::int64_t>(allowance_); }

private:
    [[nodiscard]] double most_saved() const noexcept;
    void end_period(Time now) noexcept;

    double limit_;
    double rate_;
    Duration interval_;
    double allowance_;
    std::optional<Time> updated_;

    Time period_start_{};
    double period_spent_ = 0;
    std::uint64_t samples_ = 0;
    Duration period_least_ = Duration::max();
    Duration last_queueing_{};
    int periods_ = 0;
    std::array<Duration, 2> era_least_{Duration::max(), Duration::max()}; ///< The last era's, and this one's.
};

} // namespace timewarp::detail
