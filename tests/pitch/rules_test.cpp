#include "pitch/rules/ball_grid.hpp"
#include "pitch/rules/states.hpp"
#include "scene.hpp"
#include "support/allocations.hpp"

#include <set>

namespace pitch::test::rules_test {
namespace {

constexpr tw::Entity red = footballer_id(0);
constexpr tw::Entity blue = footballer_id(1);
constexpr tw::Entity ball = ball_id(0);

Scene in_play(const RulesOptions& rules = {.players = 2}, const MatchConfig& config = {}) {
    Scene scene(rules, config);
    REQUIRE(scene.reaches(Phase::play, 1));
    return scene;
}

/// Red faces blue across five metres, away from the ball.
Scene duel() {
    Scene scene = in_play();
    scene.place(red, {0, 8});
    scene.place(blue, {5, 8});
    return scene;
}

bool on_the_field(Vec2 place) {
    const bool in_mouth = std::abs(place.y) <= field::goal_half_width;
    return std::abs(place.y) <= field::half_width &&
           std::abs(place.x) <= field::half_length + (in_mouth ? field::goal_depth : 0);
}

TEST_CASE("footballers come with a join and go with a leave") {
    Scene scene;
    CHECK(scene.count<Footballer>() == 0);
    scene.step();
    CHECK(scene.body(red).position == Vec2{-5, 0});
    CHECK(scene.body(blue).position == Vec2{5, 0});

    REQUIRE_OK(scene.timeline.leave(2, 0));
    scene.step();
    CHECK_FALSE(scene.world().alive(red));
    CHECK(scene.world().alive(blue));
}

TEST_CASE("a newcomer who takes a seat in the frame that it is left starts afresh") {
    Scene scene = duel();
    scene.timeline.edit().set(red, Shielded{});
    REQUIRE_OK(scene.timeline.leave(scene.timeline.frame() + 1, 0));
    REQUIRE_OK(scene.timeline.join(scene.timeline.frame() + 1, 0));
    scene.step();
    CHECK(scene.body(red).position == kick_off_spot(0));
    CHECK_FALSE(scene.world().has<Shielded>(red));
}

TEST_CASE("the fullest match lines up on the field with nobody overlapping") {
    for (tw::Player player = 0; player < max_players; ++player) {
        CHECK(on_the_field(kick_off_spot(player)));
        for (tw::Player other = 0; other < player; ++other) {
            CHECK_FALSE(within(kick_off_spot(player), kick_off_spot(other), 2 * field::footballer_radius));
        }
    }
}

TEST_CASE("nobody moves before the whistle and then all run alike at any tick rate") {
    for (const int tick_rate : {30, 60, 120, max_tick_rate}) {
        CAPTURE(tick_rate);
        Scene scene({.tick_rate = tick_rate, .players = 2});
        scene.pads[0].y = 127;
        scene.run(0.5);
        CHECK(scene.body(red).position == kick_off_spot(0));
        REQUIRE(scene.reaches(Phase::play, 0.5));
        scene.run(1);
        CHECK(scene.body(red).position.y == doctest::Approx(7.3).epsilon(0.05));
    }
}

TEST_CASE("a held dash button dashes once") {
    Scene scene = in_play();
    scene.pads[0] = {.y = 127, .dash = true};
    scene.step();
    CHECK(condition_of(scene.world(), red) == Condition::dashing);
    CHECK(scene.body(red).velocity.y == doctest::Approx(17));
    scene.run(0.25);
    CHECK_FALSE(scene.run_until(2, [&] { return condition_of(scene.world(), red) != Condition::running; }));
}

TEST_CASE("a kick reaches only a ball that is near") {
    Scene scene = in_play();
    scene.place(ball, {-3, 0});
    scene.pads[0].kick = true;
    scene.step();
    CHECK(scene.body(ball).velocity == Vec2{});

    scene.place(ball, {-3.6F, 0});
    scene.step();
    CHECK(scene.body(ball).velocity.x > 21);
}

TEST_CASE("a ball rolls straight and comes to rest in spite of the dead zone") {
    for (const int tick_rate : {min_tick_rate, 120, max_tick_rate}) {
        CAPTURE(tick_rate);
        Scene scene = in_play({.tick_rate = tick_rate, .players = 2});
        scene.place(ball, {-10, 6}, {14, 2});
        scene.run(2.5);
        CHECK(scene.body(ball).velocity == Vec2{});
        CHECK(length(scene.body(ball).position - Vec2{4.1F, 8}) < 0.9F);
    }
}

TEST_CASE("a ball beside the goal bounces back") {
    Scene scene = in_play();
    scene.place(ball, {22, 5}, {20, 0});
    scene.run(0.5);
    CHECK(scene.body(ball).velocity.x < 0);
    CHECK(scene.score().red == 0);
}

TEST_CASE("a goal counts once and all are teleported to the next kick-off") {
    Scene scene = duel();
    const auto teleports = scene.world().teleport_count(red);
    scene.place(ball, {-22, 1}, {-20, 0});
    REQUIRE(scene.reaches(Phase::goal, 0.5));
    REQUIRE(scene.reaches(Phase::kick_off, 2));
    CHECK(scene.score().red == 0);
    CHECK(scene.score().blue == 1);
    CHECK(scene.body(red).position == kick_off_spot(0));
    CHECK(within(scene.body(ball).position, {}, 2.1F));
    CHECK(scene.world().teleport_count(red) != teleports);
}

TEST_CASE("a dart stuns an opponent for a second") {
    Scene scene = duel();
    scene.pads[0].throw_dart = true;
    scene.step();
    CHECK(scene.count<Dart>() == 1);
    REQUIRE(scene.run_until(0.3, [&] { return condition_of(scene.world(), blue) == Condition::stunned; }));
    CHECK(scene.count<Dart>() == 0);

    scene.pads[1].y = -127;
    scene.run(0.9);
    CHECK(scene.body(blue).position.y == 8);
    scene.run(0.3);
    CHECK(scene.body(blue).position.y < 8);
}

TEST_CASE("a stun lands in the frame of the hit and the machines can be listed by name") {
    Scene scene = duel();
    const tw::Frame kicked_off = scene.timeline.frame();
    scene.pads[0].throw_dart = true;
    scene.step();
    REQUIRE(scene.run_until(0.3, [&] { return scene.count<Dart>() == 0; }));

    const tw::StateDescription stunned{"Condition", "stunned", "running", scene.timeline.frame()};
    const tw::StateDescription playing{"Phase", "play", "kick_off", kicked_off};
    CHECK(tw::describe_states(scene.world(), blue) == std::vector{stunned});
    CHECK(tw::describe_states(scene.world()) == std::vector{playing});
}

TEST_CASE("a dart passes a team-mate and falls") {
    Scene scene = in_play({.players = 3});
    scene.place(red, {0, 8});
    scene.place(footballer_id(2), {5, 8});
    scene.pads[0].throw_dart = true;
    scene.run(0.5);
    CHECK(scene.count<Dart>() == 1);
    CHECK(condition_of(scene.world(), footballer_id(2)) == Condition::running);
    scene.run(0.2);
    CHECK(scene.count<Dart>() == 0);
}

TEST_CASE("a shield is picked up and stops one dart") {
    Scene scene = duel();
    REQUIRE(scene.run_until(5, [&] { return scene.count<ShieldPickup>() == 1; }));
    scene.place(blue, scene.world().get<ShieldPickup>(shield_id(0)).position);
    scene.step();
    CHECK(scene.count<ShieldPickup>() == 0);
    REQUIRE(scene.world().has<Shielded>(blue));

    scene.place(blue, {5, 8});
    scene.pads[0].throw_dart = true;
    scene.run(0.4);
    CHECK_FALSE(scene.world().has<Shielded>(blue));
    CHECK(condition_of(scene.world(), blue) == Condition::running);
}

TEST_CASE("the seed decides where shields appear") {
    const auto first_shield = [](std::uint64_t seed) {
        Scene scene({.tick_rate = 30, .players = 1}, {}, seed);
        scene.run(4);
        return scene.world().get<ShieldPickup>(shield_id(0)).position;
    };
    CHECK(first_shield(1) == first_shield(1));
    CHECK(first_shield(1) != first_shield(2));
}

TEST_CASE("a match ends when its clock runs out and another follows") {
    Scene scene = in_play({.players = 2}, {.seconds = 3});
    scene.timeline.edit().set_resource(Score{2, 1});
    CHECK(seconds_left(scene.world(), scene.timeline.frame(), 120) == 3);
    REQUIRE(scene.reaches(Phase::full_time, 3));
    CHECK(scene.timeline.frame() == 360);
    CHECK(seconds_left(scene.world(), 360, 120) == 0);

    scene.place(ball, {22, 0}, {20, 0});
    scene.run(1);
    CHECK(scene.score().red == 2);
    REQUIRE(scene.reaches(Phase::kick_off, 5));
    CHECK(scene.score().red == 0);
}

TEST_CASE("the restart command begins the match again") {
    Scene scene = duel();
    scene.timeline.edit().set_resource(Score{2, 1});
    scene.run(1);
    REQUIRE_OK(scene.timeline.command(scene.timeline.frame() + 1, Restart{}));
    scene.step();
    CHECK(phase_of(scene.world()) == Phase::kick_off);
    CHECK(scene.score().red == 0);
    CHECK(scene.body(red).position == kick_off_spot(0));
    CHECK(seconds_left(scene.world(), scene.timeline.frame(), 120) == 180);
}

TEST_CASE("the broad phase finds every ball that a full search finds and few others") {
    tw::Random random(7);
    std::vector<Vec2> balls(1000);
    BallGrid grid;
    for (std::size_t index = 0; index < balls.size(); ++index) {
        balls[index] = {random.between(-26.0F, 26.0F), random.between(-15.0F, 15.0F)};
        grid.insert(index, balls[index]);
    }
    for (std::size_t probe = 0; probe < 200; ++probe) {
        std::set<std::size_t> found;
        grid.each_near(balls[probe], 1, [&](std::size_t index) { CHECK(found.insert(index).second); });
        CHECK(found.size() < 40);
        for (std::size_t index = 0; index < balls.size(); ++index) {
            if (within(balls[index], balls[probe], 1)) CHECK(found.contains(index));
        }
    }
}

TEST_CASE("a thousand balls keep moving and stay on the field") {
    Scene scene({.players = 6}, {.balls = 1000});
    scene.add_bots(1);
    scene.run(6);
    int moving = 0;
    scene.world().each<Ball, Body>([&](const Ball&, const Body& body) {
        CHECK(on_the_field(body.position));
        if (length(body.velocity) > 1) ++moving;
    });
    CHECK(moving > 800);
    CHECK(phase_of(scene.world()) == Phase::play);
    CHECK(scene.score().red + scene.score().blue > 10);
}

TEST_CASE("a crowd of balls moves and collides without allocating") {
    Scene scene = in_play({.players = 2}, {.balls = 200});
    const auto replay = [&] {
        REQUIRE_OK(scene.timeline.request_rollback(scene.timeline.frame() - 25));
        return support::allocations_in([&] { scene.timeline.reconcile(); });
    };
    replay(); // The timeline's own buffers grow.
    CHECK(replay() == 0);
    CHECK(scene.timeline.stats().resimulated_frames == 50);
}

TEST_CASE("a replay of a crowded match comes to the same state") {
    Scene scene({.players = 6}, {.balls = 200});
    scene.add_bots(2);
    for (int round = 0; round < 12; ++round) {
        scene.run(0.25);
        const tw::Frame now = scene.timeline.frame();
        const auto before = scene.timeline.checksum(now);
        REQUIRE_OK(scene.timeline.request_rollback(now - 25));
        scene.timeline.reconcile();
        CHECK(scene.timeline.checksum(now) == before);
    }
    CHECK(scene.timeline.stats().resimulated_frames == 12 * 25);
}

TEST_CASE("a bot alone scores at the right end") {
    for (std::uint64_t seed = 1; seed <= 5; ++seed) {
        Scene scene({.players = 1}, {}, seed);
        scene.add_bots(seed);
        REQUIRE(scene.reaches(Phase::goal, 15));
        CHECK(scene.score().red == 1);
    }
}

TEST_CASE("two teams of bots score and stun and take shields") {
    Score total;
    bool stunned = false;
    bool shielded = false;
    for (std::uint64_t seed = 1; seed <= 3; ++seed) {
        Scene scene({.players = 6}, {}, seed);
        scene.add_bots(seed);
        while (scene.timeline.frame() < tw::Frame{60} * 120) {
            scene.run(0.5);
            stunned = stunned || condition_of(scene.world(), red) == Condition::stunned;
            shielded = shielded || scene.count<Shielded>() > 0;
            REQUIRE(on_the_field(scene.body(ball).position));
        }
        CHECK(scene.score().red + scene.score().blue > 0);
        total.red += scene.score().red;
        total.blue += scene.score().blue;
    }
    CHECK(total.red > 0);
    CHECK(total.blue > 0);
    CHECK(stunned);
    CHECK(shielded);
}

} // namespace
} // namespace pitch::test::rules_test
