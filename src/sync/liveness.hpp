#pragma once

#include <timewarp/base/time.hpp>

#include <cstdint>

namespace timewarp::detail {

/// Notices when the other end falls silent, and when it is heard again.
class Liveness {
public:
    enum class Change : std::uint8_t { none, interrupted, resumed };

    Liveness(Time now, Duration patience) noexcept : patience_(patience), heard_(now) {}

    void heard(Time now) noexcept { heard_ = now; }

    /// Call it once an update, after all that has arrived.
    [[nodiscard]] Change update(Time now) noexcept {
        const bool silent = now - heard_ > patience_;
        if (silent == interrupted_) return Change::none;
        interrupted_ = silent;
        return silent ? Change::interrupted : Change::resumed;
    }

    [[nodiscard]] bool interrupted() const noexcept { return interrupted_; }

private:
    Duration patience_;
    Time heard_;
    bool interrupted_ = false;
};

} // namespace timewarp::detail
