#pragma once

#include <bit>
#include <compare>
#include <concepts>
#include <cstdint>

namespace timewarp {

/// A number with 32 bits on each side of the point: about 2.1e9 either way, in steps of 2.3e-10. Its
/// arithmetic uses integers alone, so no compiler flag or processor mode changes it.
///
/// Nothing is undefined. A result rounds to the nearest step, ties away from zero, and one out of range
/// becomes lowest() or highest(), as does a division by zero. Zero divided by zero is zero.
class Fixed {
public:
    constexpr Fixed() noexcept = default;
    /// Integers convert by themselves, so that `2 * x + 1` works.
    template <std::integral T> constexpr Fixed(T whole) noexcept {
        const auto bits = static_cast<std::uint64_t>(whole);
        const bool negative = whole < T{};
        *this = with_sign(negative, lesser(negative ? 0 - bits : bits, one / 2) * one);
    }
    /// The nearest step, and zero for NaN. The conversion is exact arithmetic, so it too is portable.
    constexpr explicit Fixed(double value) noexcept {
        const double size = value < 0 ? -value : value;
        if (size > 0)
            *this = with_sign(value < 0,
                              size < 0x1p31 ? (static_cast<std::uint64_t>(size * 0x1p33) + 1) / 2 : most);
    }

    /// The number that is `raw` steps from zero.
    [[nodiscard]] static constexpr Fixed from_raw(std::int64_t raw) noexcept {
        return with_sign(raw < 0, size_of(raw));
    }
    /// The largest number, 2^31 less one step.
    [[nodiscard]] static constexpr Fixed highest() noexcept { return with_sign(false, most); }
    /// The smallest number, which is -highest().
    [[nodiscard]] static constexpr Fixed lowest() noexcept { return with_sign(true, most); }
    /// Pi, to the nearest step.
    [[nodiscard]] static constexpr Fixed pi() noexcept { return from_raw(0x3'243F'6A89); }

    /// In steps from zero.
    [[nodiscard]] constexpr std::int64_t raw() const noexcept { return raw_; }
    /// The largest integer that is not above the number.
    [[nodiscard]] constexpr std::int32_t floor() const noexcept {
        return static_cast<std::int32_t>(raw_ >> 32);
    }
    /// The nearest float or double, as for drawing.
    template <std::floating_point T> constexpr explicit operator T() const noexcept {
        return static_cast<T>(raw_) / static_cast<T>(one);
    }

    friend constexpr auto operator<=>(Fixed, Fixed) noexcept = default;

    friend constexpr Fixed operator-(Fixed a) noexcept { return with_sign(a.raw_ > 0, size_of(a.raw_)); }
    friend constexpr Fixed operator+(Fixed a, Fixed b) noexcept {
        if (b.raw_ > 0 && a.raw_ > INT64_MAX - b.raw_) return highest();
        if (b.raw_ < 0 && a.raw_ < INT64_MIN - b.raw_) return lowest();
        return from_raw(a.raw_ + b.raw_);
    }
    friend constexpr Fixed operator-(Fixed a, Fixed b) noexcept { return a + -b; }
    friend constexpr Fixed operator*(Fixed a, Fixed b) noexcept {
        return with_sign((a.raw_ < 0) != (b.raw_ < 0), product(size_of(a.raw_), size_of(b.raw_)));
    }
    friend constexpr Fixed operator/(Fixed a, Fixed b) noexcept {
        return with_sign((a.raw_ < 0) != (b.raw_ < 0), quotient(size_of(a.raw_), size_of(b.raw_)));
    }

    constexpr Fixed& operator+=(Fixed other) noexcept { return *this = *this + other; }
    constexpr Fixed& operator-=(Fixed other) noexcept { return *this = *this - other; }
    constexpr Fixed& operator*=(Fixed other) noexcept { return *this = *this * other; }
    constexpr Fixed& operator/=(Fixed other) noexcept { return *this = *this / other; }

    /// Sends the 64 raw bits. Inside quantised(), the number stands for a double and the grid is in its
    /// units.
    template <class Archive> void serialize(Archive& archive) {
        if constexpr (requires { requires Archive::is_on_grid; }) {
            archive.stand_in_for_bits(
                raw_, [](std::int64_t raw) { return static_cast<double>(from_raw(raw)); },
                [](double number) { return Fixed(number).raw_; });
        } else {
            archive(raw_);
        }
    }

private:
    static constexpr std::uint64_t one = std::uint64_t{1} << 32;
    static constexpr std::uint64_t most = INT64_MAX;

    /// Spares every file that includes this one the cost of <algorithm>.
    template <class T> static constexpr T lesser(T a, T b) noexcept { return b < a ? b : a; }

    static constexpr std::uint64_t size_of(std::int64_t raw) noexcept {
        return raw < 0 ? 0 - static_cast<std::uint64_t>(raw) : static_cast<std::uint64_t>(raw);
    }

    static constexpr Fixed with_sign(bool negative, std::uint64_t size) noexcept {
        const auto raw = static_cast<std::int64_t>(lesser(size, most));
        Fixed result;
        result.raw_ = negative ? -raw : raw;
        return result;
    }

    /// By halves, since not every compiler has a 128-bit integer.
    static constexpr std::uint64_t product(std::uint64_t a, std::uint64_t b) noexcept {
        const std::uint64_t wholes = (a / one) * (b / one);
        const std::uint64_t mixed = (a / one) * (b % one) + (a % one) * (b / one);
        if (wholes > most / one || mixed > most) return most;
        const std::uint64_t fractions = ((a % one) * (b % one) + one / 2) / one;
        return wholes * one + mixed + fractions;
    }

    /// Long division, by as many bits at a time as the remainder has room for.
    static constexpr std::uint64_t quotient(std::uint64_t a, std::uint64_t b) noexcept {
        if (b == 0) return a == 0 ? 0 : most;
        std::uint64_t result = a / b;
        std::uint64_t rest = a % b;
        if (result > most / one) return most;
        for (int left = 32; left > 0;) {
            const int bits = lesser(left, std::countl_zero(rest));
            rest <<= bits;
            result = (result << bits) + rest / b;
            rest %= b;
            left -= bits;
        }
        return rest >= b - rest ? result + 1 : result;
    }

    std::int64_t raw_ = 0;
};

/// The distance from zero.
[[nodiscard]] constexpr Fixed abs(Fixed value) noexcept {
    return value < 0 ? -value : value;
}

/// The square root to the nearest step, and zero for a negative number.
[[nodiscard]] Fixed sqrt(Fixed value) noexcept;
/// The sine of an angle in radians, within 1e-9 and a further 1.3e-10 for each whole turn.
[[nodiscard]] Fixed sin(Fixed angle) noexcept;
/// The cosine, as exact as sin().
[[nodiscard]] Fixed cos(Fixed angle) noexcept;
/// The angle of the point (x, y), from -pi to pi and within 1e-9. That of the origin is zero.
[[nodiscard]] Fixed atan2(Fixed y, Fixed x) noexcept;

} // namespace timewarp
