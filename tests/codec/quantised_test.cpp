#include "codec/round_trip.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numbers>
#include <random>

namespace quantised_test {

namespace tw = timewarp;
using namespace tw::detail;

namespace {

// [ball]
struct Vec2 {
    float x = 0, y = 0;

    template <class A> void serialize(A& a) { a(CEREAL_NVP(x), CEREAL_NVP(y)); }
};

struct Ball {
    Vec2 position;
    float spin = 0;
    int bounces = 0;

    template <class A> void serialize(A& a) {
        a(tw::quantised(CEREAL_NVP(position), {.min = -50, .max = 50, .step = 1.0 / 256}),
          tw::quantised(CEREAL_NVP(spin), {.min = -8, .max = 8, .step = 0.125, .wire_only = true}),
          tw::quantised(CEREAL_NVP(bounces), {.min = 0, .max = 15}));
    }
};
// [/ball]

struct Dial {
    float angle = 0;

    template <class A> void serialize(A& a) { a(tw::quantised(angle, {.min = 0, .max = 360, .step = 1})); }
};

struct Quat {
    float x = 0, y = 0, z = 0, w = 1;
};

// [rotation]
struct Facing {
    Quat rotation;

    template <class A> void serialize(A& a) { a(tw::quantised_rotation(CEREAL_NVP(rotation), {.bits = 10})); }
};
// [/rotation]

struct Metres {
    float value = 0;

    template <class A> float save_minimal(const A&) const { return value; }
    template <class A> void load_minimal(const A&, const float& saved) { value = saved; }
};

struct Route {
    std::vector<Metres> legs;
    std::map<int, double> tolls;

    template <class A> void serialize(A& a) {
        a(tw::quantised(legs, {.max = 10, .step = 0.5}), tw::quantised(tolls, {.max = 10, .step = 0.5}));
    }
};

template <class T> T exactly_sent(const T& value) {
    const tw::Bytes bytes = written([&](BitWriter& out) {
        out.set_precision(Precision::exact);
        write_value(value, out);
    });
    BitReader in(bytes);
    in.set_precision(Precision::exact);
    T received;
    REQUIRE((read_value(received, in) && in.at_end()));
    return received;
}

double uniform(std::mt19937& random, double reach) {
    return (static_cast<double>(random()) * 0x1p-31 - 1) * reach;
}

/// Any rotation, or for odd runs one whose components are all but tied.
Quaternion random_rotation(std::mt19937& random, int run) {
    Quaternion rotation{};
    for (double& part : rotation) {
        part = run % 2 == 0 ? uniform(random, 1) : static_cast<double>(random() % 3) - 1;
        part += uniform(random, 1e-3);
    }
    return rotation;
}

double degrees_between(const Quaternion& a, const Quaternion& b) {
    const auto dot = [](const Quaternion& p, const Quaternion& q) {
        return p[0] * q[0] + p[1] * q[1] + p[2] * q[2] + p[3] * q[3];
    };
    const double cosine = std::abs(dot(a, b)) / std::sqrt(dot(a, a) * dot(b, b));
    return 2 * std::acos(std::min(cosine, 1.0)) * 180 / std::numbers::pi;
}

} // namespace

TEST_CASE("a quantised field takes the bits of its grid and arrives rounded and clamped") {
    CHECK(bits_of(Ball{}) == 15 + 15 + 8 + 4);
    const Ball ball = sent(Ball{{1.001F, -1e9F}, std::nanf(""), 99});
    CHECK(ball.position.x == 1);
    CHECK(ball.position.y == -50);
    CHECK(ball.spin == 0);
    CHECK(ball.bounces == 15);
}

TEST_CASE("rounding leaves what the wire would give but not in a wire-only field") {
    const TypedCodec<Ball> codec;
    Ball ball{{0.3F, -0.0F}, 0.3F, -4};
    const Ball received = sent(ball);
    CHECK(codec.round(&ball));
    CHECK_FALSE(codec.round(&ball));
    CHECK(tw::encode(ball.position) == tw::encode(received.position));
    CHECK(ball.bounces == 0);
    CHECK(ball.spin == 0.3F);
    CHECK(received.spin == 0.25F);

    CHECK(codec.mismatch(&ball, &received, 1) == 1);
    CHECK(canonical(codec, &ball) == canonical(codec, &received));
    CHECK(codec.differences(&ball, &received).empty());
    CHECK(codec.exact_mismatch(&ball, &received, 1) == 0);
}

TEST_CASE("two values at one grid point differ only when they are compared exactly") {
    const auto check = []<class T>(const T& on_grid, const T& off_grid) {
        const TypedCodec<T> codec;
        CHECK(codec.mismatch(&on_grid, &off_grid, 1) == 1);
        CHECK(codec.exact_mismatch(&on_grid, &off_grid, 1) == 0);
        CHECK(codec.exact_differences(&on_grid, &off_grid).size() == 1);
    };
    check(Ball{{1, 0}}, Ball{{1.0001F, 0}});
    REQUIRE(TypedCodec<Dial>().dense());
    check(Dial{1}, Dial{1.25F});
}

TEST_CASE("a change of under half a step a frame is lost") {
    const TypedCodec<Ball> codec;
    Ball ball;
    for (int frame = 0; frame < 100; ++frame) {
        ball.position.x += 0.49F / 256;
        ball.position.y += 0.51F / 256;
        codec.round(&ball);
    }
    CHECK(ball.position.x == 0);
    CHECK(ball.position.y == 100.0F / 256);
}

TEST_CASE("a grid reaches into containers and minimal forms but leaves keys alone") {
    Route route{{{1.3F}}, {{77, 2.2}}};
    CHECK(TypedCodec<Route>().round(&route));
    CHECK(route.legs[0].value == 1.5F);
    CHECK(route.tolls == std::map<int, double>{{77, 2.0}});
    CHECK(sent(route).tolls == route.tolls);
}

TEST_CASE("on any grid a number moves half a step at most and rounding twice changes nothing") {
    std::mt19937 random(1);
    for (int run = 0; run < 20'000; ++run) {
        const double step = std::exp(uniform(random, 10));
        const double reach = step * (run % 2 == 0 ? 0x1p23 - 1 : 100);
        const Scale scale({.min = -reach, .max = reach, .step = step});
        scale.require_fit<float>();
        const double value = uniform(random, reach);
        REQUIRE(std::abs(scale.round(value) - value) <= step * 0.500001);
        const float once = scale.round(static_cast<float>(value));
        REQUIRE(scale.point_of(once) == scale.point_of(static_cast<float>(value)));
    }
}

TEST_CASE("rounding gives the value of the point that would be sent whatever way it takes") {
    std::mt19937 random(1);
    const auto check = []<class T>(const Scale& scale, T value) {
        REQUIRE(tw::detail::identical(scale.round(value), scale.value_at<T>(scale.point_of(value))));
    };
    for (const double reach : {3.0, 0x1p22 - 1, 0x1p22, 0x1p23}) {
        for (const double step : {0x1p-99, 0x1p-9, 0.1, 1.0, 0x1p99}) {
            const Scale scale({.min = -reach * step, .max = (reach - 1) * step, .step = step});
            for (int run = 0; run < 500; ++run) {
                check(scale, std::bit_cast<float>(static_cast<std::uint32_t>(random())));
                check(scale, static_cast<float>(std::round(uniform(random, 4 * reach)) / 2 * step));
            }
        }
    }
    for (int value = -20; value <= 20; ++value) {
        check(Scale({.min = -4, .max = 9}), value);
        check(Scale({.min = 3, .max = 9}), static_cast<std::uint8_t>(value));
        check(Scale({.min = -4, .max = 8, .step = 2}), value);
    }
}

TEST_CASE("any number goes to the nearest point of its grid and NaN to the one nearest zero") {
    const double huge = std::numeric_limits<double>::max();
    const double infinity = std::numeric_limits<double>::infinity();
    for (const tw::Grid grid : {tw::Grid{-4, 4}, tw::Grid{3, 9}, tw::Grid{-9, -3}}) {
        const tw::detail::Scale scale(grid);
        for (const double size :
             {0.0, 2.5, 3.5, 4.5, 9.5, 0x1p51, 0x1.8p52, 0x1p53, 0x1.8p53, huge, infinity}) {
            for (const double value : {size, -size}) {
                CHECK(scale.round(value) == std::nearbyint(std::clamp(value, grid.min, grid.max)));
            }
        }
        CHECK(scale.round(std::nan("")) == std::clamp(0.0, grid.min, grid.max));
        CHECK(scale.round(-std::nan("")) == std::clamp(0.0, grid.min, grid.max));
    }
}

TEST_CASE("a bound that misses a multiple only by rounding is on the grid") {
    CHECK(Scale({.min = -0.3, .max = 0.3, .step = 0.1}).last_point() == 6);
    CHECK(Scale({.min = 0.25, .max = 0.55, .step = 0.1}).last_point() == 2);
}

TEST_CASE("a grid that cannot work is misuse") {
    CHECK_MISUSE(Scale({.min = 1, .max = 0}), "has no points");
    CHECK_MISUSE(Scale({.max = 1, .step = -1}), "has no points");
    CHECK_MISUSE(Scale({.max = 5}).require_fit<float>(), "Give it a step");
    CHECK_MISUSE(Scale({.max = 5}).require_fit<double>(), "Give it a step");
    CHECK_MISUSE(Scale({.max = 1e13}), "2^40");
    CHECK_MISUSE(Scale({.max = 1e5, .step = 1e-3}).require_fit<float>(), "finer than a float");
    CHECK_MISUSE(Scale({.max = 1, .step = 0.5}).require_fit<int>(), "whole step");
    CHECK_MISUSE(Scale({.max = 256}).require_fit<std::uint8_t>(), "inside the type's");
    CHECK_MISUSE(RotationScale({.bits = 3}), "from 4 to 20");
    CHECK_MISUSE(RotationScale({.bits = 21}), "from 4 to 20");
}

TEST_CASE("a point beyond the grid and a rotation that cannot be are refused") {
    const auto ball_at = [](std::uint64_t point) { return written([&](auto& out) { out.put(point, 42); }); };
    CHECK(tw::decode<Ball>(ball_at(25'600)));
    CHECK_FALSE(tw::decode<Ball>(ball_at(25'601)));
    CHECK_FALSE(tw::decode<Facing>(tw::Bytes(4)));
    CHECK_FALSE(tw::decode<Facing>(tw::Bytes(4, std::byte{0xFF})));
}

TEST_CASE("a rotation keeps its stated error and rounding it twice changes nothing") {
    std::mt19937 random(2);
    for (unsigned bits = 4; bits <= 20; ++bits) {
        const RotationScale scale({.bits = bits});
        double worst = 0;
        for (int run = 0; run < 3000; ++run) {
            const Quaternion rotation = random_rotation(random, run);
            Quat once;
            set_components(once, scale.value_at(scale.point_of(rotation)));
            Quat twice;
            set_components(twice, scale.value_at(scale.point_of(components_of(once))));
            REQUIRE(components_of(once) == components_of(twice));
            worst = std::max(worst, degrees_between(rotation, components_of(once)));
        }
        CAPTURE(bits);
        CHECK(worst < std::ldexp(0.4, 10 - static_cast<int>(bits)));
    }
}

TEST_CASE("a quaternion with no direction is no rotation and a negated one is the same") {
    CHECK(bits_of(Facing{}) == 32);
    CHECK(sent(Facing{{0, 0, 0, 0}}).rotation.w == 1);
    CHECK(sent(Facing{{std::nanf(""), 0, 0, 0}}).rotation.w == 1);
    CHECK(tw::encode(Facing{{1, 2, -3, 4}}) == tw::encode(Facing{{-1, -2, 3, -4}}));
}

TEST_CASE("exact precision carries fields unrounded") {
    const Ball ball = exactly_sent(Ball{{0.3F, 1e9F}, 0.3F, 99});
    CHECK(ball.position.x == 0.3F);
    CHECK(ball.position.y == 1e9F);
    CHECK(ball.spin == 0.3F);
    CHECK(ball.bounces == 99);
    CHECK(components_of(exactly_sent(Facing{{1, 2, 3, 4}}).rotation) == Quaternion{1, 2, 3, 4});
}

TEST_CASE("a slowly moving value costs a few bits as a delta") {
    const Ball before{{10, 20}, 1, 3};
    const Ball after{{10 + 3.0F / 256, 20}, 1, 3};
    const tw::Encoded baseline = tw::encode(before);
    tw::Bytes bytes;
    BitWriter out(bytes);
    DeltaWriter delta(out, baseline.bytes());
    write_value(after, delta);
    CHECK(out.bit_count() == 6 + 1 + 1 + 1);
}

TEST_CASE("a bounded reader keeps what lies in a grid's range or is held already, and rounds the rest") {
    const auto same = [](const Ball& a, const Ball& b) {
        return TypedCodec<Ball>().exact_mismatch(&a, &b, 1) == 1;
    };
    const Ball edge{{-50, 0.001F}, 8, 15};
    const Ball beyond{{-50.001F, 0.001F}, std::numeric_limits<float>::infinity(), 16};
    CHECK(same(read_as(Precision::bounded, edge), edge));
    CHECK(same(read_as(Precision::bounded, beyond), edge));
    CHECK(same(read_as(Precision::exact, beyond), beyond));
    const Ball held{{-50.001F}, 9, 17};
    CHECK(same(read_as(Precision::bounded, beyond, &held), Ball{beyond.position, 8, 15}));

    CHECK(read_as(Precision::bounded, Facing{{0, 0, 0, 2}}).rotation.w == 2);
    for (const float length : {0.49F, 2.01F}) {
        const Facing facing{{0, 0, 0, length}};
        CHECK(read_as(Precision::bounded, facing).rotation.w == 1);
        CHECK(read_as(Precision::bounded, facing, &facing).rotation.w == length);
    }
}

} // namespace quantised_test
