#include "codec/round_trip.hpp"

#include <timewarp/codec/detail/hash.hpp>
#include <timewarp/math/fixed.hpp>
#include <timewarp/math/random.hpp>
#include <timewarp/math/trigonometry.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numbers>

namespace math_test {

namespace tw = timewarp;
using tw::Fixed;

namespace {

using Real = long double;
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr int samples = 100'000;

/// The largest error seen, which `test-math --success` prints.
struct Worst {
    double error = 0;

    void note(auto result, Real truth, Real slack = 0) {
        // Where long double is only a double, the reference has an error of its own.
        if (std::numeric_limits<Real>::digits <= 53) slack += std::abs(truth) * 0x1p-52L;
        const auto seen = static_cast<double>(std::abs(static_cast<Real>(result) - truth) - slack);
        if (!(seen <= error)) error = std::isnan(seen) ? infinity : seen;
    }
};

/// Of either sign, and of any order of magnitude from 2^low to 2^high.
double any_size(tw::Random& random, int low, int high) {
    const int exponent = random.between(low, high);
    return std::ldexp(random.between(-1.0, 1.0), exponent);
}

Fixed any_fixed(tw::Random& random) {
    const int shift = random.below(64);
    return Fixed::from_raw(static_cast<std::int64_t>(random.next()) >> shift);
}

/// One hash of what `draw` gives in many calls.
std::uint64_t fingerprint(auto draw) {
    tw::Random random(2024);
    return tw::detail::hash_bytes(written([&](auto& out) {
        for (int i = 0; i < 2000; ++i) tw::detail::write_value(draw(random), out);
    }));
}

} // namespace

TEST_CASE("the generator is SplitMix64 and a copy or a decoded one goes on alike") {
    static_assert(std::is_trivially_copyable_v<tw::Random>);
    tw::Random random;
    CHECK(random.next() == 0xE220A8397B1DCDAF);
    CHECK(random.next() == 0x6E789E6AA1B965F4);
    tw::Random received = sent(random);
    CHECK(received == random);
    CHECK(received.next() == random.next());
    CHECK(tw::Random(1).next() != tw::Random(2).next());
}

TEST_CASE("integer draws cover their range evenly and stay inside it") {
    tw::Random random(1);
    std::array<int, 5> counts{};
    int low_third = 0;
    int hits = 0;
    for (int i = 0; i < 30'000; ++i) {
        ++counts.at(random.between<std::int8_t>(-2, 2) + 2);
        // A plain remainder would put half of these in the lowest third.
        low_third += random.below(std::uint64_t{3} << 62) < std::uint64_t{1} << 62 ? 1 : 0;
        hits += random.chance(0.1) ? 1 : 0;
    }
    for (const int count : counts) CHECK(std::abs(count - 6000) < 300);
    CHECK(std::abs(low_third - 10'000) < 350);
    CHECK(std::abs(hits - 3000) < 220);
    CHECK(random.below(1) == 0);
    CHECK(random.between(INT64_MIN, INT64_MIN) == INT64_MIN);
    CHECK(random.between(INT64_MIN, INT64_MAX) != random.between(INT64_MIN, INT64_MAX));
}

TEST_CASE("float draws never reach their upper bound") {
    tw::Random random(2);
    for (int i = 0; i < 100; ++i) {
        REQUIRE(random.between(1.0F, std::nextafter(1.0F, 2.0F)) == 1);
        REQUIRE(random.between(1.0, std::nextafter(1.0, 2.0)) == 1);
    }
    CHECK(random.between(3.0, 3.0) == 3);
}

TEST_CASE("a shuffle gives every order about as often") {
    tw::Random random(3);
    std::map<std::array<int, 3>, int> counts;
    for (int i = 0; i < 6000; ++i) {
        std::array order{1, 2, 3};
        random.shuffle(order);
        ++counts[order];
    }
    CHECK(counts.size() == 6);
    for (const auto& entry : counts) CHECK(std::abs(entry.second - 1000) < 100);
}

TEST_CASE("a draw from an empty or endless range is misuse") {
    tw::Random random;
    CHECK_MISUSE(random.below(0), "count of 1 or more");
    CHECK_MISUSE(random.between(2, 1), "the smaller first");
    CHECK_MISUSE(random.between(0.0, infinity), "finite bounds");
    CHECK_MISUSE(random.between(std::nanf(""), 1.0F), "finite bounds");
}

TEST_CASE("sin and cos keep their stated error") {
    tw::Random random(4);
    Worst as_double;
    Worst as_float;
    Worst when_huge;
    for (int i = 0; i < samples; ++i) {
        const double angle = any_size(random, -4, 28);
        as_double.note(tw::sin(angle), std::sin(Real{angle}));
        as_double.note(tw::cos(angle), std::cos(Real{angle}));
        const auto narrow = static_cast<float>(angle);
        as_float.note(tw::sin(narrow), std::sin(Real{narrow}));
        as_float.note(tw::cos(narrow), std::cos(Real{narrow}));
        const double huge = any_size(random, 29, 1000);
        when_huge.note(tw::sin(huge), std::sin(Real{huge}), std::abs(huge) * 0x1p-53);
    }
    CHECK(as_double.error < 2.5e-16);
    CHECK(as_float.error < 3e-8);
    CHECK(when_huge.error < 2.5e-16);
}

TEST_CASE("atan2 keeps its stated error") {
    tw::Random random(5);
    Worst as_double;
    Worst as_float;
    for (int i = 0; i < samples; ++i) {
        const int reach = i % 2 == 0 ? 2 : 100;
        const double y = any_size(random, -reach, reach);
        const double x = any_size(random, -reach, reach);
        as_double.note(tw::atan2(y, x), std::atan2(Real{y}, Real{x}));
        const std::array narrow{static_cast<float>(y), static_cast<float>(x)};
        as_float.note(tw::atan2(narrow[0], narrow[1]), std::atan2(Real{narrow[0]}, Real{narrow[1]}));
    }
    CHECK(as_double.error < 6e-16);
    CHECK(as_float.error < 1.2e-7);
}

TEST_CASE("zeros and infinities and NaN are treated as in the standard library") {
    const std::array edges{0.0, -0.0, 1.0, -1.0, infinity, -infinity, std::nan("")};
    for (const double y : edges) {
        for (const double x : edges) CHECK(tw::encode(tw::atan2(y, x)) == tw::encode(std::atan2(y, x)));
    }
    CHECK(std::signbit(tw::sin(-0.0)));
    CHECK(tw::sin(1e-300) == 1e-300);
    CHECK(tw::cos(0.0) == 1);
    CHECK(tw::sin(std::numbers::pi / 2) == 1);
    CHECK(std::isnan(tw::sin(infinity)));
    CHECK(std::isnan(tw::cos(std::nan(""))));
}

TEST_CASE("fixed point rounds to the nearest step and saturates") {
    static_assert(2 * Fixed(1.25) + 1 == Fixed(3.5));
    static_assert(Fixed::pi() == Fixed(std::numbers::pi));
    const Fixed step = Fixed::from_raw(1);
    CHECK(step / 2 == step);
    CHECK(-step * Fixed(0.5) == -step);
    CHECK(step / 3 == 0);
    CHECK(Fixed(0x1p-33) == step);
    CHECK(Fixed(-1.5).floor() == -2);
    CHECK(static_cast<float>(Fixed(-1.5)) == -1.5F);

    CHECK(Fixed::highest() + step == Fixed::highest());
    CHECK(Fixed::lowest() - 1 == Fixed::lowest());
    CHECK(Fixed(70'000) * -70'000 == Fixed::lowest());
    CHECK(Fixed(UINT64_MAX) == Fixed::highest());
    CHECK(Fixed(INT64_MIN) == Fixed::lowest());
    CHECK(Fixed(-infinity) == Fixed::lowest());
    CHECK(Fixed(std::nan("")) == 0);
    CHECK(Fixed(-1) / 0 == Fixed::lowest());
    CHECK(Fixed(0) / 0 == 0);
    CHECK(sqrt(Fixed(-4)) == 0);
    CHECK(atan2(Fixed(), Fixed()) == 0);

    const Fixed lowest = *tw::decode<Fixed>(tw::encode(INT64_MIN).bytes());
    CHECK(-lowest == Fixed::highest());
    CHECK(lowest * lowest == Fixed::highest());
    CHECK(lowest / lowest == 1);
}

#ifdef __SIZEOF_INT128__
TEST_CASE("fixed-point arithmetic agrees with 128-bit integers") {
    __extension__ using Wide = __int128;
    const auto nearest = [](Wide above, Wide below) {
        const Wide twice = 2 * above / below;
        return static_cast<std::int64_t>(std::clamp<Wide>(twice / 2 + twice % 2, -INT64_MAX, INT64_MAX));
    };
    const Wide one = Wide{1} << 32;
    tw::Random random(6);
    for (int i = 0; i < samples; ++i) {
        const Fixed a = any_fixed(random);
        const Fixed b = any_fixed(random);
        REQUIRE((a - b).raw() == nearest(Wide{a.raw()} - b.raw(), 1));
        REQUIRE((a * b).raw() == nearest(Wide{a.raw()} * b.raw(), one));
        if (b != 0) REQUIRE((a / b).raw() == nearest(a.raw() * one, b.raw()));
        const Wide root = sqrt(abs(a)).raw();
        const Wide excess = abs(a).raw() * one - root * root;
        REQUIRE((excess >= -root && excess <= root));
    }
}
#endif

TEST_CASE("fixed-point trigonometry keeps its stated error") {
    tw::Random random(7);
    Worst waves;
    Worst angles;
    for (int i = 0; i < samples / 4; ++i) {
        const Fixed a = i % 2 == 0 ? Fixed(random.between(-7.0, 7.0)) : any_fixed(random);
        const Fixed b = i % 2 == 0 ? Fixed(random.between(-7.0, 7.0)) : any_fixed(random);
        const auto angle = static_cast<Real>(a);
        const Real slack = std::floor(std::abs(angle) / (2 * std::numbers::pi)) * 1.3e-10L;
        waves.note(sin(a), std::sin(angle), slack);
        waves.note(cos(a), std::cos(angle), slack);
        angles.note(atan2(a, b), std::atan2(angle, static_cast<Real>(b)));
    }
    CHECK(waves.error < 1e-9);
    CHECK(angles.error < 1e-9);
}

namespace {

struct Gauge {
    Fixed level;

    template <class A> void serialize(A& a) { a(tw::quantised(level, {.min = -10, .max = 10, .step = 0.1})); }
};

struct Orbit {
    Fixed radius;

    template <class A> void serialize(A& a) { a(tw::quantised(radius, {.min = 0, .max = 1e9, .step = 1})); }
};

} // namespace

TEST_CASE("a grid on a fixed-point field is in the field's own units") {
    const tw::detail::TypedCodec<Gauge> codec;
    Gauge gauge{Fixed(2.34)};
    CHECK(bits_of(gauge) == 8);
    CHECK(sent(gauge).level == Fixed(2.3));
    codec.round(&gauge);
    CHECK(gauge.level == Fixed(2.3));
    CHECK_FALSE(codec.round(&gauge));
}

TEST_CASE("rounding a large fixed-point field clears the bits that a double lacks") {
    Orbit orbit{Fixed(3e8) + Fixed::from_raw(1)};
    CHECK(tw::detail::round_value(orbit));
    CHECK(orbit.radius == Fixed(3e8));
    CHECK_FALSE(tw::detail::round_value(orbit));
}

TEST_CASE("a quantised fixed-point field keeps the bits that a double lacks, where it is taken as held") {
    const tw::detail::TypedCodec<Gauge> codec;
    using enum tw::detail::Precision;
    tw::Random random(7);
    for (int i = 0; i < 200; ++i) {
        const Gauge gauge{any_fixed(random)};
        CHECK(read_as(exact, gauge).level == gauge.level);
        CHECK(read_as(bounded, gauge).level == std::clamp(gauge.level, Fixed(-10.0), Fixed(10.0)));
    }
    const Gauge large{Fixed(3e8)};
    const Gauge next{large.level + Fixed::from_raw(1)};
    CHECK(codec.mismatch(&large, &next, 1) == 1);
    CHECK(codec.exact_mismatch(&large, &next, 1) == 0);
    CHECK(codec.exact_differences(&large, &next).size() == 1);
}

TEST_CASE("every platform gives these very bits") {
    CHECK(fingerprint([](tw::Random& random) {
              return std::tuple{random.below(1000), random.between(-5.0F, 5.0F), random.chance(0.3)};
          }) == 0xEA72A9A25C5CE7B6);
    CHECK(fingerprint([](tw::Random& random) {
              const double a = any_size(random, -4, 40);
              const double b = any_size(random, -4, 40);
              return std::tuple{tw::sin(a), tw::cos(a), tw::atan2(a, b), tw::sin(static_cast<float>(b))};
          }) == 0x208FA667CA62893C);
    CHECK(fingerprint([](tw::Random& random) {
              const Fixed a = any_fixed(random);
              const Fixed b = any_fixed(random);
              return std::tuple{a * b, a / b, sqrt(a), sin(a), cos(a), atan2(a, b)};
          }) == 0x21F70CF9BB4F5DFC);
}

} // namespace math_test
