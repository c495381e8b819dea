#include "support/check.hpp"

#include <timewarp/timewarp.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <memory>
#include <numeric>
#include <set>
#include <utility>
#include <variant>

namespace sync_test_test {

namespace tw = timewarp;

namespace {

struct Pad {
    std::int8_t x = 0;
    bool fire = false;
    template <class A> void serialize(A& a) { a(CEREAL_NVP(x), CEREAL_NVP(fire)); }
};

struct Runner {
    float x = 0;
    std::int64_t luck = 0;
    template <class A> void serialize(A& a) { a(CEREAL_NVP(x), CEREAL_NVP(luck)); }
};

struct Bullet {};

struct Gun {
    int shots = 0;
    int reload = 0;
    template <class A> void serialize(A& a) { a(CEREAL_NVP(shots)); }
};

struct Wind {
    float speed = 0;
    template <class A> void serialize(A& a) {
        a(tw::quantised(CEREAL_NVP(speed), {.min = 0, .max = 8, .step = 1, .wire_only = true}));
    }
};

constexpr tw::Entity bullet = tw::Entity::from_id(9);

tw::Entity runner(int index) {
    return tw::Entity::from_id(static_cast<std::uint64_t>(index));
}

using System = std::function<void(tw::World&, const tw::Step&)>;

/// Three runners, two of them steered. `suspect` runs between "run" and "drag".
tw::Game make_game(System suspect = {}, const tw::SystemOptions& options = {}) {
    tw::Game game;
    game.input<Pad>();
    game.component<Runner>("Runner");
    game.component<Bullet>("Bullet");
    game.setup([](tw::World& world) {
        for (int i = 0; i < 3; ++i) world.spawn_as(runner(i), Runner{0.3F});
        world.spawn_as(bullet, Bullet{});
    });
    game.system("run", [](tw::World& world, const tw::Step& step) {
        for (tw::Player player = 0; player < step.max_players(); ++player) {
            const Pad& pad = step.input<Pad>(player);
            world.modify<Runner>(runner(player)).x += static_cast<float>(pad.x) * step.dt();
            if (pad.fire && !step.previous_input<Pad>(player).fire) world.spawn_by(runner(player), Bullet{});
        }
    });
    if (suspect) game.system("suspect", std::move(suspect), options);
    game.system("drag", [](tw::World& world, const tw::Step&) {
        world.modify<Runner>(runner(0)).x += static_cast<float>(world.get<Runner>(runner(2)).luck % 1000);
    });
    return game;
}

/// A game whose "suspect" gives the third runner the luck that `draw` returns, from frame 20 on.
template <class Draw> tw::Game with_luck_from(Draw draw) {
    return make_game(
        [shared = std::make_shared<Draw>(std::move(draw))](tw::World& world, const tw::Step& step) {
            if (step.frame() >= 20) world.modify<Runner>(runner(2)).luck = (*shared)();
        });
}

/// Requires the sync test to blame frame 20 and the system "suspect".
tw::Desync blamed(const tw::Game& game, tw::Frame distance = 7) {
    const tw::SyncTestResult result = tw::sync_test<Pad>(game, {.check_distance = distance, .frames = 40});
    REQUIRE_FALSE(result);
    const tw::Desync desync = result.desync.value();
    INFO(desync);
    CHECK(desync.mismatches.at(0).frame == 20);
    CHECK(desync.mismatches.at(0).ours != desync.mismatches.at(0).theirs);
    CHECK(desync.compared_frame == 20);
    CHECK(desync.system == "suspect");
    return desync;
}

/// A solver that keeps the order of three stacked boxes, and the last impulses between them, to itself.
struct Solver {
    std::array<int, 3> order{0, 1, 2};
    std::array<float, 3> impulses{};
    template <class A> void serialize(A& a) { a(CEREAL_NVP(order), CEREAL_NVP(impulses)); }
};

template <class Saved> tw::Game make_stack(tw::LocalOptions<Solver, Saved> hooks) {
    tw::Game game = make_game([](tw::World& world, const tw::Step& step) {
        auto& solver = step.local<Solver>();
        for (const int box : solver.order) {
            const float floor = box == 0 ? 0 : world.get<Runner>(runner(box - 1)).x + 1;
            float& height = world.modify<Runner>(runner(box)).x;
            solver.impulses[box] = 0.8F * solver.impulses[box] + 0.1F * std::max(0.0F, floor - height);
            height += solver.impulses[box] - 0.01F;
        }
        std::ranges::rotate(solver.order, solver.order.begin() + 1);
    });
    game.local<Solver, Saved>("Solver", [] { return Solver{}; }, std::move(hooks));
    return game;
}

enum class Stance : std::uint8_t { stand, crouch, lie };

struct Rich {
    float aim = 0;
    float throttle = 0;
    int step = 0;
    Stance stance = Stance::crouch;
    std::optional<std::uint16_t> target;
    std::variant<bool, std::string> order;
    std::map<std::uint8_t, bool> keys;
    std::vector<Rich> macros;

    template <class A> void serialize(A& a) {
        a(tw::quantised(aim, {.min = 10, .max = 12, .step = 0.5}), throttle, step, stance, target, order,
          keys, macros);
    }
};

} // namespace

// [one-line]
TEST_CASE("the game is fit for rollback") {
    CHECK(tw::sync_test<Pad>(make_game()));
}
// [/one-line]

TEST_CASE("every frame is compared as often as the check distance") {
    const tw::SyncTestResult result = tw::sync_test<Pad>(make_game(), {.check_distance = 3, .frames = 10});
    CHECK(result.compared_frames == 1 + 2 + 8 * 3);
    CHECK(to_string(result) == "All 27 replayed frames matched their first run.");
    CHECK_FALSE(tw::SyncTest(make_game()).result());
}

TEST_CASE("what only the very first run of a frame does is seen at every depth") {
    for (const tw::Frame distance : {1, 2, 7}) {
        const auto doomed = std::make_shared<std::set<tw::Entity>>(std::set{bullet});
        const tw::Desync desync = blamed(make_game([doomed](tw::World& world, const tw::Step& step) {
                                             if (step.frame() == 20 && doomed->erase(bullet) > 0)
                                                 world.despawn(bullet);
                                         }),
                                         distance);
        CHECK(desync.differences == std::vector<tw::StateDifference>{{bullet, "", "", "alive", "absent"}});
        CHECK(desync.cause == tw::LikelyCause::outside_state);
    }
}

TEST_CASE("the field that the system changed is named before what came of it") {
    const tw::Desync desync = blamed(with_luck_from([calls = 0]() mutable { return ++calls; }));
    REQUIRE(desync.differences.size() == 2);
    CHECK(desync.differences[0] == tw::StateDifference{runner(2), "Runner", "luck", "2", "1"});
    CHECK(place_of(desync.differences[1]) == "Runner.x of entity 0");
    CHECK(desync.cause == tw::LikelyCause::carried_state);
}

TEST_CASE("further replays tell randomness from a clock") {
    CHECK(blamed(with_luck_from([outside = tw::Random(1)]() mutable { return outside.below(1000); })).cause ==
          tw::LikelyCause::randomness);
    CHECK(blamed(with_luck_from([now = 0, pace = tw::Random(1)]() mutable {
              return now += pace.between(1, 90);
          })).cause == tw::LikelyCause::clock);
}

TEST_CASE("a coin from outside the world is not taken for a field that serialize leaves out") {
    for (std::uint64_t seed = 1; seed <= 40; ++seed) {
        const tw::Game game = with_luck_from([coin = tw::Random(seed)]() mutable { return coin.below(2); });
        CHECK(tw::sync_test<Pad>(game).desync.value().cause != tw::LikelyCause::omitted_field);
    }
}

TEST_CASE("the same values in another order are put down to iteration") {
    const auto outside = std::make_shared<tw::Random>(3);
    const tw::Game game = make_game([outside](tw::World& world, const tw::Step& step) {
        std::array order{0, 1, 2};
        if (step.frame() >= 20) outside->shuffle(order);
        for (int turn = 0; turn < 3; ++turn) world.modify<Runner>(runner(order[turn])).luck = turn;
    });
    CHECK(blamed(game).cause == tw::LikelyCause::iteration_order);
}

TEST_CASE("one bit of a float is seen and put down to rounding") {
    const tw::Desync desync = blamed(make_game([](tw::World& world, const tw::Step& step) {
        if (step.frame() == 20 && step.replaying())
            world.modify<Runner>(runner(2)).x = std::nextafter(0.3F, 1.0F);
    }));
    CHECK(desync.differences.at(0) == tw::StateDifference{runner(2), "Runner", "x", "0.30000004", "0.3"});
    CHECK(desync.cause == tw::LikelyCause::float_rounding);
}

TEST_CASE("a wire-only field is caught when it strays and not when it crosses a grid line") {
    tw::Game game = make_game([](tw::World& world, const tw::Step& step) {
        if (step.frame() == 20) world.modify_resource<Wind>().speed = step.replaying() ? 0.25F : 0.125F;
    });
    game.resource<Wind>("Wind");
    const tw::Desync desync = tw::sync_test<Pad>(game, {.frames = 40}).desync.value();
    CHECK(desync.compared_frame == 20);
    CHECK(desync.differences.at(0) == tw::StateDifference{{}, "Wind", "speed", "0.25", "0.125"});
}

TEST_CASE("a system that runs in only one of the runs is the one named") {
    const auto asked = std::make_shared<int>(0);
    const tw::SystemOptions once{.when = [asked](const tw::World& world) {
        return world.get<Runner>(runner(1)).luck == 19 && ++*asked == 1;
    }};
    tw::Game game = make_game([](tw::World& world, const tw::Step&) { world.despawn(bullet); }, once);
    game.system("count", [](tw::World& world, const tw::Step&) { ++world.modify<Runner>(runner(1)).luck; });
    CHECK(blamed(game).differences.at(0).entity == bullet);
}

TEST_CASE("a difference that a later system wipes out is not blamed") {
    tw::Game game = with_luck_from([calls = 0]() mutable { return ++calls; });
    const auto scribble = [](tw::World& world, const tw::Step& step) {
        world.modify<Runner>(runner(1)).luck = step.replaying();
    };
    const auto wipe = [](tw::World& world, const tw::Step&) { world.modify<Runner>(runner(1)).luck = 0; };
    game.system("scribble", scribble, {.stage = tw::Stage::first});
    game.system("wipe", wipe, {.stage = tw::Stage::first});
    CHECK(blamed(game).differences.at(0).entity == runner(2));
}

TEST_CASE("hidden physics state fails the sync test until it has save hooks") {
    const tw::SyncTestOptions options{.check_distance = 5, .frames = 40};
    const tw::Desync desync = tw::sync_test<Pad>(make_stack<tw::NothingSaved>({}), options).desync.value();
    CHECK(desync.system == "suspect");
    CHECK(desync.cause == tw::LikelyCause::unsaved_local);

    CHECK(tw::sync_test<Pad>(
        make_stack<Solver>({.save = [](const Solver& solver, Solver& saved) { saved = solver; },
                            .load = [](Solver& solver, const Solver& saved) { solver = saved; }}),
        options));
}

TEST_CASE("a local that has no part in a fault is not blamed for it") {
    tw::Game game = with_luck_from([calls = 0]() mutable { return ++calls; });
    game.local<Solver>("Scratch", [] { return Solver{}; });
    CHECK(blamed(game).cause == tw::LikelyCause::carried_state);
}

TEST_CASE("edits and late inputs and facts raise no false alarm") {
    tw::SyncTest test(make_game(), {.check_distance = 4});
    tw::Timeline& timeline = test.timeline();
    for (tw::Frame frame = 1; frame <= 60; ++frame) {
        REQUIRE_OK(test.set_input(0, Pad{static_cast<std::int8_t>(frame)}));
        if (frame % 7 == 0) timeline.edit().spawn(Bullet{});
        if (frame % 5 == 0)
            REQUIRE_OK(timeline.set_input(frame - 2, 1, Pad{static_cast<std::int8_t>(-frame)}));
        if (frame % 11 == 0)
            REQUIRE_OK(timeline.insert_at(frame - 1 - frame % 2, runner(2), Runner{1, frame}));
        REQUIRE(test.advance());
    }
    CHECK(test.result());
}

TEST_CASE("a sync test stops at its first desync") {
    tw::SyncTest test(with_luck_from([calls = 0]() mutable { return ++calls; }));
    int passed = 0;
    for (int i = 0; i < 30; ++i) passed += test.advance() ? 1 : 0;
    CHECK(passed == 19);
    CHECK(test.timeline().frame() == 20);
    CHECK(test.result().desync.value().frame == 20);
}

TEST_CASE("inputs follow from the seed and are held for a while") {
    const auto inputs_with = [](std::uint64_t seed) {
        std::vector<int> seen;
        tw::Game game = make_game();
        game.watch("look",
                   [&](const tw::World&, const tw::WatchStep& step) {
                       CHECK(step.joined(1) == (step.frame() == 1));
                       seen.push_back(step.input<Pad>(1).x);
                   },
                   {.runs = tw::Runs::fresh_only});
        CHECK(tw::sync_test<Pad>(game, {.check_distance = 1, .seed = seed, .frames = 200, .churn = false}));
        return seen;
    };
    std::vector<int> inputs = inputs_with(1);
    CHECK(inputs == inputs_with(1));
    CHECK(inputs != inputs_with(2));
    const auto changes = std::ranges::unique(inputs).begin() - inputs.begin();
    CHECK((changes > 12 && changes < 50));
}

TEST_CASE("the match starts empty and its players come and go") {
    std::array<bool, 2> seated{};
    int joins = 0;
    int leaves = 0;
    tw::Game game = make_game();
    const auto look = [&](const tw::World&, const tw::WatchStep& step) {
        for (const tw::Player player : {0, 1}) {
            if (step.left(player)) CHECK(std::exchange(seated[player], false));
            if (step.joined(player)) CHECK(!std::exchange(seated[player], true));
            if (step.frame() == 1) CHECK(!seated[player]);
            if (!seated[player]) CHECK(step.input<Pad>(player).x == 0);
            joins += step.joined(player) ? 1 : 0;
            leaves += step.left(player) ? 1 : 0;
        }
    };
    game.watch("look", look, {.runs = tw::Runs::fresh_only});
    CHECK(tw::sync_test<Pad>(game, {.check_distance = 1}));
    CHECK((leaves >= 2 && leaves <= 14 && joins >= leaves));
}

TEST_CASE("a field that serialize leaves out is found once a system depends on it") {
    const auto reloading = [](bool decisive) {
        tw::Game game = make_game([decisive](tw::World& world, const tw::Step& step) {
            auto& gun = world.modify_resource<Gun>();
            if (step.frame() == 19) gun.reload = 5;
            if (!decisive || gun.reload == 0 || step.frame() == 19) ++gun.shots;
        });
        game.resource<Gun>("Gun");
        return game;
    };
    const tw::Desync desync = blamed(reloading(true));
    CHECK(desync.differences == std::vector<tw::StateDifference>{{{}, "Gun", "shots", "20", "19"}});
    CHECK(desync.cause == tw::LikelyCause::omitted_field);
    CHECK(tw::sync_test<Pad>(reloading(false), {.frames = 40}));

    tw::Game with_infinity = reloading(true);
    with_infinity.resource<float>("Best time");
    with_infinity.setup(
        [](tw::World& world) { world.modify_resource<float>() = std::numeric_limits<float>::infinity(); });
    CHECK(blamed(with_infinity).cause == tw::LikelyCause::omitted_field);
}

TEST_CASE("a game can draw its own inputs") {
    const tw::Game game = make_game();
    // [own-inputs]
    CHECK(tw::sync_test(
        game, {.check_distance = 2, .seed = 7, .frames = 100},
        [](tw::Random& random, tw::Player) { return Pad{.x = 100, .fire = random.chance(0.1)}; }));
    // [/own-inputs]
}

TEST_CASE("a setup that never builds the same world twice is named") {
    tw::Game game = make_game();
    game.setup([outside = std::make_shared<tw::Random>(1)](tw::World& world) {
        world.spawn_as(runner(5), Runner{.luck = outside->between(0, 1'000'000)});
    });
    const tw::SyncTestResult result = tw::sync_test<Pad>(game);
    REQUIRE_FALSE(result);
    const tw::Desync desync = result.desync.value();
    CHECK(desync.system == "setup");
    CHECK(desync.mismatches.at(0).frame == 0);
    CHECK(desync.mismatches.at(0).ours != desync.mismatches.at(0).theirs);
    CHECK(place_of(desync.differences.at(0)) == "Runner.luck of entity 5");
    CHECK(desync.cause == tw::LikelyCause::randomness);
}

TEST_CASE("random inputs of any type are valid and varied") {
    tw::Random random(1);
    std::set<float> aims;
    std::set<int> steps;
    std::set<std::size_t> shapes;
    for (int i = 0; i < 300; ++i) {
        const auto input = tw::detail::random_value<Rich>(random);
        CHECK(tw::decode<Rich>(tw::encode(input).bytes()).has_value());
        CHECK(std::abs(input.throttle) <= 1);
        CHECK(input.stance == Stance::crouch);
        aims.insert(input.aim);
        steps.insert(input.step);
        shapes.insert(input.macros.size() * 4 + input.order.index() * 2 + (input.target ? 1 : 0));
    }
    CHECK(aims == std::set<float>{10, 10.5F, 11, 11.5F, 12});
    CHECK(steps == std::set{-1, 0, 1});
    CHECK(shapes.size() == 16);
}

TEST_CASE("a sync test that could check nothing is refused") {
    CHECK_MISUSE(tw::sync_test<Pad>(make_game(), {.check_distance = 0}), "check_distance");
    CHECK(tw::sync_test<Pad>(make_game(), {.check_distance = 1024, .frames = 10}));
    CHECK_MISUSE(tw::sync_test<Pad>(make_game(), {.check_distance = 1025}), "check_distance");
    CHECK_MISUSE(tw::sync_test<Pad>(make_game(), {.frames = 0}), "frames");
    CHECK_MISUSE(tw::sync_test<Runner>(make_game()), "game.input()");
}

} // namespace sync_test_test
