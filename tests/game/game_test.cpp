#include "support/check.hpp"

#include <timewarp/timewarp.hpp>

#include <string>
#include <thread>
#include <vector>

namespace game_test {

namespace tw = timewarp;

namespace {

struct Position {
    int x = 0;
    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(x)); }
};

struct Velocity {
    int x = 1;
    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(x)); }
};

struct Unserialisable {
    int handle = 0;
};

constexpr tw::Entity ball = tw::Entity::from_id(1);

tw::Game rolling_game(tw::GameOptions options = {}, tw::ComponentOptions<Position> position = {}) {
    tw::Game game(options);
    game.component<Position>("Position", std::move(position));
    game.setup([](tw::World& world) { world.spawn_as(ball, Position{}); });
    game.system("roll", [](tw::World& world, const tw::Step&) { world.modify<Position>(ball).x += 10; });
    return game;
}

tw::Timeline run(const tw::Game& game, tw::Frame frames, tw::TimelineOptions options = {}) {
    tw::Timeline timeline(game, std::move(options));
    while (timeline.frame() < frames) timeline.advance();
    return timeline;
}

} // namespace

TEST_CASE("systems run by stage and then in the order of registration") {
    std::string order;
    const auto note = [&](char letter) {
        return [&order, letter](const auto&, const auto&) { order += letter; };
    };
    tw::Game game;
    game.system("e", note('e'), {.stage = tw::Stage::last});
    game.system("b", note('b'));
    game.watch("c", note('c'));
    game.system("a", note('a'), {.stage = tw::Stage::first});
    game.system("d", note('d'));
    game.system("never", note('x'), {.when = [](const tw::World&) { return false; }});
    run(game, 1);
    CHECK(order == "abcde");
}

TEST_CASE("a read-only system may skip replays or run only in them") {
    std::string runs;
    const auto note = [&](char letter) {
        return [&runs, letter](const auto&, const auto&) { runs += letter; };
    };
    tw::Game game;
    game.watch("always", note('a'));
    game.watch("fresh", note('f'), {.runs = tw::Runs::fresh_only});
    game.watch("replays", note('r'), {.runs = tw::Runs::replays_only});
    tw::Timeline timeline = run(game, 1);
    REQUIRE_OK(timeline.request_rollback(0));
    timeline.reconcile();
    CHECK(runs == "afar");
}

TEST_CASE("a client skips an authority-only system and gets its results as facts") {
    tw::Game game = rolling_game();
    game.system("gust", [](tw::World& world, const tw::Step&) { ++world.modify<Position>(ball).x; },
                {.authority_only = true});
    const tw::Timeline server = run(game, 3);
    tw::Timeline client = run(game, 4, {.role = tw::Role::client});
    CHECK(client.world().get<Position>(ball).x == 40);
    REQUIRE_OK(client.insert(*server.snapshot(3)));
    client.reconcile();
    CHECK(client.world().get<Position>(ball).x == 43);
}

TEST_CASE("setup sees the configuration and the seed") {
    tw::Game game({.tick_rate = 50});
    game.config<Velocity>("Config");
    game.component<Position>("Position");
    game.setup([](tw::World& world) {
        for (int i = 0; i < world.resource<Velocity>().x; ++i)
            world.spawn(Position{world.random().between(0, 1 << 30)});
    });
    game.watch("step", [](const tw::World&, const tw::Step& step) { CHECK(step.dt() == 0.02F); });
    const auto checksum = [&](std::uint64_t seed) {
        const tw::Timeline timeline = run(game, 1, {.seed = seed, .config = tw::encode(Velocity{3})});
        CHECK(timeline.world().entities().size() == 3);
        return timeline.checksum(0, {.skipped_types = {tw::resource_key<tw::Random>}});
    };
    CHECK(checksum(1) == checksum(1));
    CHECK(checksum(1) != checksum(2));
    CHECK(run(game, 0).world().entities().size() == 1);
}

TEST_CASE("the generator rolls back") {
    tw::Game game = rolling_game();
    game.system("bounce", [](tw::World& world, const tw::Step&) {
        world.modify<Position>(ball).x += world.random().between(0, 1000);
    });
    tw::Timeline timeline = run(game, 9);
    const int x = timeline.world().get<Position>(ball).x;
    REQUIRE_OK(timeline.request_rollback(2));
    timeline.reconcile();
    CHECK(timeline.world().get<Position>(ball).x == x);
    CHECK(x > 90);
}

TEST_CASE("a timeline keeps the game as it was") {
    auto game = std::make_unique<tw::Game>(rolling_game());
    tw::Timeline timeline(*game);
    game->system("stop", [](tw::World& world, const tw::Step&) { world.set(ball, Position{}); });
    CHECK(run(*game, 1).world().get<Position>(ball).x == 0);
    game.reset();
    timeline.advance();
    CHECK(timeline.world().get<Position>(ball).x == 10);
}

TEST_CASE("many threads make and run timelines from one game") {
    const tw::Game game = rolling_game();
    std::vector<int> xs(4);
    std::vector<std::thread> threads;
    threads.reserve(xs.size());
    for (int& x : xs) threads.emplace_back([&] { x = run(game, 50).world().get<Position>(ball).x; });
    for (std::thread& thread : threads) thread.join();
    CHECK(xs == std::vector<int>(4, 500));
}

TEST_CASE("the order in which types are registered changes no checksum or encoding") {
    const auto game_with = [](bool position_first) {
        tw::Game game;
        if (position_first) game.component<Position>("Position");
        game.component<Velocity>("Velocity");
        if (!position_first) game.component<Position>("Position");
        game.setup([](tw::World& world) { world.spawn(Position{4}, Velocity{5}); });
        return run(game, 0);
    };
    CHECK(game_with(true).checksum(0) == game_with(false).checksum(0));
    CHECK(game_with(true).snapshot(0)->encode() == game_with(false).snapshot(0)->encode());
}

TEST_CASE("a type may stay out of checksums or give its own hash") {
    const auto changes = [](tw::ComponentOptions<Position> options, tw::Frame frame) {
        const tw::Timeline timeline = run(rolling_game({}, std::move(options)), frame);
        return timeline.checksum(frame) != timeline.checksum(0);
    };
    const auto hundreds = [](const Position& position) {
        return static_cast<std::uint64_t>(position.x / 100);
    };
    CHECK(changes({}, 1));
    CHECK_FALSE(changes({.checksummed = false}, 1));
    CHECK_FALSE(changes({.hash = hundreds}, 9));
    CHECK(changes({.hash = hundreds}, 10));
}

TEST_CASE("a type described at run time is registered and corrected through the untyped calls") {
    const tw::TypeKey key = tw::TypeKey::named("Fuel");
    tw::Game game;
    game.component("Fuel", key, {sizeof(std::int32_t), {{.name = "litres"}}}, {.log_corrections = true});
    game.system("burn", [&](tw::World& world, const tw::Step&) {
        for (const tw::Entity entity : world.entities(key))
            --*static_cast<std::int32_t*>(world.modify(entity, key));
    });
    tw::Timeline timeline = run(game, 4);
    for (const std::int32_t litres : {50, 60}) {
        REQUIRE_OK(timeline.insert_at(1, ball, key, &litres));
        timeline.reconcile();
    }
    CHECK(*static_cast<const std::int32_t*>(timeline.corrections(key)[0].after) == 57);
    CHECK(to_string(timeline.last_rollback()->cause) == "frame 1: Fuel.litres of entity 1 was 60, not 50");

    // Enough further corrections to move the list's values after they have been pointed to.
    for (std::int32_t litres = 1000; litres < 1400; litres += 10) {
        REQUIRE_OK(timeline.insert_at(timeline.frame(), ball, key, &litres));
        timeline.catch_up();
        const auto corrections = timeline.corrections(key);
        CHECK(*static_cast<const std::int32_t*>(corrections.front().after) == 57);
        CHECK(*static_cast<const std::int32_t*>(corrections.back().after) == litres);
    }
}

TEST_CASE(
    "a system reads a component as a player saw it between two frames and no further back than the cap") {
    std::vector<float> seen;
    tw::Game game = rolling_game({.max_view_lag = 5});
    game.input<Velocity>();
    game.watch("aim", [&](const tw::World&, const tw::Step& step) {
        const auto [from, to, fraction] = *step.as_seen_by<Position>(0, ball);
        if (step.frame() >= 20)
            seen.push_back(static_cast<float>(from.x) + static_cast<float>(to.x - from.x) * fraction);
    });
    tw::Timeline timeline = run(game, 19, {.window = 3});
    REQUIRE_OK(timeline.set_input(20, 0, Velocity{}, 2 * tw::view_lag_per_frame + 64));
    REQUIRE_OK(timeline.set_input(21, 0, Velocity{}, 100 * tw::view_lag_per_frame));
    REQUIRE_OK(timeline.set_input(22, 0, Velocity{}, 0));
    while (timeline.frame() < 22) timeline.advance();
    REQUIRE_OK(timeline.request_rollback(19));
    timeline.reconcile();
    CHECK(seen == std::vector<float>{177.5F, 160, 210, 177.5F, 160, 210});
}

TEST_CASE("a player never saw an entity halfway through a teleport") {
    tw::Game game = rolling_game({.max_view_lag = 5});
    game.input<Velocity>();
    std::optional<tw::Seen<Position>> seen;
    game.watch("aim",
               [&](const tw::World&, const tw::Step& step) { seen = step.as_seen_by<Position>(0, ball); });
    tw::Timeline timeline = run(game, 4);
    timeline.edit().set(ball, Position{700});
    timeline.edit().teleported(ball);
    REQUIRE_OK(timeline.set_input(7, 0, Velocity{}, 2 * tw::view_lag_per_frame + 128));
    while (timeline.frame() < 7) timeline.advance();
    CHECK(seen->from.x == 710);
    CHECK(seen->to.x == 710);
}

TEST_CASE("a frame's effects are those of its latest run") {
    tw::Game game = rolling_game();
    game.effect<Position>("Passed", {.replicated = true});
    game.system("report", [](tw::World& world, const tw::Step& step) {
        if (world.get<Position>(ball).x == 30) step.emit(7, world.get<Position>(ball));
    });
    tw::Timeline timeline = run(game, 5);
    REQUIRE_OK(timeline.insert_at(1, ball, Position{0}));
    timeline.reconcile();
    std::vector<tw::EmittedEffect> effects;
    for (tw::Frame frame = 0; frame <= 6; ++frame) timeline.append_effects(frame, effects);
    CHECK(effects == std::vector<tw::EmittedEffect>{{4, 0, 7, tw::encode(Position{30})}});
    CHECK(timeline.insert_effects(4, effects) == tw::Status::ok);
    CHECK(timeline.insert_effects(3, effects) == tw::Status::malformed);
}

TEST_CASE("mistakes in a game are named with their cure") {
    tw::Game game = rolling_game();
    CHECK_MISUSE(game.component<Velocity>("Position"), "two types are registered as \"Position\"");
    CHECK_MISUSE(game.component<Position>("Place"), "the same C++ type");
    CHECK_MISUSE(game.component<Unserialisable>("Handle"), "has no serialize function");
    CHECK_MISUSE((game.require<Velocity, Position>()), "Call game.component<Velocity>(\"Velocity\")");
    CHECK_MISUSE(game.system("empty", std::function<void(tw::World&, const tw::Step&)>()), "empty function");
    CHECK_MISUSE(tw::Game({.tick_rate = 0}), "GameOptions::tick_rate is 0");

    const auto run_with = [&](void (*system)(tw::World&, const tw::Step&)) {
        tw::Game mistaken = game;
        mistaken.system("mistake", system);
        return run(mistaken, 1);
    };
    CHECK_MISUSE(
        run_with([](tw::World& world, const tw::Step&) { world.set(ball, Velocity{}); }),
        "timewarp: \"Velocity\" is not registered. Call game.component<Velocity>(\"Velocity\") before "
        "making a Timeline.");
    CHECK_MISUSE(run_with([](tw::World& world, const tw::Step&) { ++world.modify_resource<Position>().x; }),
                 "Call game.resource<Position>");
    CHECK_MISUSE(run_with([](tw::World&, const tw::Step& step) { step.emit(0, Position{}); }),
                 "Call game.effect<Position>");
    CHECK_MISUSE(run_with([](tw::World&, const tw::Step& step) { std::ignore = step.joined(2); }),
                 "no player 2");
    CHECK_MISUSE(
        run_with([](tw::World&, const tw::Step& step) { std::ignore = step.as_seen_by<Position>(0, ball); }),
        "max_view_lag");
}

TEST_CASE("a mistake in a system names the system and the frame") {
    tw::Game game = rolling_game();
    game.system("steer", [](tw::World& world, const tw::Step& step) {
        if (step.frame() == 3) world.set(ball, Velocity{});
    });
    game.watch("draw", [](const tw::World&, const tw::WatchStep& step) { std::ignore = step.predicted(2); },
               {.runs = tw::Runs::replays_only});

    tw::Timeline timeline = run(game, 2);
    CHECK_MISUSE(timeline.advance(), "before making a Timeline. In the system \"steer\", frame 3.");
    CHECK(timeline.world().get<Position>(ball).x == 20);
    REQUIRE_OK(timeline.request_rollback(1));
    CHECK_MISUSE(timeline.reconcile(), "In the system \"draw\", replaying frame 2.");
}

TEST_CASE("a plain function is a system like any other") {
    static constexpr tw::Entity spare = tw::Entity::from_id(7);
    tw::Game game = rolling_game();
    game.system("spawn", +[](tw::World& world, const tw::Step&) { world.spawn_as(spare, Position{}); },
                {.when = [](const tw::World& world) { return !world.alive(spare); }});
    game.system(
        "push", +[](tw::World& world, const tw::Step& step) {
            world.each<Position>([](Position& position) { position.x += 100; });
            if (step.frame() == 3) world.set(ball, Velocity{});
        });

    tw::Timeline timeline = run(game, 2);
    CHECK(timeline.world().get<Position>(spare).x == 200); // The very next system saw it.
    CHECK_MISUSE(timeline.advance(), "In the system \"push\", frame 3.");
    CHECK(timeline.world().get<Position>(spare).x == 200);
}

TEST_CASE("empty braces are the default options") {
    const tw::Game plain({}), fast({.tick_rate = 120}), positional({30});
    CHECK(plain.options().tick_rate == tw::GameOptions{}.tick_rate);
    CHECK(fast.options().tick_rate == 120);
    CHECK(positional.options().tick_rate == 30);
    static_assert(requires { tw::Presenter({}), tw::ClipRecorder({}); });
}

} // namespace game_test
