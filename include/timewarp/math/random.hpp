#pragma once

#include <timewarp/base/fail.hpp>

#include <cereal/cereal.hpp>

#include <concepts>
#include <cstdint>
#include <utility>

namespace timewarp {

/// A seeded generator (SplitMix64) whose every result is the same on every platform, which is not true of the
/// standard library's distributions. It is plain state: a copy goes on with the same numbers. Not for
/// secrets.
///
/// Draw once in a statement. C++ leaves the order of a call's arguments open, and compilers do differ.
class Random {
public:
    /// As with the seed 0.
    constexpr Random() noexcept = default;
    constexpr explicit Random(std::uint64_t seed) noexcept : seed_(seed) {}

    /// 64 random bits.
    constexpr std::uint64_t next() noexcept {
        std::uint64_t bits = seed_ + ++draws_ * 0x9E37'79B9'7F4A'7C15;
        bits = (bits ^ (bits >> 30)) * 0xBF58'476D'1CE4'E5B9;
        bits = (bits ^ (bits >> 27)) * 0x94D0'49BB'1331'11EB;
        return bits ^ (bits >> 31);
    }

    /// An integer from 0 to `count` - 1, all equally likely. A count under 1 is Misuse.
    template <std::integral T> T below(T count) {
        if (count < 1)
            detail::fail("Random::below() has nothing to choose from. Give it a count of 1 or more.");
        return static_cast<T>(up_to(static_cast<std::uint64_t>(count) - 1));
    }

    /// An integer from `min` to `max`, both included and all equally likely. `min` over `max` is Misuse.
    template <std::integral T> T between(T min, T max) {
        if (min > max) fail_range();
        // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8_t is a number here.
        const auto first = static_cast<std::uint64_t>(min);
        return static_cast<T>(first + up_to(static_cast<std::uint64_t>(max) - first));
    }

    /// A number from `min` up to but not including `max`, or `min` if they are equal.
    /// `min` over `max`, or a range that is not finite, is Misuse.
    float between(float min, float max);
    /// The same for doubles.
    double between(double min, double max);

    /// True with the given probability: never for 0 or less, always for 1 or more.
    bool chance(double probability) noexcept { return fraction() < probability; }

    /// Puts an array, vector or span in a random order, all orders equally likely.
    template <class Range> void shuffle(Range&& range) {
        using std::swap;
        for (std::uint64_t left = std::size(range); left > 1; --left)
            swap(range[left - 1], range[up_to(left - 1)]);
    }

    /// Equal generators give the same numbers from here on.
    friend bool operator==(const Random&, const Random&) = default;

    /// For Cereal and for the wire.
    template <class Archive> void serialize(Archive& archive) {
        archive(cereal::make_nvp("seed", seed_), cereal::make_nvp("draws", draws_));
    }

private:
    std::uint64_t up_to(std::uint64_t most) noexcept;
    double fraction() noexcept { return static_cast<double>(next() >> 11) * 0x1p-53; }
    [[noreturn]] static void fail_range();

    // Kept apart, not summed, so that a few draws are a few bits in a delta.
    std::uint64_t seed_ = 0;
    std::uint64_t draws_ = 0;
};

} // namespace timewarp
