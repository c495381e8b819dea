#include "rollback/health_game.hpp"
#include "support/check.hpp"

#include <vector>

namespace worked_cases_test {

using namespace health_game;

TEST_CASE("a late fact rolls back once and a matching one not at all") {
    tw::Timeline timeline(make_game(), {.window = 10});
    run_to(timeline, 4);
    REQUIRE_OK(timeline.insert_at(2, b, Health{100}));
    run_to(timeline, 7);
    CHECK(hp(timeline, b, 5) == 97);
    CHECK(timeline.stats().rollbacks == 1);

    REQUIRE_OK(timeline.insert_at(5, b, Health{97}));
    run_to(timeline, 8);
    CHECK(hp(timeline, b, 8) == 94);
    CHECK(timeline.stats().rollbacks == 1);
}

TEST_CASE("each frame runs fresh exactly once") {
    std::vector<tw::Frame> fresh;
    std::vector<tw::Frame> replayed;
    tw::Game game = make_game();
    game.system("count", [&](tw::World&, const tw::Step& step) {
        (step.replaying() ? replayed : fresh).push_back(step.frame());
    });
    tw::Timeline timeline(game, {.window = 10});
    run_to(timeline, 4);
    REQUIRE_OK(timeline.insert_at(2, b, Health{100}));
    run_to(timeline, 7);
    REQUIRE_OK(timeline.insert_at(5, b, Health{97}));
    run_to(timeline, 8);

    CHECK(fresh == std::vector<tw::Frame>{1, 2, 3, 4, 5, 6, 7, 8});
    CHECK(replayed == std::vector<tw::Frame>{3, 4});
    CHECK(timeline.stats().resimulated_frames == 2);
}

TEST_CASE("a component added in the past takes effect from then on") {
    tw::Timeline timeline(make_game(), {.window = 10});
    run_to(timeline, 4);
    REQUIRE_OK(timeline.insert_at(3, a, Shield{}));
    run_to(timeline, 6);
    CHECK(hp(timeline, a, 5) == 7);

    timeline.edit().remove<Shield>(a);
    run_to(timeline, 9);
    CHECK(hp(timeline, a, 7) == 6);
    CHECK(hp(timeline, a, 8) == 5);
    CHECK(hp(timeline, a, 9) == 4);

    REQUIRE_OK(timeline.insert_at(8, a, Shield{}));
    run_to(timeline, 10);
    CHECK(hp(timeline, a, 10) == 5);
    CHECK(timeline.stats().rollbacks == 2);
}

TEST_CASE("a component removed in the past is gone from then on") {
    tw::Timeline timeline(make_game(), {.window = 10});
    run_to(timeline, 1);
    timeline.edit().set(a, Shield{});
    run_to(timeline, 4);
    REQUIRE_OK(timeline.remove_at<Shield>(2, a));
    run_to(timeline, 5);
    CHECK(hp(timeline, a, 2) == 9);
    CHECK(hp(timeline, a, 3) == 8);
    CHECK(hp(timeline, a, 4) == 7);
    CHECK(hp(timeline, a, 5) == 6);
}

TEST_CASE("a despawned entity leaves a marker that is freed in the end") {
    tw::Timeline timeline(make_game(), {.window = 10});
    run_to(timeline, 3);
    REQUIRE_OK(timeline.despawn_at(4, a));
    run_to(timeline, 4);
    CHECK(hp(timeline, a, 3) == 7);
    CHECK(hp(timeline, a, 4) == std::nullopt);
    CHECK_FALSE(timeline.world().alive(a));
    CHECK(timeline.world().find<Health>(a) == nullptr);
    CHECK(timeline.world().column<Health>().size() == 1);
    timeline.world().each<Health>([](tw::Entity entity, const Health&) { CHECK(entity == b); });

    // At 23 a fact for frame 13 could still revive it.
    run_to(timeline, 23);
    const auto marker = timeline.despawn_marker(a);
    REQUIRE(marker);
    CHECK(marker->frame() == 4);
    CHECK(marker->find<Health>()->hp == 6);
    run_to(timeline, 24);
    CHECK_FALSE(timeline.despawn_marker(a));
}

TEST_CASE("a replay from before a death revives the entity until it dies again") {
    tw::Timeline timeline(make_game(), {.window = 10});
    run_to(timeline, 3);
    REQUIRE_OK(timeline.despawn_at(4, a));
    run_to(timeline, 5);
    REQUIRE_OK(timeline.insert_at(2, a, Health{100}));
    run_to(timeline, 6);
    CHECK(hp(timeline, a, 2) == 100);
    CHECK(hp(timeline, a, 3) == 99);
    CHECK(hp(timeline, a, 4) == std::nullopt);
    CHECK_FALSE(timeline.world().alive(a));
}

TEST_CASE("a rollback reports one correction for one advance") {
    tw::Timeline timeline(make_game(), {.window = 10});
    run_to(timeline, 4);
    REQUIRE_OK(timeline.insert_at(2, a, Health{100}));
    timeline.advance();
    REQUIRE(timeline.corrections<Health>().size() == 1);
    const tw::TimewarpCorrection<Health>& correction = timeline.corrections<Health>().front();
    CHECK(correction.entity == a);
    CHECK(correction.frame == 4);
    CHECK(correction.before.hp == 6);
    CHECK(correction.after.hp == 98);

    timeline.advance();
    CHECK(timeline.corrections<Health>().empty());
}

TEST_CASE("entities are born in the past") {
    tw::Timeline timeline(make_game(), {.window = 10});
    run_to(timeline, 4);
    REQUIRE_OK(timeline.insert_at(2, c, Health{100}));
    REQUIRE_OK(timeline.insert_at(2, d, Health{1000}));
    run_to(timeline, 5);
    REQUIRE_OK(timeline.insert_at(3, e, Health{1000}));
    run_to(timeline, 6);
    CHECK(hp(timeline, c, 5) == 97);
    CHECK(hp(timeline, d, 5) == 997);
    CHECK(hp(timeline, e, 6) == 997);
    for (const tw::Entity unborn : {c, d, e}) CHECK(hp(timeline, unborn, 1) == std::nullopt);
}

TEST_CASE("facts for two frames take one rollback") {
    tw::Timeline timeline(make_game(), {.window = 10});
    run_to(timeline, 4);
    REQUIRE_OK(timeline.insert_at(2, c, Health{100}));
    REQUIRE_OK(timeline.insert_at(3, a, Health{1000}));
    run_to(timeline, 5);
    CHECK(hp(timeline, c, 5) == 97);
    CHECK(hp(timeline, a, 5) == 998);
    CHECK(timeline.stats().rollbacks == 1);
}

TEST_CASE("edits are replayed") {
    tw::Timeline timeline(make_game(), {.window = 10});
    run_to(timeline, 4);
    const tw::Entity spawned = timeline.edit().spawn(Health{3000});
    run_to(timeline, 5);
    REQUIRE_OK(timeline.insert_at(3, a, Health{9999}));
    run_to(timeline, 6);
    CHECK(hp(timeline, spawned, 6) == 2998);
    CHECK(hp(timeline, a, 6) == 9996);
}

TEST_CASE("a fact for the future waits for its frame") {
    tw::Timeline timeline(make_game(), {.window = 10});
    run_to(timeline, 4);
    REQUIRE_OK(timeline.insert_at(6, a, Health{100}));
    run_to(timeline, 7);
    CHECK(hp(timeline, a, 5) == 5);
    CHECK(hp(timeline, a, 6) == 100);
    CHECK(hp(timeline, a, 7) == 99);
    CHECK(timeline.stats().rollbacks == 0);
}

TEST_CASE("a fact for the present corrects without a replay") {
    tw::Timeline timeline(make_game(), {.window = 10});
    run_to(timeline, 4);
    REQUIRE_OK(timeline.insert_at(4, a, Health{100}));
    timeline.advance();
    CHECK(hp(timeline, a, 5) == 99);
    REQUIRE(timeline.corrections<Health>().size() == 1);
    CHECK(timeline.corrections<Health>()[0].before.hp == 6);
    CHECK(timeline.corrections<Health>()[0].after.hp == 100);
    CHECK(timeline.stats().rollbacks == 0);
    CHECK(timeline.stats().resimulated_frames == 0);
}

TEST_CASE("a late fact revives an entity whose death was mispredicted") {
    tw::Timeline timeline(with_death(make_game()), {.window = 10});
    run_to(timeline, 5);
    REQUIRE_FALSE(timeline.world().alive(b));
    REQUIRE_OK(timeline.insert_at(2, b, Health{100}));
    run_to(timeline, 6);
    CHECK(hp(timeline, b, 6) == 96);
    CHECK_FALSE(timeline.despawn_marker(b));
}

TEST_CASE("old facts still hold in a deeper replay") {
    tw::Timeline timeline(make_game(), {.window = 10});
    run_to(timeline, 5);
    REQUIRE_OK(timeline.insert_at(4, b, Health{200}));
    run_to(timeline, 6);
    REQUIRE_OK(timeline.insert_at(2, a, Health{100}));
    run_to(timeline, 7);
    CHECK(hp(timeline, a, 7) == 95);
    CHECK(hp(timeline, b, 7) == 197);
}

TEST_CASE("the oldest frame of the window takes a fact and the one before does not") {
    tw::Timeline timeline(make_game(), {.window = 10});
    run_to(timeline, 20);
    CHECK(timeline.insert_at(9, a, Health{100}) == tw::Status::too_old);
    timeline.reconcile();
    CHECK(hp(timeline, a, 20) == -10);

    REQUIRE_OK(timeline.insert_at(10, a, Health{100}));
    run_to(timeline, 21);
    CHECK(hp(timeline, a, 21) == 89);
}

TEST_CASE("a fact goes beneath a pending edit") {
    tw::Timeline timeline(make_game(), {.window = 10});
    run_to(timeline, 4);
    timeline.edit().set(a, Health{50});
    CHECK(timeline.world().get<Health>(a).hp == 50);
    CHECK(hp(timeline, a, 4) == 6);
    REQUIRE_OK(timeline.insert_at(4, a, Health{100}));
    run_to(timeline, 5);
    CHECK(hp(timeline, a, 4) == 100);
    CHECK(hp(timeline, a, 5) == 49);
}

} // namespace worked_cases_test
