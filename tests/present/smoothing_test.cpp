#include "present/scene.hpp"

#include <algorithm>
#include <cmath>

using namespace scene;
using doctest::Approx;

namespace {

constexpr double pi = std::numbers::pi;
constexpr tw::SmoothingOptions steady{.half_life = 100ms, .large_half_life = 100ms};

struct Foreign {
    double east = 0, north = 0;
};

Quaternion about_z(double angle) {
    return {.w = static_cast<float>(std::cos(angle / 2)), .z = static_cast<float>(std::sin(angle / 2))};
}

double angle_between(const Quaternion& a, const Quaternion& b) {
    const double sign = a.w * b.w + a.x * b.x + a.y * b.y + a.z * b.z < 0 ? -1 : 1;
    return 4 * std::asin(std::hypot(std::hypot(a.w - sign * b.w, a.x - sign * b.x), a.y - sign * b.y,
                                    a.z - sign * b.z) /
                         2);
}

/// Has the authority move the hero, two frames back.
void correct(Scene& s, const Body& body) {
    REQUIRE_OK(s.timeline.insert_at(s.timeline.frame() - 2, hero, body));
}

} // namespace

// [coordinates]
template <> struct timewarp::Coordinates<Foreign> {
    static constexpr bool quaternion = false;
    static auto of(Foreign& v) { return std::tie(v.east, v.north); }
};
// [/coordinates]

TEST_CASE("motion is drawn evenly between frames") {
    Scene s;
    REQUIRE_OK(s.timeline.set_input(1, 0, Pad{.push = 4}));
    CHECK(s.play_frame(4) == std::vector<double>{1, 2, 3, 4});
    CHECK(s.play_frame(2) == std::vector<double>{6, 8});
    CHECK(s.presenter.predicted_time() == 2);
    CHECK_FALSE(s.x.at(tw::Entity::from_id(9)));
}

TEST_CASE("drawing never leaks into the simulation") {
    for (const bool corrected : {false, true}) {
        Scene drawn;
        tw::Timeline blind(game());
        int draws = 0;
        for (tw::Frame frame = 1; frame <= 600; ++frame) {
            for (tw::Timeline* timeline : {&drawn.timeline, &blind}) {
                REQUIRE_OK(
                    timeline->set_input(frame, 0, Pad{.push = static_cast<std::int8_t>(frame % 7 - 3)}));
                if (corrected && frame == 300) REQUIRE_OK(timeline->insert_at(295, hero, Body{.x = 40}));
                timeline->advance();
            }
            for (; draws * tw::Frame{60} < frame * 144; ++draws)
                drawn.draw(tw::Duration(1s) / 144, draws * 60 % 144 / 144.0);
            REQUIRE(drawn.timeline.checksum(frame).value() == blind.checksum(frame).value());
        }
        CHECK(draws == 1440);
        CHECK(drawn.timeline.stats().rollbacks == (corrected ? 1 : 0));
        CHECK(blind.stats().rollbacks == (corrected ? 1 : 0));
    }
}

TEST_CASE("overlapping corrections rise steadily and never flash to the target") {
    for (const tw::Frame age : {0, 3}) {
        Scene s;
        REQUIRE_OK(s.timeline.insert_at(1, hero, Body{.x = 10}));
        s.play_to(10);
        std::vector<double> drawn{s.x.at(hero).value()};
        for (int frame = 0; frame < 60; ++frame) {
            const Body truth{.x = frame == 0 ? 14.0 : 16.0};
            if (frame == 0 || frame == 2)
                REQUIRE_OK(s.timeline.insert_at(s.timeline.frame() - age, hero, truth));
            for (const double x : s.play_frame(4)) drawn.push_back(x);
        }
        CHECK(drawn.front() == 10);
        CHECK(drawn.back() == Approx(16));
        for (std::size_t i = 1; i < drawn.size(); ++i) {
            REQUIRE(drawn[i] > drawn[i - 1]);
            REQUIRE(drawn[i] - drawn[i - 1] < 0.5);
        }
    }
}

TEST_CASE("a correction between two draws of one frame moves nothing until time passes") {
    Scene s;
    REQUIRE_OK(s.timeline.insert_at(1, hero, Body{.speed = 1}));
    s.play_to(10);
    s.draw(0ms, 0.25);
    const double before = s.x.at(hero).value();
    correct(s, {.x = 30, .speed = -2});
    s.timeline.reconcile();
    s.draw(0ms, 0.25);
    CHECK(s.x.at(hero).value() == Approx(before));
    CHECK(s.x.error(hero) == Approx(26 - 9));
}

TEST_CASE("an offset halves by its half-life at any display rate and sooner while it is large") {
    for (const int draws : {1, 3, 100}) {
        Scene s({}, {}, {.half_life = 100ms, .large_error = 2, .large_half_life = 25ms});
        s.play_to(5);
        correct(s, {.x = 8});
        s.timeline.reconcile();
        for (int i = 0; i < draws; ++i) s.draw(tw::Duration(150ms) / draws);
        CHECK(s.x.error(hero) == Approx(1)); // 8 to 2 in 50 ms, and 2 to 1 in 100.
        s.draw(10s);
        s.draw();
        CHECK(s.x.at(hero) == 8);
    }
}

TEST_CASE("with a large half-life of zero the large part of an offset is never drawn") {
    Scene s({}, {}, {.half_life = 100ms, .large_error = 2, .large_half_life = 0ms});
    s.play_to(5);
    correct(s, {.x = 8});
    s.timeline.reconcile();
    s.draw(0ms);
    CHECK(s.x.error(hero) == Approx(2));
}

TEST_CASE("with a least speed an offset ends on time at any display rate") {
    for (const int draws : {1, 7}) {
        // Halving is slower than the least speed from an offset of 1 down.
        Scene s({}, {},
                {.half_life = 100ms,
                 .large_error = 2,
                 .large_half_life = 25ms,
                 .min_speed = 10 * std::numbers::ln2});
        s.play_to(5);
        correct(s, {.x = 8});
        s.timeline.reconcile();
        for (int i = 0; i < draws; ++i) s.draw(tw::Duration(250ms) / draws);
        CHECK(s.x.error(hero) == Approx(1 - std::numbers::ln2));
        s.draw(45ms);
        CHECK(s.x.at(hero) == 8);
    }
}

TEST_CASE("smoothing can be turned off or limited") {
    Scene s({}, {}, {.snap_beyond = 5});
    s.play_to(5);
    correct(s, {.x = 6});
    CHECK(s.play_frame(4).front() == 6);
    correct(s, {.x = 7});
    CHECK(s.play_frame(4).front() < 6.2);
    s.x.set_options({.half_life = 0ms});
    CHECK(s.play_frame(4).front() == 7);
}

TEST_CASE("a teleport is never drawn in between") {
    Scene s;
    bool predicted = true;
    SUBCASE("predicted") {
        s.tap(30, {.teleport = true});
    }
    SUBCASE("learnt late") {
        predicted = false;
    }
    s.play_to(28);
    for (tw::Frame frame = 29; frame <= 36; ++frame) {
        if (!predicted && frame == 34) s.tap(30, {.teleport = true});
        const double expected = frame >= (predicted ? 30 : 34) ? 500 : 0;
        CHECK(s.play_frame(4) == std::vector<double>(4, expected));
    }

    // An ordinary error is still smoothed, though its rollback replays the teleport.
    REQUIRE_OK(s.timeline.insert_at(29, hero, Body{.x = 1}));
    const double drawn = s.play_frame(4).front();
    CHECK(drawn > 500);
    CHECK(drawn < 500.2);
}

TEST_CASE("a teleport that is taken back or sent elsewhere is not smoothed either") {
    Scene s;
    s.tap(10, {.teleport = true});
    s.play_to(14);
    REQUIRE_OK(s.timeline.insert_at(10, hero, Body{.x = -300}));
    CHECK(s.play_frame(4).front() == -300);

    s.tap(20, {.teleport = true});
    s.play_to(24);
    s.tap(20, {});
    CHECK(s.play_frame(4).front() == -300);
}

TEST_CASE("a correction is seen however many frames one update runs") {
    for (const int frames : {0, 1, 2, 5, 50}) {
        Scene s({}, {}, steady);
        s.play_to(10);
        correct(s, {.x = 4});
        s.timeline.reconcile();
        for (int i = 0; i < frames; ++i) s.timeline.advance();
        const tw::Duration elapsed = tick * std::max(frames, 1);
        s.draw(elapsed);
        CHECK(s.x.error(hero) == Approx(4 * std::exp2(-std::chrono::duration<double>(elapsed) / 100ms)));
    }
}

TEST_CASE("a correction ends on time when the clock is reset in the middle of it") {
    for (const tw::Frame target : {120, 90}) {
        Scene s({}, {}, steady);
        s.play_to(97);
        correct(s, {.x = 4});
        s.play_to(100);

        tw::Timeline server(game());
        REQUIRE_OK(server.insert_at(1, hero, Body{.x = 4}));
        while (server.frame() < target) server.advance();
        s.timeline.reset(server.snapshot(target).value());
        s.play_to(target + 2);
        REQUIRE_OK(s.timeline.insert_at(target + 1, rival, Body{.x = 1}));
        s.play_to(target + 3);
        CHECK(s.timeline.stats().rollbacks == 2);
        CHECK(s.x.at(hero).value() == Approx(2)); // Six frames are one half-life.
    }
}

TEST_CASE("a moving entity carries on when the clock jumps ahead") {
    Scene s({}, {}, steady);
    REQUIRE_OK(s.timeline.insert_at(1, hero, Body{.x = 1, .speed = 1}));
    s.play_to(100);
    while (s.timeline.frame() < 120) s.timeline.advance();
    s.draw(0ms);
    CHECK(s.x.at(hero).value() == Approx(100));
    s.play_to(126);
    CHECK(s.x.at(hero).value() == Approx(126 - 10));
}

TEST_CASE("vectors of the user's own types are smoothed along a straight line") {
    Scene s;
    const auto whole = s.presenter.smooth<Position>(steady);
    const auto foreign =
        s.presenter.smooth<Position>([](const Position& p) { return Foreign{p.x, p.z}; }, steady);
    const auto pixels = s.presenter.smooth<Position>(
        [](const Position& p) { return std::array{static_cast<int>(p.x), static_cast<int>(p.y)}; }, steady);
    s.play_to(5);
    REQUIRE_OK(s.timeline.insert_at(4, hero, Position{2, -4, 6}));
    s.timeline.reconcile();
    s.draw(100ms);
    CHECK(whole.at(hero)->y == Approx(-2));
    CHECK(whole.at(hero)->z == Approx(3));
    CHECK(foreign.at(hero)->north == Approx(3));
    CHECK(pixels.at(hero) == std::array{1, -2});
}

TEST_CASE("angles and rotations go the short way round") {
    Scene s;
    const auto heading =
        s.presenter.smooth(&Pose::heading, {.geometry = tw::Geometry::angle, .full_turn = 360});
    const auto rotation = s.presenter.smooth(&Pose::rotation, steady);
    REQUIRE_OK(s.timeline.insert_at(1, hero, Pose{350, about_z(pi - 0.2)}));
    REQUIRE_OK(s.timeline.insert_at(2, hero, Pose{10, about_z(0.2 - pi)}));
    s.play_to(2);
    s.draw(0ms, 0.75);
    CHECK(heading.at(hero).value() == Approx(5));
    CHECK(angle_between(rotation.at(hero).value(), about_z(pi + 0.1)) < 1e-5);

    // A correction about another axis, in the middle of that turn.
    const Quaternion tilted{.w = 0.6F, .x = 0.8F};
    REQUIRE_OK(s.timeline.insert_at(2, hero, Pose{340, tilted}));
    s.timeline.reconcile();
    s.draw(0ms, 0.75);
    CHECK(heading.error(hero) == Approx(30));
    CHECK(angle_between(rotation.at(hero).value(), about_z(pi + 0.1)) < 1e-5);
    s.draw(100ms);
    CHECK(angle_between(rotation.at(hero).value(), tilted) ==
          Approx(angle_between(about_z(0.2 - pi), tilted) / 2));
}

TEST_CASE("a value that is not finite does not poison what is drawn after it") {
    Scene s;
    s.play_to(5);
    correct(s, {.x = std::nan("")});
    s.play_to(10);
    correct(s, {.x = 3});
    CHECK(s.play_frame(2).front() == 3);
}

TEST_CASE("a presenter that is misused says how") {
    Scene s;
    CHECK_MISUSE(s.presenter.smooth(&Body::x, {.half_life = -1ms}), "set half_life to zero");
    CHECK_MISUSE(s.presenter.smooth(&Body::x, {.large_error = -1}), "large_error");
    CHECK_MISUSE(s.presenter.smooth(&Body::x, {.full_turn = 0}), "full_turn");
    CHECK_MISUSE(s.presenter.smooth(&Body::x, {.geometry = tw::Geometry::rotation}), "Geometry::angle");
    CHECK_MISUSE(s.presenter.appeared<Shield>(), "presenter.track<");
    CHECK_MISUSE(s.presenter.each_effect<Body>([](const auto&) {}), "game.effect<");
    CHECK_MISUSE(s.draw(tick, std::nan("")), "NaN");
    CHECK_MISUSE(tw::Presenter({.confirmed_delay = -1ms}), "confirmed_delay");
    s.presenter.smooth<Foreign>();
    CHECK_MISUSE(s.draw(), "not registered");
}
