#include "rollback/health_game.hpp"
#include "support/check.hpp"

#include <stdexcept>
#include <string>
#include <vector>

namespace lives_test {

using namespace health_game;

namespace {

struct Handle {
    int value = 0;
};

struct Title {
    std::string text;
    template <class Archive> void serialize(Archive& archive) { archive(text); }
};

struct Spin {
    float rate = 0;
    template <class Archive> void serialize(Archive& archive) {
        archive(tw::quantised(rate, {.min = 0, .max = 100, .step = 1, .wire_only = true}));
    }
};

tw::Game game_with_handles() {
    tw::Game game = with_death(make_game());
    game.component<Handle>("Handle", {.tracking = tw::Tracking::none});
    return game;
}

} // namespace

TEST_CASE("a new life never gets what did not roll back of an earlier one") {
    tw::Game game = game_with_handles();
    game.system("respawn", [](tw::World& world, const tw::Step& step) {
        if (step.frame() == 10 && world.has<Shield>(a)) world.spawn_as(b, Health{9}, Handle{222});
    });
    for (const tw::Frame told_at : {5, 12}) { // so that it respawns in a fresh frame, and in a replay
        tw::Timeline timeline(game);
        timeline.edit().set(b, Handle{111});
        run_to(timeline, told_at);
        REQUIRE_OK(timeline.insert_at(1, a, Shield{}));
        run_to(timeline, 13);
        CHECK(timeline.world().get<Handle>(b).value == 222);
    }
}

TEST_CASE("an id that a mispredicted spawn gave back comes with nothing of it") {
    tw::Game game = game_with_handles();
    game.system("spawn", [](tw::World& world, const tw::Step& step) {
        if (step.frame() == (world.has<Shield>(a) ? 6 : 2)) world.spawn(Health{50});
    });
    tw::Timeline timeline(game);
    run_to(timeline, 3);
    const tw::Entity spawned = timeline.world().entities().back();
    timeline.edit().set(spawned, Handle{1});
    REQUIRE_OK(timeline.insert_at(1, a, Shield{}));
    run_to(timeline, 7);
    CHECK(timeline.world().alive(spawned));
    CHECK_FALSE(timeline.world().has<Handle>(spawned));
}

TEST_CASE("a child outside rollback uses up none of its parent's ids") {
    tw::Game game = make_game();
    game.system("fire", [](tw::World& world, const tw::Step& step) {
        if (step.frame() == 2 && !world.has<Shield>(a)) world.spawn_by(a, tw::OutsideRollback{});
        if (step.frame() == 3) world.spawn_by(a, Health{50});
    });
    tw::Timeline punctual(game);
    tw::Timeline late(game);
    run_to(late, 5);
    for (tw::Timeline* timeline : {&punctual, &late}) {
        REQUIRE_OK(timeline->insert_at(1, a, Shield{}));
        run_to(*timeline, 6);
    }
    CHECK(late.world().entities<Health>().size() == 3);
    CHECK(late.checksum(6) == punctual.checksum(6));
}

TEST_CASE("a snapshot that takes an owner leaves what it owns outside rollback") {
    tw::Timeline timeline(make_game());
    const tw::Entity spark = timeline.edit().spawn(tw::OutsideRollback{});
    timeline.edit().set_owner(spark, a);
    REQUIRE_OK(timeline.insert(timeline.blank_snapshot(2)));
    run_to(timeline, 3);
    CHECK_FALSE(timeline.world().alive(a));
    CHECK(timeline.world().alive(spark));
}

TEST_CASE("a reference taken after an edit outlasts other reads") {
    tw::Game game = make_game();
    game.component<Title>("Title");
    tw::Timeline timeline(game);
    const tw::World& world = timeline.world();
    const tw::Entity named = timeline.edit().spawn(Title{"a title too long for a small string"});
    const Title& title = world.get<Title>(named);
    CHECK(&title == world.column<Title>().data());
}

TEST_CASE("what an entity owns goes in ascending id whatever was read meanwhile") {
    std::vector<tw::Entity> gone;
    tw::Game game = make_game();
    game.on_remove<Health>([&](tw::World&, tw::Entity entity, const Health&) { gone.push_back(entity); });
    tw::Timeline timeline(game);
    timeline.edit().set_owner(timeline.edit().spawn_as(c, Health{1}), a);
    timeline.edit().set_owner(b, a);
    CHECK(timeline.world().entities().size() == 3);
    timeline.edit().despawn(a);
    timeline.advance();
    REQUIRE_OK(timeline.request_rollback(0));
    timeline.reconcile();
    CHECK(gone == std::vector{a, b, c, a, b, c});
}

TEST_CASE("a revived owner does not bring back a child that has lived and died since") {
    tw::Timeline timeline(make_game());
    timeline.edit().set_owner(b, a);
    timeline.edit().despawn(a);
    timeline.advance();
    timeline.edit().spawn_as(b, Health{5});
    timeline.advance();
    timeline.edit().despawn(b);
    REQUIRE_OK(timeline.insert_at(4, a, Health{1}));
    run_to(timeline, 4);
    CHECK(timeline.world().alive(a));
    CHECK_FALSE(timeline.world().alive(b));
}

TEST_CASE("a matching snapshot still goes before its frame's other facts") {
    tw::Timeline timeline(make_game());
    timeline.edit().set(a, Shield{});
    run_to(timeline, 3);
    tw::Snapshot snapshot = timeline.blank_snapshot(2, tw::Coverage::only({a}));
    snapshot.set(a, Health{99});
    REQUIRE_OK(timeline.insert(snapshot));
    REQUIRE_OK(timeline.despawn_at(2, a));
    timeline.reconcile();
    CHECK(timeline.despawn_marker(a)->find<Health>()->hp == 99);

    REQUIRE_OK(timeline.insert(timeline.blank_snapshot(2, tw::Coverage::only({a}))));
    timeline.reconcile();
    CHECK(timeline.despawn_marker(a)->find<Health>()->hp == 10);
    CHECK(timeline.stats().resimulated_frames == 1);
}

TEST_CASE("a fact replaces another that differs from it only off a wire-only grid") {
    tw::Game game;
    game.component<Spin>("Spin");
    tw::Timeline timeline(game);
    for (const float rate : {2.6F, 3.4F}) {
        REQUIRE_OK(timeline.insert_at(0, a, Spin{rate}));
        timeline.advance();
        CHECK(timeline.world().get<Spin>(a).rate == rate);
    }
}

TEST_CASE("an exception loses no pending edit and causes no correction") {
    bool fail = true;
    tw::Game game = game_with_handles();
    game.system("throw", [&](tw::World&, const tw::Step&) {
        if (std::exchange(fail, false)) throw std::runtime_error("out of luck");
    });
    tw::Timeline timeline(game);
    const tw::Entity spark = timeline.edit().spawn(tw::OutsideRollback{});
    timeline.edit().set(a, Handle{7});
    timeline.edit().set(a, Health{50});
    CHECK_THROWS_AS(timeline.advance(), std::runtime_error);

    timeline.advance();
    CHECK(timeline.world().alive(spark));
    CHECK(timeline.world().get<Handle>(a).value == 7);
    CHECK(hp(timeline, a, 1) == 49);
    CHECK(timeline.corrections<Health>().empty());
}

} // namespace lives_test
