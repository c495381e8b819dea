#include <timewarp/math/trigonometry.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

namespace timewarp {
namespace {

constexpr double pi = std::numbers::pi;
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

// Taylor series after their first term, in powers of the square. What they leave out is below rounding.
constexpr std::array sine_terms{
    -1.0 / 6,        1.0 / 120,        -1.0 / 5040,          1.0 / 362880,
    -1.0 / 39916800, 1.0 / 6227020800, -1.0 / 1307674368000, 1.0 / 355687428096000};
constexpr std::array cosine_terms{-1.0 / 2,       1.0 / 24,        -1.0 / 720,         1.0 / 40320,
                                  -1.0 / 3628800, 1.0 / 479001600, -1.0 / 87178291200, 1.0 / 20922789888000};
constexpr std::array arctangent_terms{-1.0 / 3, 1.0 / 5, -1.0 / 7, 1.0 / 9, -1.0 / 11, 1.0 / 13};

/// Half of pi as a sum. The first two parts have 24 bits, so their multiples up to 2^29 are exact.
constexpr std::array half_pi_parts{0x1.921fb4p+0, 0x1.4442dp-24, 0x1.8469898cc517p-48};
/// What the double `pi` lacks.
constexpr double pi_remainder = 0x1.1a62633145c07p-53;

/// The arctangents of 0, 1/8, 2/8 and so on to 1.
constexpr std::array arctangent_of_eighths{0.0,
                                           0.12435499454676144,
                                           0.24497866312686414,
                                           0.35877067027057225,
                                           0.4636476090008061,
                                           0.5585993153435624,
                                           0.6435011087932844,
                                           0.7188299996216245,
                                           0.7853981633974483};

template <std::size_t size> double series(const std::array<double, size>& terms, double square) noexcept {
    double sum = terms.back();
    for (std::size_t i = size - 1; i-- > 0;) sum = sum * square + terms[i];
    return sum * square;
}

/// The sine of `angle`, which is finite and not negative, plus a number of quarter turns.
double turned_sine(double angle, std::uint32_t quarters) noexcept {
    if (angle > 0x1p28) angle = std::fmod(angle, 2 * pi); // A remainder is exact, so it is portable.

    const auto whole_quarters = static_cast<std::uint32_t>(angle * (4 / pi) + 1) / 2;
    for (const double part : half_pi_parts) angle -= whole_quarters * part;
    quarters += whole_quarters;

    const double square = angle * angle;
    const double value =
        quarters % 2 == 0 ? angle + angle * series(sine_terms, square) : 1 + series(cosine_terms, square);
    return quarters % 4 < 2 ? value : -value;
}

/// For a slope from 0 to 1: the angle of the nearest eighth, plus the small angle between the two.
double arctangent(double slope) noexcept {
    const auto eighths = static_cast<unsigned>(slope * 16 + 1) / 2;
    const double anchor = eighths / 8.0;
    const double rest = (slope - anchor) / (1 + slope * anchor);
    return arctangent_of_eighths[eighths] + (rest + rest * series(arctangent_terms, rest * rest));
}

} // namespace

double sin(double angle) noexcept {
    if (!std::isfinite(angle)) return not_a_number;
    return std::signbit(angle) ? -turned_sine(-angle, 0) : turned_sine(angle, 0);
}

double cos(double angle) noexcept {
    return std::isfinite(angle) ? turned_sine(std::abs(angle), 1) : not_a_number;
}

double atan2(double y, double x) noexcept {
    if (std::isnan(x) || std::isnan(y)) return not_a_number;
    const double rise = std::abs(y);
    const double run = std::abs(x);
    // Two zeros or two infinities have no quotient.
    const double slope = rise != run ? std::min(rise, run) / std::max(rise, run) : rise == 0 ? 0 : 1;

    double angle = arctangent(slope);
    if (rise > run) {
        angle = pi / 2 + (pi_remainder / 2 + (std::signbit(x) ? angle : -angle));
    } else if (std::signbit(x)) {
        angle = pi + (pi_remainder - angle);
    }
    return std::copysign(angle, y);
}

float sin(float angle) noexcept {
    return static_cast<float>(sin(double{angle}));
}

float cos(float angle) noexcept {
    return static_cast<float>(cos(double{angle}));
}

float atan2(float y, float x) noexcept {
    return static_cast<float>(atan2(double{y}, double{x}));
}

} // namespace timewarp
