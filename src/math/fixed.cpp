#include <timewarp/math/fixed.hpp>

#include <algorithm>

namespace timewarp {
namespace {

constexpr Fixed half_turn = Fixed::pi();
constexpr Fixed half_pi(1.5707963267948966);
constexpr Fixed quarter_pi(0.7853981633974483);

/// The same direction, from -pi to pi.
Fixed wrapped(Fixed angle) noexcept {
    constexpr Fixed turn(6.283185307179586);
    angle = Fixed::from_raw(angle.raw() % turn.raw());
    if (angle > half_turn) return angle - turn;
    return angle < -half_turn ? angle + turn : angle;
}

/// The Taylor series, for an angle within a quarter turn of zero.
Fixed sine(Fixed angle) noexcept {
    const Fixed square = angle * angle;
    Fixed sum = 1;
    for (int power = 17; power > 1; power -= 2) sum = 1 - square * sum / (power * (power - 1));
    return std::clamp<Fixed>(angle * sum, -1, 1);
}

/// The Taylor series, for a slope within tan(pi / 8) of zero.
Fixed small_arctangent(Fixed slope) noexcept {
    const Fixed square = slope * slope;
    Fixed sum;
    for (int power = 23; power > 0; power -= 2) sum = Fixed(1) / power - square * sum;
    return slope * sum;
}

/// For a slope from 0 to 1.
Fixed arctangent(Fixed slope) noexcept {
    if (slope < Fixed(0.4142)) return small_arctangent(slope);
    return quarter_pi + small_arctangent((slope - 1) / (slope + 1));
}

} // namespace

Fixed sqrt(Fixed value) noexcept {
    if (value <= 0) return 0;
    // The root of the raw value followed by 32 zeros, a bit for each two of those 96.
    auto digits = static_cast<std::uint64_t>(value.raw());
    std::uint64_t root = 0;
    std::uint64_t rest = 0;
    for (int bit = 0; bit < 48; ++bit) {
        rest = (rest << 2) | (digits >> 62);
        digits <<= 2;
        root <<= 1;
        if (rest > 2 * root) {
            rest -= 2 * root + 1;
            ++root;
        }
    }
    return Fixed::from_raw(static_cast<std::int64_t>(rest > root ? root + 1 : root));
}

Fixed sin(Fixed angle) noexcept {
    angle = wrapped(angle);
    if (angle > half_pi) return sine(half_turn - angle);
    return sine(angle < -half_pi ? -half_turn - angle : angle);
}

Fixed cos(Fixed angle) noexcept {
    return sine(half_pi - abs(wrapped(angle)));
}

Fixed atan2(Fixed y, Fixed x) noexcept {
    const Fixed rise = abs(y);
    const Fixed run = abs(x);
    Fixed angle = rise > run ? half_pi - arctangent(run / rise) : arctangent(rise / run);
    if (x < 0) angle = half_turn - angle;
    return y < 0 ? -angle : angle;
}

} // namespace timewarp
