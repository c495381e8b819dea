#include "rollback/health_game.hpp"
#include "support/check.hpp"

#include <vector>

namespace mispredictions_test {

using namespace health_game;

namespace {

struct Pad {
    int move = 0;
    bool act = false;
    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(move), CEREAL_NVP(act)); }
};

struct Position {
    int x = 0;
    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(x)); }
};

struct Inventory {
    tw::Entity weapon;
    template <class Archive> void serialize(Archive& archive) { archive(weapon); }
};

struct Stunned {};
struct Bullet {};

/// It has no `serialize`: it means something only on this machine.
struct Sprite {
    int handle = 0;
};

enum class Act : std::uint8_t { shove, fire };

/// Players 0 and 1 move A and B. Bullets fly 2 units a frame.
tw::Game walking_game(Act act = Act::shove) {
    tw::Game game;
    game.input<Pad>();
    game.component<Position>("Position", {.log_corrections = true});
    game.component<Stunned>("Stunned");
    game.component<Bullet>("Bullet");
    game.setup([](tw::World& world) {
        for (const tw::Entity player : {a, b}) world.spawn_as(player, Position{});
    });
    game.system("fly", [](tw::World& world, const tw::Step&) {
        world.each<Position, const Bullet>([](Position& position, const Bullet&) { position.x += 2; });
    });
    game.system("walk", [act](tw::World& world, const tw::Step& step) {
        for (const tw::Player player : {0, 1}) {
            const tw::Entity self = player == 0 ? a : b;
            const Pad& pad = step.input<Pad>(player);
            if (!world.has<Stunned>(self)) world.modify<Position>(self).x += pad.move;
            if (!pad.act || step.previous_input<Pad>(player).act) continue;
            if (act == Act::shove) world.modify<Position>(player == 0 ? b : a).x += 3;
            if (act == Act::fire) world.spawn_by(self, Position{}, Bullet{});
        }
    });
    return game;
}

int x_of(const tw::Timeline& timeline, tw::Entity entity) {
    return timeline.world().get<Position>(entity).x;
}

tw::Snapshot snapshot_with(const tw::Timeline& timeline, tw::Frame frame, int x) {
    tw::Snapshot snapshot = timeline.blank_snapshot(frame, tw::Coverage::only({a}));
    snapshot.set(a, Position{x});
    return snapshot;
}

} // namespace

TEST_CASE("a snapshot for the future or the present is applied with no further one") {
    for (const tw::Frame frame : {102, 100}) {
        tw::Timeline timeline(walking_game());
        REQUIRE_OK(timeline.set_input(98, 0, Pad{.move = 1}));
        run_to(timeline, 100);
        REQUIRE_OK(timeline.insert(snapshot_with(timeline, frame, 9)));
        run_to(timeline, 103);
        CHECK(timeline.history<Position>().at(frame, a)->x == 9);
        CHECK(x_of(timeline, a) == 9 + 103 - frame);
    }
}

TEST_CASE("reconciling against each snapshot applies no input twice and skips none") {
    tw::Timeline timeline(walking_game());
    REQUIRE_OK(timeline.set_input(10, 0, Pad{.move = 1}));
    REQUIRE_OK(timeline.set_input(13, 0, Pad{}));
    run_to(timeline, 14);
    for (const int frame : {10, 11, 12}) {
        REQUIRE_OK(timeline.insert(snapshot_with(timeline, frame, frame - 9)));
        REQUIRE_OK(timeline.request_rollback(frame));
        timeline.advance();
        for (const int held : {10, 11, 12}) CHECK(timeline.history<Position>().at(held, a)->x == held - 9);
        CHECK(x_of(timeline, a) == 3);
    }
    CHECK(timeline.stats().rollbacks == 3);
}

TEST_CASE("a component that only comes or goes is corrected") {
    tw::Timeline server(walking_game());
    tw::Timeline client(walking_game(), {.role = tw::Role::client});
    for (const bool stunned : {true, false}) {
        const tw::Frame frame = stunned ? 50 : 60;
        run_to(server, frame - 1);
        stunned ? server.edit().set(a, Stunned{}) : server.edit().remove<Stunned>(a);
        server.advance();
        run_to(client, frame + 4);
        REQUIRE_OK(client.insert(*server.snapshot(frame)));
        client.reconcile();
        CHECK(client.world().has<Stunned>(a) == stunned);
        CHECK(to_string(client.last_rollback()->cause) == (stunned
                                                               ? "frame 50: Stunned of entity 1 was present"
                                                               : "frame 60: Stunned of entity 1 was absent"));
    }
    CHECK(client.stats().rollbacks == 2);
}

TEST_CASE("a replay for one player's input keeps what another did to them") {
    tw::Timeline punctual(walking_game());
    tw::Timeline late(walking_game());
    REQUIRE_OK(punctual.set_input(22, 1, Pad{.move = 1}));
    for (tw::Timeline* timeline : {&punctual, &late}) {
        REQUIRE_OK(timeline->set_input(24, 0, Pad{.act = true}));
        run_to(*timeline, 28);
    }
    REQUIRE_OK(late.set_input(22, 1, Pad{.move = 1}));
    late.reconcile();
    CHECK(x_of(late, b) == 7 + 3);
    CHECK(late.checksum(28) == punctual.checksum(28));
    CHECK(to_string(late.last_rollback()->cause) == "frame 22: input.move of player 1 was 1, not 0");
}

TEST_CASE("a predicted spawn survives rollbacks and pairs with the server's") {
    tw::Timeline server(walking_game(Act::fire));
    tw::Timeline client(walking_game(Act::fire), {.role = tw::Role::client});
    for (tw::Timeline* timeline : {&server, &client}) {
        REQUIRE_OK(timeline->set_input(100, 0, Pad{.act = true}));
        run_to(*timeline, 104);
    }
    const tw::Entity bullet = client.world().entities<Bullet>().front();
    for (const int frame : {98, 102}) {
        REQUIRE_OK(client.insert_at(frame, b, Position{frame}));
        client.reconcile();
        CHECK(client.world().entities<Bullet>().size() == 1);
        CHECK(x_of(client, bullet) == 8);
    }
    REQUIRE_OK(client.insert(*server.snapshot(103, tw::Coverage::all_but({b}))));
    client.reconcile();
    CHECK(client.stats().rollbacks == 2);
    CHECK(client.corrections<Position>().empty());
}

TEST_CASE("a predicted spawn has the server's id whatever others spawned meanwhile") {
    tw::Timeline server(walking_game(Act::fire));
    tw::Timeline client(walking_game(Act::fire));
    REQUIRE_OK(server.set_input(2, 1, Pad{.act = true}));
    for (tw::Timeline* timeline : {&server, &client}) {
        REQUIRE_OK(timeline->set_input(4, 0, Pad{.act = true}));
        run_to(*timeline, 5);
    }
    CHECK(server.world().entities<Bullet>().size() == 2);
    CHECK(x_of(server, client.world().entities<Bullet>().front()) == 2);
}

TEST_CASE("a wrongly predicted death gives back even what does not roll back") {
    tw::Game game = with_death(make_game());
    game.component<Position>("Position");
    game.component<Sprite>("Sprite", {.tracking = tw::Tracking::none});
    tw::Timeline timeline(game);
    timeline.edit().set(a, Health{60});
    timeline.edit().set(a, Position{7});
    // The sprite comes after the frame that the rollback restores, and no log holds it.
    run_to(timeline, 58);
    timeline.edit().set(a, Sprite{42});
    run_to(timeline, 65);
    REQUIRE_FALSE(timeline.world().alive(a));

    for (const int frame : {55, 50}) {
        REQUIRE_OK(timeline.insert_at(frame, a, Health{frame}));
        timeline.advance();
        REQUIRE(timeline.world().alive(a));
        CHECK(timeline.world().get<Health>(a).hp == 55 - (timeline.frame() - 55));
        CHECK(x_of(timeline, a) == 7);
        CHECK(timeline.world().get<Sprite>(a).handle == 42);
    }
    CHECK(timeline.stats().rollbacks == 2);
}

TEST_CASE("what does not roll back outlasts a rollback that kills its entity and one that spares it") {
    tw::Game game = with_death(make_game());
    game.component<Sprite>("Sprite", {.tracking = tw::Tracking::none});
    tw::Timeline timeline(game);
    run_to(timeline, 6);
    timeline.edit().set(a, Sprite{42});
    REQUIRE_OK(timeline.insert_at(2, a, Health{1}));
    timeline.advance();
    REQUIRE_FALSE(timeline.world().alive(a));

    SUBCASE("by a replay") {
        REQUIRE_OK(timeline.insert_at(2, a, Health{100}));
    }
    SUBCASE("by a revival") {
        REQUIRE_OK(timeline.insert_at(8, a, Health{100}));
    }
    timeline.advance();
    CHECK(timeline.world().get<Sprite>(a).handle == 42);
}

TEST_CASE("a rollback leaves a type that does not roll back as it is") {
    tw::Game game = make_game();
    game.component<Sprite>("Sprite", {.tracking = tw::Tracking::none});
    tw::Timeline timeline(game);
    timeline.edit().set(a, Sprite{1});
    timeline.edit().set(b, Sprite{2});
    run_to(timeline, 5);
    timeline.edit().set(a, Sprite{3});
    timeline.edit().remove<Sprite>(b);
    REQUIRE_OK(timeline.request_rollback(0));
    timeline.advance();
    CHECK(timeline.world().get<Sprite>(a).handle == 3);
    CHECK_FALSE(timeline.world().has<Sprite>(b));
    CHECK_MISUSE(timeline.insert_at(5, a, Sprite{}), "does not roll back");
}

TEST_CASE("an entity outside rollback is neither rewound nor doubled nor corrected") {
    tw::Game game = make_game();
    game.system("spark", [](tw::World& world, const tw::Step& step) {
        if (step.frame() == 3) world.spawn(tw::OutsideRollback{}, Health{100});
    });
    tw::Timeline timeline(game);
    tw::Timeline sparkless(make_game());
    run_to(timeline, 6);
    run_to(sparkless, 6);
    const tw::Entity spark = timeline.world().entities<tw::OutsideRollback>().front();
    CHECK(timeline.checksum(6, tw::Coverage::everything()) ==
          sparkless.checksum(6, tw::Coverage::everything()));

    REQUIRE_OK(timeline.insert_at(1, a, Health{50}));
    REQUIRE_OK(timeline.despawn_at(5, spark));
    REQUIRE_OK(timeline.insert(*sparkless.snapshot(6)));
    timeline.advance();
    CHECK(timeline.world().entities<tw::OutsideRollback>().size() == 1);
    CHECK(timeline.world().get<Health>(spark).hp == 96);
}

TEST_CASE("a reference to a despawned entity resolves again after a rollback") {
    tw::Game game = make_game();
    game.component<Inventory>("Inventory");
    game.setup([](tw::World& world) { world.set(a, Inventory{world.spawn(Health{77}, Shield{})}); });
    game.system("break", [](tw::World& world, const tw::Step& step) {
        if (step.frame() == 10 && !world.has<Shield>(a)) world.despawn(world.get<Inventory>(a).weapon);
        if (step.frame() == 11) world.spawn(Health{5});
    });
    tw::Timeline timeline(game);
    run_to(timeline, 12);
    const tw::Entity sword = timeline.world().get<Inventory>(a).weapon;
    REQUIRE_FALSE(timeline.world().alive(sword));

    REQUIRE_OK(timeline.insert_at(9, a, Shield{}));
    timeline.advance();
    CHECK(timeline.world().get<Health>(timeline.world().get<Inventory>(a).weapon).hp == 77);
}

} // namespace mispredictions_test
