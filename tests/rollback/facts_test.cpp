#include "rollback/health_game.hpp"
#include "support/allocations.hpp"
#include "support/check.hpp"

#include <array>
#include <cstdlib>

namespace facts_test {

using namespace health_game;

namespace {

struct Score {
    int goals = 0;
    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(goals)); }
};

struct Drift {
    float rounded = 0;
    float free = 0;
    template <class Archive> void serialize(Archive& archive) {
        archive(tw::quantised(CEREAL_NVP(rounded), {.min = -10, .max = 10, .step = 0.25}),
                tw::quantised(CEREAL_NVP(free), {.min = -10, .max = 10, .step = 0.25, .wire_only = true}));
    }
};

tw::Game drifting_game() {
    tw::Game game;
    game.component<Drift>("Drift");
    game.setup([](tw::World& world) { world.spawn_as(a, Drift{1.1F, 0}); });
    game.system("drift", [](tw::World& world, const tw::Step&) {
        world.modify<Drift>(a).rounded += 0.0625F;
        world.modify<Drift>(a).free += 0.0625F;
    });
    return game;
}

/// Health stops falling at 0, so runs that differ in it come together again.
tw::Game settling_game() {
    tw::Game game = make_game();
    game.system("floor", [](tw::World& world, const tw::Step&) {
        world.each<Health>([](Health& health) { health.hp = std::max(health.hp, 0); });
    });
    return game;
}

} // namespace

TEST_CASE("of two facts on one value the later arrival stands") {
    tw::Timeline timeline(make_game());
    run_to(timeline, 4);
    REQUIRE_OK(timeline.insert_at(2, a, Health{100}));
    REQUIRE_OK(timeline.insert_at(2, a, Health{200}));
    timeline.advance();
    CHECK(hp(timeline, a, 5) == 197);
    CHECK(timeline.server_snapshot<Health>().at(2, a)->hp == 200);
    CHECK_FALSE(timeline.server_snapshot<Health>().at(3, a));

    REQUIRE_OK(timeline.remove_at<Health>(2, a));
    timeline.advance();
    CHECK(hp(timeline, a, 6) == std::nullopt);
    CHECK_FALSE(timeline.server_snapshot<Health>().at(2, a));
}

TEST_CASE("a fact that matched when it came is applied in a later replay") {
    tw::Timeline timeline(make_game());
    run_to(timeline, 6);
    REQUIRE_OK(timeline.insert_at(5, a, Health{5}));
    timeline.advance();
    REQUIRE(timeline.last_rollback() == nullptr);

    REQUIRE_OK(timeline.insert_at(2, a, Health{100}));
    timeline.advance();
    CHECK(hp(timeline, a, 4) == 98);
    CHECK(hp(timeline, a, 8) == 2);
}

TEST_CASE("facts and inputs beyond the horizon are refused") {
    tw::Timeline timeline(make_game(), {.horizon = 20});
    run_to(timeline, 5);
    CHECK(timeline.insert_at(26, a, Health{1}) == tw::Status::too_far);
    CHECK(timeline.despawn_at(INT64_MAX, a) == tw::Status::too_far);
    CHECK(timeline.despawn_at(INT64_MIN, a) == tw::Status::too_old);
    CHECK(timeline.join(26, 0) == tw::Status::too_far);
    REQUIRE_OK(timeline.insert_at(25, a, Health{1}));
    run_to(timeline, 26);
    CHECK(hp(timeline, a, 26) == 0);
}

TEST_CASE("the horizon is 1024 frames unless it is set and what lies beyond takes no memory") {
    tw::Timeline timeline(make_game());
    const tw::Snapshot distant = timeline.blank_snapshot(1025);
    std::array<tw::Status, 3> statuses{};
    const auto give = [&] {
        statuses = {timeline.insert_at(1025, a, Health{1}), timeline.insert(distant), timeline.join(1025, 0)};
    };
    CHECK(support::allocations_in(give) == 0);
    for (const tw::Status status : statuses) CHECK(status == tw::Status::too_far);
    timeline.advance();
    give();
    for (const tw::Status status : statuses) CHECK(status == tw::Status::ok);
}

TEST_CASE("a revival restores all that the entity had only within revival_frames") {
    for (const int frame : {13, 14}) {
        tw::Timeline timeline(make_game());
        timeline.edit().set(a, Shield{});
        timeline.edit().set_owner(b, a);
        REQUIRE_OK(timeline.despawn_at(4, a));
        REQUIRE_OK(timeline.insert_at(frame, a, Health{50}));
        run_to(timeline, 12);
        CHECK_FALSE(timeline.world().alive(b));
        run_to(timeline, 15);
        CHECK(timeline.world().alive(a));
        CHECK(timeline.world().has<Shield>(a) == (frame == 13));
        CHECK(timeline.world().alive(b) == (frame == 13));
    }
}

TEST_CASE("resources have facts and edits and history and corrections") {
    tw::Game game = make_game();
    game.resource<Score>("Score", {.log_corrections = true});
    game.system("score", [](tw::World& world, const tw::Step&) { ++world.modify_resource<Score>().goals; });
    tw::Timeline timeline(game);
    run_to(timeline, 4);
    REQUIRE_OK(timeline.insert_resource_at(2, Score{10}));
    timeline.advance();
    REQUIRE(timeline.resource_corrections<Score>().size() == 1);
    CHECK(timeline.resource_corrections<Score>()[0].after.goals == 12);
    CHECK(to_string(timeline.last_rollback()->cause) == "frame 2: Score.goals was 10, not 2");

    timeline.edit().set_resource(Score{0});
    timeline.advance();
    CHECK(timeline.history<Score>().at(5)->goals == 13);
    CHECK(timeline.history<Score>().at(6)->goals == 1);
    CHECK(timeline.server_snapshot<Score>().at(2)->goals == 10);
}

TEST_CASE("a rollback's cause names the field with both values") {
    tw::Timeline timeline(make_game());
    run_to(timeline, 10);
    REQUIRE_OK(timeline.despawn_at(8, b));
    REQUIRE_OK(timeline.insert_at(6, a, Health{100}));
    timeline.advance();
    const tw::Rollback& rollback = *timeline.last_rollback();
    CHECK(rollback.cause.kind == tw::RollbackCause::Kind::value);
    CHECK(rollback.cause.entity == a);
    CHECK(rollback.cause.differences() == std::vector<tw::FieldDifference>{{"hp", "4", "100"}});
    CHECK(rollback.replayed_frames == 4);

    REQUIRE_OK(timeline.despawn_at(7, b));
    timeline.advance();
    CHECK(to_string(timeline.last_rollback()->cause) == "frame 7: entity 2 was gone");
}

TEST_CASE("a fact within tolerance waits for the next replay") {
    const tw::Game game =
        make_game({.tolerance = [](const Health& x, const Health& y) { return std::abs(x.hp - y.hp) <= 1; }});
    for (const bool ignored : {false, true}) {
        tw::Timeline timeline(game, {.ignore_tolerances = ignored});
        run_to(timeline, 6);
        REQUIRE_OK(timeline.insert_at(4, a, Health{7}));
        timeline.reconcile();
        CHECK(timeline.stats().rollbacks == (ignored ? 1 : 0));
        CHECK(hp(timeline, a, 6) == (ignored ? 5 : 4));

        REQUIRE_OK(timeline.insert_at(2, b, Health{100}));
        timeline.reconcile();
        CHECK(hp(timeline, a, 6) == 5);
    }
}

TEST_CASE("quantised fields are rounded at setup and after each frame and in facts") {
    tw::Timeline timeline(drifting_game());
    CHECK(timeline.world().get<Drift>(a).rounded == 1.0F);
    run_to(timeline, 5);
    CHECK(timeline.world().get<Drift>(a).rounded == 1.0F); // the dead zone
    CHECK(timeline.world().get<Drift>(a).free == 0.3125F);

    REQUIRE_OK(timeline.insert_at(5, a, Drift{99, 0}));
    timeline.reconcile();
    CHECK(timeline.world().get<Drift>(a).rounded == 10.0F);
}

TEST_CASE("what went over the wire causes no rollback and is not written back") {
    tw::Timeline server(drifting_game());
    tw::Timeline client(drifting_game());
    run_to(server, 3);
    run_to(client, 5);
    tw::Snapshot received = client.blank_snapshot();
    REQUIRE_OK(received.decode(server.snapshot(3)->encode()));
    REQUIRE_OK(client.insert(received));
    client.reconcile();
    CHECK(client.last_rollback() == nullptr);

    REQUIRE_OK(client.request_rollback(1));
    client.reconcile();
    CHECK(client.world().get<Drift>(a).free == 0.3125F);
}

TEST_CASE("a snapshot leaves alone what is never sent and a client's own spawns") {
    tw::Game game = make_game();
    game.component<Score>("Notes", {.tracking = tw::Tracking::unsent});
    tw::Timeline server(game);
    tw::Timeline client(game, {.role = tw::Role::client});
    const tw::Entity theirs = server.edit().spawn(Health{20});
    const tw::Entity ours = client.edit().spawn(Health{30});
    client.edit().set(a, Score{4});
    server.edit().despawn(b);
    run_to(server, 3);
    run_to(client, 5);

    REQUIRE_OK(client.insert(*server.snapshot(3)));
    client.reconcile();
    CHECK(hp(client, theirs, 5) == 15);
    CHECK(hp(client, ours, 5) == 25);
    CHECK(client.world().get<Score>(a).goals == 4);
    CHECK_FALSE(client.world().alive(b));
    CHECK(client.checksum(3) == server.checksum(3));
    CHECK(client.checksum(3, tw::Coverage::everything()) != server.checksum(3, tw::Coverage::everything()));
}

TEST_CASE("a snapshot says nothing outside its coverage") {
    tw::Timeline timeline(make_game());
    timeline.edit().set(a, Shield{});
    run_to(timeline, 4);
    tw::Snapshot snapshot = timeline.blank_snapshot(
        2, {.only_listed = true, .entities = {a}, .skipped_types = {tw::type_key<Shield>}});
    snapshot.set(a, Health{50});
    CHECK_MISUSE(snapshot.set(b, Health{}), "does not cover");
    REQUIRE_OK(timeline.insert(snapshot));
    timeline.advance();
    CHECK(hp(timeline, a, 5) == 50);
    CHECK(hp(timeline, b, 5) == -2);
    CHECK(timeline.checksum(2, snapshot.coverage()) == snapshot.checksum());
}

TEST_CASE("a frame takes 1024 snapshots of different coverage and no more") {
    tw::Timeline timeline(make_game());
    const auto part = [&](int id) {
        return timeline.blank_snapshot(1, tw::Coverage::only({tw::Entity::from_id(id)}));
    };
    for (int id = 100; id < 1124; ++id) REQUIRE_OK(timeline.insert(part(id)));
    const tw::Snapshot one_more = part(99);
    tw::Status status{};
    CHECK(support::allocations_in([&] { status = timeline.insert(one_more); }) == 0);
    CHECK(status == tw::Status::full);
    CHECK(timeline.insert(part(100)) == tw::Status::ok);
}

TEST_CASE("a replay stops once it has converged and gives the same states") {
    tw::Timeline quick(settling_game());
    tw::Timeline thorough(settling_game(), {.stop_early = false});
    for (tw::Timeline* timeline : {&quick, &thorough}) {
        run_to(*timeline, 28);
        REQUIRE_OK(timeline->insert_at(4, b, Health{3}));
        timeline->advance();
    }
    CHECK(quick.stats().resimulated_frames == 3);
    CHECK(quick.stats().spared_frames == 21);
    CHECK(thorough.stats().resimulated_frames == 24);
    for (tw::Frame frame = 0; frame <= 29; ++frame) CHECK(quick.checksum(frame) == thorough.checksum(frame));
}

TEST_CASE("stopping early changes no state of a large world that is written both whole and by rows") {
    constexpr std::uint32_t entities = 1000;
    tw::Game game;
    game.component<Health>("Health");
    game.setup([](tw::World& world) {
        for (std::uint32_t id = 1; id <= entities; ++id) world.spawn_as(tw::Entity::from_id(id), Health{});
    });
    // A wound is forgotten at the next healing, and so is a fact about it.
    game.system("wound and heal", [](tw::World& world, const tw::Step& step) {
        const auto frame = static_cast<std::uint32_t>(step.frame());
        --world.modify<Health>(tw::Entity::from_id(1 + frame * 37 % entities)).hp;
        if (frame % 5 == 0) world.each<Health>([&](Health& health) { health.hp = static_cast<int>(frame); });
    });

    tw::Timeline quick(game);
    tw::Timeline thorough(game, {.stop_early = false});
    for (tw::Timeline* timeline : {&quick, &thorough}) run_to(*timeline, 30);
    for (std::uint32_t round = 1; round <= 60; ++round) {
        const tw::Frame frame = quick.frame() - 1 - round * 7 % 24;
        for (tw::Timeline* timeline : {&quick, &thorough}) {
            REQUIRE_OK(timeline->insert_at(frame, tw::Entity::from_id(round), Health{-100}));
            timeline->advance();
        }
        for (tw::Frame held = quick.frame() - 30; held <= quick.frame(); ++held) {
            REQUIRE(quick.checksum(held).value() == thorough.checksum(held).value());
        }
    }
    CHECK(quick.stats().spared_frames > 300);
}

TEST_CASE("a replay that has converged goes on to a later change") {
    tw::Timeline timeline(settling_game());
    run_to(timeline, 28);
    REQUIRE_OK(timeline.insert_at(4, b, Health{3}));
    REQUIRE_OK(timeline.insert_at(20, a, Health{50}));
    timeline.reconcile();
    CHECK(hp(timeline, a, 28) == 42);
}

} // namespace facts_test
