#include "present/scene.hpp"

#include <cmath>

namespace existence_test {

using namespace scene;
using doctest::Approx;

namespace {

using Entities = std::vector<tw::Entity>;

Entities listed(std::span<const tw::Entity> entities) {
    return {entities.begin(), entities.end()};
}

/// A client that predicts `lead` frames past what is confirmed, and draws from confirmed states all but
/// its hero and those with a shield.
struct Remote : Scene {
    static constexpr tw::Frame lead = 6;

    static bool remote(const tw::World& world, tw::Entity entity) {
        return entity != hero && !world.has<Shield>(entity);
    }

    Remote() : Scene({}, {.from_confirmed = remote, .confirmed_delay = 4 * tick}) {
        REQUIRE_OK(timeline.insert_at(1, rival, Body{.x = 1, .speed = 1}));
    }

    void play_to(tw::Frame frame, tw::Frame confirm_every = 1) {
        while (timeline.frame() < frame) {
            timeline.advance();
            const tw::Frame known = timeline.frame() - lead;
            if (known >= 0 && known % confirm_every == 0) REQUIRE_OK(timeline.confirm(known));
            draw();
        }
    }
};

} // namespace

TEST_CASE("entities appear and vanish once however many replays run") {
    Scene s;
    CHECK(listed(s.presenter.appeared()) == Entities{hero, rival});
    s.tap(5, {.fire = true});
    s.tap(8, {.die = true}, 1);
    std::size_t appeared = 0;
    Entities vanished;
    while (s.timeline.frame() < 20) {
        REQUIRE_OK(s.timeline.request_rollback(0));
        s.play_to(s.timeline.frame() + 1);
        appeared += s.presenter.appeared().size();
        for (const tw::Entity entity : s.presenter.vanished()) vanished.push_back(entity);
    }
    CHECK(appeared == 1);
    CHECK(vanished == Entities{rival});
    CHECK_FALSE(s.x.at(rival));
}

TEST_CASE("a death that is undone before the next draw is no news") {
    Scene s;
    s.tap(1, {.die = true});
    s.timeline.advance();
    s.tap(1, {});
    s.play_to(2);
    CHECK(s.presenter.appeared().empty());
    CHECK(s.presenter.vanished().empty());
}

TEST_CASE("a tracked component appears and vanishes with facts and edits and deaths") {
    Scene s;
    s.presenter.track<Shield>();
    s.play_to(5);
    REQUIRE_OK(s.timeline.insert_at(3, hero, Shield{}));
    s.play_to(6);
    CHECK(listed(s.presenter.appeared<Shield>()) == Entities{hero});
    CHECK(s.presenter.appeared().empty());

    const tw::Entity made = s.timeline.edit().spawn(Shield{}, Body{.x = 3});
    s.timeline.edit().despawn(hero);
    s.draw();
    CHECK(listed(s.presenter.appeared<Shield>()) == Entities{made});
    CHECK(listed(s.presenter.vanished<Shield>()) == Entities{hero});
    CHECK(s.x.at(made) == 3);
}

TEST_CASE("with a new timeline everything vanishes and appears and nothing slides") {
    Scene s;
    s.tap(1, {.push = 9});
    s.play_to(5);
    tw::Timeline moved = std::move(s.timeline);
    s.presenter.update(moved, s.now, 1);
    CHECK(s.presenter.vanished().empty());

    s.timeline = tw::Timeline(game());
    s.draw();
    CHECK(listed(s.presenter.vanished()) == Entities{hero, rival});
    CHECK(listed(s.presenter.appeared()) == Entities{hero, rival});
    CHECK(s.x.at(hero) == 0);
}

TEST_CASE("an entity drawn from confirmed states keeps its delay and shows no misprediction") {
    Remote s;
    s.play_to(200);
    CHECK(s.presenter.confirmed_time() == Approx(200 - Remote::lead - 4).epsilon(0.001));

    s.tap(201, {.push = 50}, 1);
    s.play_to(203);
    s.tap(201, {}, 1);
    for (tw::Frame frame = 204; frame < 230; ++frame) {
        s.play_to(frame);
        REQUIRE(s.x.at(rival).value() == Approx(s.presenter.confirmed_time()));
    }
    CHECK(s.presenter.find<Body>(rival)->x == Approx(s.presenter.confirmed_time()).epsilon(0.01));
}

TEST_CASE("confirmed drawing is even between snapshots and ignores the frames between them") {
    Remote s;
    s.play_to(200, 3);
    REQUIRE_OK(s.timeline.insert_at(202, rival, Body{.x = -99}));
    REQUIRE_OK(s.timeline.insert_at(204, rival, Body{.x = 204, .speed = 1}));
    for (tw::Frame frame = 201; frame < 230; ++frame) {
        const double before = s.x.at(rival).value();
        s.play_to(frame, 3);
        REQUIRE(s.x.at(rival).value() - before == Approx(1).epsilon(0.03));
    }
}

TEST_CASE("confirmed drawing waits out a silence and then catches up") {
    Remote s;
    s.play_to(100);
    s.play_to(120, 1000);
    CHECK(s.x.at(rival).value() == Approx(100 - Remote::lead));
    s.play_to(300);
    CHECK(s.x.at(rival).value() == Approx(300 - Remote::lead - 4).epsilon(0.001));
}

TEST_CASE("entities drawn from confirmed states are born and die and teleport when the past gets there") {
    Remote s;
    s.tap(200, {.teleport = true}, 1);
    s.tap(210, {.fire = true}, 1);
    s.tap(220, {.die = true}, 1);
    s.play_to(190);
    std::vector<double> born;
    std::vector<double> died;
    for (tw::Frame frame = 191; frame < 250; ++frame) {
        s.play_to(frame);
        if (!s.presenter.appeared().empty()) born.push_back(s.presenter.confirmed_time());
        if (!s.presenter.vanished().empty()) died.push_back(s.presenter.confirmed_time());
        REQUIRE(s.x.at(rival).has_value() == died.empty());
        REQUIRE(std::abs(s.x.at(rival).value_or(0) - 450) > 240);
    }
    REQUIRE(born.size() == 1);
    REQUIRE(died.size() == 1);
    CHECK(std::ceil(born[0]) == 210);
    CHECK(std::ceil(died[0]) == 220);
}

TEST_CASE("a change between predicted and confirmed drawing is smoothed") {
    Remote s;
    s.play_to(200);
    for (const bool on : {false, true}) {
        const double before = s.x.at(rival).value();
        if (on) s.timeline.edit().remove<Shield>(rival);
        if (!on) s.timeline.edit().set(rival, Shield{});
        s.draw(0ms);
        CHECK(s.x.at(rival).value() == Approx(before));
        s.play_to(s.timeline.frame() + 100);
        CHECK(s.x.at(rival).value() ==
              Approx(on ? s.presenter.confirmed_time() : s.presenter.predicted_time()));
    }
}

TEST_CASE("a system reads a rival where the presenter drew it and again in a replay") {
    Remote s;
    s.play_to(100);
    s.draw(tick / 3);
    const double seen = s.x.at(rival).value();
    const auto lag =
        static_cast<tw::ViewLag>(std::lround((101 - s.presenter.confirmed_time()) * tw::view_lag_per_frame));
    REQUIRE_OK(s.timeline.set_input(101, 0, Pad{.aim = true}, lag));
    REQUIRE_OK(s.timeline.set_input(102, 0, Pad{}));
    s.play_to(102);
    CHECK(std::abs(s.timeline.world().get<Body>(hero).aimed_at - seen) < 0.004);

    s.tap(99, {.push = 1});
    s.play_to(103);
    CHECK(s.timeline.stats().rollbacks == 1);
    CHECK(std::abs(s.timeline.world().get<Body>(hero).aimed_at - seen) < 0.004);

    REQUIRE_OK(s.timeline.set_input(104, 0, Pad{.aim = true}, 200 * tw::view_lag_per_frame));
    s.play_to(104);
    CHECK(s.timeline.world().get<Body>(hero).aimed_at == 104 - 30); // The game's cap.
}

} // namespace existence_test
