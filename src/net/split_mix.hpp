#pragma once

#include <cstdint>

namespace timewarp::detail {

/// The SplitMix64 generator, which gives the same numbers on every platform.
class SplitMix {
public:
    explicit SplitMix(std::uint64_t seed) noexcept : state_(seed) {}

    std::uint64_t next() noexcept {
        std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
        z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
        z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
        return z ^ (z >> 31);
    }

    /// From 0 to `count` - 1.
    std::uint64_t below(std::uint64_t count) noexcept { return next() % count; }

    bool chance(double percent) noexcept {
        return static_cast<double>(next() >> 11) * 0x1p-53 * 100 < percent;
    }

private:
    std::uint64_t state_;
};

/// One well-mixed number from two.
[[nodiscard]] inline std::uint64_t mix_pair(std::uint64_t a, std::uint64_t b) noexcept {
    return SplitMix(SplitMix(a).next() ^ b).next();
}

} // namespace timewarp::detail
