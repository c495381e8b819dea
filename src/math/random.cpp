#include <timewarp/math/random.hpp>

#include <bit>
#include <cmath>

namespace timewarp {

std::uint64_t Random::up_to(std::uint64_t most) noexcept {
    // Drawing again, where a remainder would do, keeps the small results from being likelier.
    const int spare_bits = std::countl_zero(most | 1);
    std::uint64_t value = 0;
    do {
        value = next() >> spare_bits;
    } while (value > most);
    return value;
}

double Random::between(double min, double max) {
    if (min > max || !std::isfinite(max - min)) fail_range();
    const double value = min + fraction() * (max - min);
    return value < max ? value : min; // Rounding can reach max.
}

float Random::between(float min, float max) {
    const auto value = static_cast<float>(between(double{min}, double{max}));
    return value < max ? value : min;
}

void Random::fail_range() {
    detail::fail("Random::between() has no range to choose from. Give it finite bounds, the smaller first.");
}

} // namespace timewarp
