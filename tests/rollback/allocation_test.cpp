#include "health_game.hpp"
#include "support/allocations.hpp"
#include "support/check.hpp"

#include <array>
#include <memory>
#include <vector>

namespace allocation_test {

namespace {

using health_game::Health;

constexpr tw::Frame window = 32;
constexpr tw::Frame depth = 12;

struct Pad {
    std::int8_t push = 0;
    template <class Archive> void serialize(Archive& archive) { archive(push); }
};

struct Place {
    float x = 0;
    template <class Archive> void serialize(Archive& archive) {
        archive(tw::quantised(x, {.min = -1000, .max = 1000, .step = 1.0 / 64}));
    }
};

struct Spark {
    tw::Frame ends_at = 0;
    template <class Archive> void serialize(Archive& archive) { archive(ends_at); }
};

struct Kit {
    std::array<int, 75> items{};
    template <class Archive> void serialize(Archive& archive) { archive(items); }
};

struct Trail {
    std::vector<int> points;
    template <class Archive> void serialize(Archive& archive) { archive(points); }
};

constexpr tw::Entity hero = tw::Entity::from_id(0);

/// Writes a whole column, scattered rows and a resource, spawns, despawns and emits an effect in each frame.
tw::Game make_game(std::uint32_t entities) {
    tw::Game game;
    game.input<Pad>();
    game.component<Place>("Place", {.log_corrections = true});
    game.component<Health>("Health", {.log_corrections = true});
    game.component<Spark>("Spark");
    game.effect<Spark>("Spark");
    game.setup([=](tw::World& world) {
        for (std::uint32_t id = 0; id < entities; ++id)
            world.spawn_as(tw::Entity::from_id(id), Place{}, Health{});
    });
    game.system("push", [](tw::World& world, const tw::Step& step) {
        world.each<Place>(
            [&](Place& place) { place.x += static_cast<float>(step.input<Pad>(0).push) * step.dt(); });
    });
    game.system("hurt", [=](tw::World& world, const tw::Step&) {
        for (int hit = 0; hit < 20; ++hit)
            --world.modify<Health>(tw::Entity::from_id(world.random().below(entities))).hp;
    });
    game.system("sparks", [](tw::World& world, const tw::Step& step) {
        world.each<const Spark>([&](tw::Entity entity, const Spark& spark) {
            if (spark.ends_at == step.frame()) world.despawn(entity);
        });
        const Spark spark{step.frame() + 10};
        step.emit(world.spawn_by(hero, spark, Place{}).id(), spark);
    });
    return game;
}

/// How often `turn()` allocates in four windows' worth of calls, after as many to warm up.
std::uint64_t allocations_once_warm(const auto& turn) {
    const auto turns = [&] {
        for (tw::Frame i = 0; i < 4 * window; ++i) turn();
    };
    turns();
    return support::allocations_in(turns);
}

/// Checks that a turn of `contradict(timeline, frame)` and advance() replays in full and allocates nothing.
void check_rollbacks(const auto& contradict) {
    for (const std::uint32_t entities : {8, 2000}) {
        CAPTURE(entities);
        tw::Timeline timeline(make_game(entities), {.window = window});
        health_game::run_to(timeline, window);
        std::size_t corrections = 0;
        const std::uint64_t allocations = allocations_once_warm([&] {
            contradict(timeline, timeline.frame() - depth);
            timeline.advance();
            corrections += timeline.corrections<Health>().size() + timeline.corrections<Place>().size();
        });
        CHECK(allocations == 0);
        CHECK(timeline.stats().resimulated_frames == 8 * window * depth);
        CHECK(corrections >= 8 * window);
    }
}

Health surprise(tw::Frame frame) {
    return {static_cast<int>(frame) * 1000};
}

} // namespace

TEST_CASE("the counter sees plain and over-aligned allocations") {
    struct alignas(128) Wide {};
    std::shared_ptr<int> plain;
    std::shared_ptr<Wide> wide;
    CHECK(support::allocations_in([&] { plain = std::make_shared<int>(); }) == 1);
    CHECK(support::allocations_in([&] { wide = std::make_shared<Wide>(); }) == 1);
}

TEST_CASE("with memory reserved a first write to one row of many and a first death allocate nothing") {
    tw::Game game;
    game.component<Health>("Health");
    game.component<Kit>("Kit");
    game.setup([](tw::World& world) {
        for (std::uint32_t id = 0; id < 300; ++id) world.spawn_as(tw::Entity::from_id(id), Health{});
        world.set(hero, Kit{});
    });
    game.system("late", [](tw::World& world, const tw::Step& step) {
        if (step.frame() == 5) world.despawn(tw::Entity::from_id(299));
        if (step.frame() == 100) ++world.modify<Health>(hero).hp;
        if (step.frame() == 110) world.despawn(hero);
    });
    tw::Timeline timeline(game, {.window = window, .reserve_memory = true});
    health_game::run_to(timeline, 90);
    CHECK(support::allocations_in([&] { health_game::run_to(timeline, 120); }) == 0);
    CHECK_FALSE(timeline.world().alive(hero));
}

TEST_CASE("once warm a frame with its checksum allocates nothing") {
    for (const std::uint32_t entities : {8, 2000}) {
        tw::Timeline timeline(make_game(entities), {.window = window});
        std::optional<std::uint64_t> checksum;
        const std::uint64_t allocations = allocations_once_warm([&] {
            timeline.advance();
            checksum = timeline.checksum(timeline.frame() - 1);
        });
        CHECK(allocations == 0);
        CHECK(checksum.has_value());
    }
}

TEST_CASE("a component that is not trivially copyable does allocate") {
    tw::Game game = make_game(8);
    game.component<Trail>("Trail");
    game.setup([](tw::World& world) { world.set(hero, Trail{{1, 2, 3}}); });
    game.system("trail", [](tw::World& world, const tw::Step&) { ++world.modify<Trail>(hero).points[0]; });
    tw::Timeline timeline(game, {.window = window});
    CHECK(allocations_once_warm([&] { timeline.advance(); }) > 0);
}

TEST_CASE("once warm a rollback for a fact allocates nothing") {
    check_rollbacks([](tw::Timeline& timeline, tw::Frame frame) {
        std::ignore = timeline.insert_at(frame, hero, surprise(frame));
    });
}

TEST_CASE("once warm a rollback for an input allocates nothing") {
    check_rollbacks([](tw::Timeline& timeline, tw::Frame frame) {
        std::ignore =
            timeline.set_input(frame + 1, 0, Pad{static_cast<std::int8_t>(frame % 2 == 0 ? 100 : -100)});
    });
}

TEST_CASE("once warm a rollback for a snapshot allocates nothing") {
    std::optional<tw::Snapshot> snapshot;
    check_rollbacks([&](tw::Timeline& timeline, tw::Frame frame) {
        if (timeline.frame() == window) snapshot = timeline.blank_snapshot();
        std::ignore = timeline.snapshot_into(*snapshot, frame);
        snapshot->set(hero, surprise(frame));
        std::ignore = timeline.insert(*snapshot);
    });
}

} // namespace allocation_test
