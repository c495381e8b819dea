#include "rollback/health_game.hpp"
#include "support/allocations.hpp"
#include "support/check.hpp"

#include <array>
#include <cstddef>
#include <set>
#include <stdexcept>
#include <utility>

// A client that reserves its memory gives up each final snapshot that only repeats its history.
namespace final_snapshots_test {

using namespace health_game;

namespace {

constexpr tw::Frame window = 12;

struct Score {
    int goals = 0;
    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(goals)); }
};

struct Wind {
    float speed = 0;
    template <class Archive> void serialize(Archive& archive) {
        archive(tw::quantised(CEREAL_NVP(speed), {.min = 0, .max = 10, .step = 1, .wire_only = true}));
    }
};

struct Fuse {
    bool lit = false;
    tw::Frame ends = 0;
    int sparks = 0; ///< Not listed.
    static inline bool throw_once = false;

    template <class Archive> void serialize(Archive& archive) {
        if (std::exchange(throw_once, false)) throw std::domain_error("a damp fuse");
        archive(CEREAL_NVP(lit), CEREAL_NVP(ends));
    }
};

/// `healing` stands for rules that are reloaded while the game runs.
tw::Game reloadable_game(const int& healing) {
    tw::Game game = make_game();
    game.resource<Score>("Score");
    game.component<Score>("Notes", {.tracking = tw::Tracking::unsent});
    game.setup([](tw::World& world) { world.set(a, Score{4}); });
    game.system("heal", [&healing](tw::World& world, const tw::Step&) {
        ++world.modify_resource<Score>().goals;
        world.each<Health>([&](Health& health) { health.hp += healing; });
    });
    return game;
}

tw::Game game_with_fuse() {
    tw::Game game = make_game();
    game.component<Fuse>("Fuse");
    game.setup([](tw::World& world) { world.set(a, Fuse{.lit = true, .ends = 90, .sparks = 3}); });
    return game;
}

tw::Timeline make_client(const tw::Game& game, bool gives_up = true) {
    return tw::Timeline(game, {.window = window, .role = tw::Role::client, .reserve_memory = gives_up});
}

void bear_out(tw::Timeline& client, tw::Frame frame) {
    REQUIRE_OK(client.insert(*client.snapshot(frame)));
    client.reconcile();
    REQUIRE_OK(client.confirm(frame));
}

/// In how many places of memory a warm client is left to fill two windows of snapshots that are borne out.
/// Each is passed to `retouch` first.
std::ptrdiff_t places_of_snapshots(tw::Timeline client, void (*retouch)(tw::Snapshot&) = nullptr) {
    tw::Snapshot snapshot = client.blank_snapshot();
    std::set<const Health*> places;
    for (tw::Frame frame = 1; frame <= 4 * window; ++frame) {
        client.advance();
        REQUIRE(client.snapshot_into(snapshot, frame)); // NOLINT(bugprone-use-after-move)
        if (retouch != nullptr) retouch(snapshot);
        if (frame > 2 * window) places.insert(snapshot.find<Health>(a));
        REQUIRE_OK(client.insert(std::move(snapshot)));
        REQUIRE_OK(client.confirm(frame));
    }
    return std::ssize(places);
}

/// The checksum of each frame, and all that the facts say of it, to a little beyond the window.
std::vector<std::optional<std::int64_t>> all_that_shows(const tw::Timeline& timeline) {
    std::vector<std::optional<std::int64_t>> shown;
    for (tw::Frame frame = timeline.frame() - 2 * window; frame <= timeline.frame() + 1; ++frame) {
        shown.emplace_back(timeline.checksum(frame));
        const std::optional<Score> score = timeline.server_snapshot<Score>().at(frame);
        shown.push_back(score ? std::optional(score->goals) : std::nullopt);
        for (const tw::Entity entity : {a, b, c}) {
            const std::optional<Health> health = timeline.server_snapshot<Health>().at(frame, entity);
            shown.push_back(health ? std::optional(health->hp) : std::nullopt);
            shown.emplace_back(timeline.server_snapshot<Score>().at(frame, entity).has_value());
        }
    }
    return shown;
}

/// The same dice do the same to any timeline.
void do_something(tw::Timeline& client, tw::Random random) {
    const tw::Frame frame = std::max<tw::Frame>(client.clock().oldest, client.frame() - random.below(4));
    const std::array coverages{tw::Coverage::only({a}), tw::Coverage::everything(), tw::Coverage{}};
    tw::Snapshot snapshot = *client.snapshot(frame, coverages[std::min<std::size_t>(random.below(10), 2)]);
    if (random.chance(0.1)) snapshot.set(a, Health{7});

    if (random.chance(0.01)) client.reset(snapshot);
    if (random.chance(0.7)) std::ignore = client.insert(snapshot);
    if (random.chance(0.05)) std::ignore = client.insert_at(frame, c, Health{5});
    if (random.chance(0.05)) std::ignore = client.despawn_at(frame, c);
    if (random.chance(0.5)) client.reconcile();
    if (random.chance(0.05)) std::ignore = client.request_rollback(frame - random.below(window));
    if (random.chance(0.5)) REQUIRE_OK(client.confirm(frame - random.below(3)));
    if (random.chance(0.8)) client.advance();
}

} // namespace

TEST_CASE("a final snapshot that was borne out can be read for as long as the window holds its frame") {
    const int healing = 0;
    tw::Timeline client = make_client(reloadable_game(healing));
    run_to(client, 5);
    bear_out(client, 3);
    run_to(client, 3 + window);
    CHECK(client.server_snapshot<Health>().at(3, a)->hp == 7);
    CHECK(client.server_snapshot<Score>().at(3)->goals == 3);
    CHECK_FALSE(client.server_snapshot<Score>().at(3, a));
    CHECK_FALSE(client.server_snapshot<Health>().at(4, a));
    CHECK_FALSE(client.server_snapshot<Health>().at(INT64_MAX, a));

    client.advance();
    CHECK_FALSE(client.server_snapshot<Health>().at(3, a));
}

TEST_CASE("a final snapshot that was borne out still rules a replay that would now differ") {
    int healing = 0;
    tw::Timeline client = make_client(reloadable_game(healing));
    run_to(client, 5);
    REQUIRE_OK(client.request_rollback(2));
    client.reconcile(); // The first replay takes some memory.
    bear_out(client, 3);

    healing = 100;
    REQUIRE_OK(client.request_rollback(2));
    CHECK(support::allocations_in([&] { client.reconcile(); }) == 0);
    CHECK(hp(client, a, 3) == 7);
    CHECK(hp(client, a, 5) == 205);
    CHECK(client.server_snapshot<Health>().at(3, a)->hp == 7);
}

TEST_CASE("a final snapshot still says the same of an entity outside rollback after a replay") {
    tw::Timeline server(make_game());
    tw::Timeline client = make_client(make_game());
    client.edit().set(a, tw::OutsideRollback{});
    run_to(server, 4);
    run_to(client, 5);
    REQUIRE_OK(client.insert(*server.snapshot(4)));
    client.reconcile();
    REQUIRE_OK(client.confirm(4));

    REQUIRE_OK(client.request_rollback(3));
    client.reconcile();
    const std::optional<Health> stated = client.server_snapshot<Health>().at(4, a);
    REQUIRE(stated);
    CHECK(stated->hp == 6);
}

TEST_CASE("a final snapshot still says the same after a replay has moved a wire-only field off its grid") {
    float gust = 0;
    tw::Game game;
    game.resource<Wind>("Wind");
    game.system("blow",
                [&gust](tw::World& world, const tw::Step&) { world.modify_resource<Wind>().speed = gust; });
    tw::Timeline client = make_client(game);
    run_to(client, 5);
    REQUIRE_OK(client.insert(*client.snapshot(3)));
    client.reconcile();
    gust = 0.25F;
    REQUIRE_OK(client.request_rollback(1));
    client.reconcile();
    REQUIRE_OK(client.confirm(3));
    CHECK(client.history<Wind>().at(3)->speed == 0.25F);
    CHECK(client.server_snapshot<Wind>().at(3)->speed == 0);
}

TEST_CASE("a client whose window is too long to stock keeps its snapshots") {
    const tw::TimelineOptions options{.window = 4000, .role = tw::Role::client, .reserve_memory = true};
    CHECK(places_of_snapshots(tw::Timeline(make_game(), options)) > window);
}

TEST_CASE("every spare snapshot gets room for the world that a client jumped to") {
    constexpr std::size_t crowd = 40;
    tw::Timeline server(make_game());
    const tw::Snapshot start = *server.snapshot(0);
    for (std::size_t i = 0; i < crowd; ++i) server.edit().spawn(Health{1});
    server.advance();
    tw::Timeline client = make_client(make_game());
    client.reset(*server.snapshot(1));
    client.reset(start);

    tw::Snapshot snapshot = client.blank_snapshot(1);
    REQUIRE_OK(client.insert(std::move(snapshot)));
    // NOLINTNEXTLINE(bugprone-use-after-move): it has been exchanged for a spare.
    const tw::detail::SnapshotData& spare = tw::detail::data_of(snapshot);
    CHECK(spare.columns[spare.schema->alive()].ids.capacity() >= crowd);
}

TEST_CASE("snapshots that are borne out take turns in the same memory") {
    CHECK(places_of_snapshots(make_client(make_game())) <= 3);
    CHECK(places_of_snapshots(make_client(make_game(), false)) > window);
}

TEST_CASE("snapshots that differ from the prediction only in padding take turns in the same memory too") {
    const auto change_padding = [](tw::Snapshot& snapshot) {
        static_assert(offsetof(Fuse, ends) > sizeof(bool));
        auto* const bytes = reinterpret_cast<std::byte*>(const_cast<Fuse*>(snapshot.find<Fuse>(a)));
        bytes[sizeof(bool)] = ~bytes[sizeof(bool)];
    };
    CHECK(places_of_snapshots(make_client(game_with_fuse()), change_padding) <= 3);
}

TEST_CASE("a final snapshot that is given up shows the prediction in a field that is not listed") {
    tw::Timeline client = make_client(game_with_fuse());
    run_to(client, 5);
    tw::Snapshot snapshot = *client.snapshot(3);
    snapshot.set(a, Fuse{.lit = true, .ends = 90});
    REQUIRE_OK(client.insert(snapshot));
    client.reconcile();
    REQUIRE_OK(client.confirm(3));
    CHECK(client.server_snapshot<Fuse>().at(3, a)->ends == 90);
    CHECK(client.server_snapshot<Fuse>().at(3, a)->sparks == 3);
}

TEST_CASE("an exception from serialize while a snapshot is compared reaches the caller") {
    tw::Timeline client = make_client(game_with_fuse());
    run_to(client, 5);
    tw::Snapshot snapshot = *client.snapshot(3);
    snapshot.set(a, Fuse{.lit = true, .ends = 40});
    REQUIRE_OK(client.insert(snapshot));
    Fuse::throw_once = true;
    CHECK_THROWS_AS(client.reconcile(), std::domain_error);
    client.reconcile();
    CHECK(client.world().get<Fuse>(a).ends == 40);
}

TEST_CASE("a final snapshot keeps a wire-only value that the prediction matched only on the grid") {
    tw::Game game;
    game.resource<Wind>("Wind");
    game.setup([](tw::World& world) { world.modify_resource<Wind>().speed = 0.25F; });
    tw::Timeline client = make_client(game);
    run_to(client, 5);
    tw::Snapshot snapshot = *client.snapshot(3);
    snapshot.set_resource(Wind{0});
    REQUIRE_OK(client.insert(snapshot));
    client.reconcile();
    REQUIRE_OK(client.confirm(3));
    CHECK(client.stats().rollbacks == 0);
    CHECK(client.server_snapshot<Wind>().at(3)->speed == 0);
}

TEST_CASE("a client that gives up snapshots shows the same as one that keeps them") {
    for (std::uint64_t seed = 1; seed <= 20; ++seed) {
        CAPTURE(seed);
        tw::Random random(seed);
        int healing = 0;
        const tw::Game game = reloadable_game(healing);
        tw::Timeline keeper = make_client(game, false);
        tw::Timeline giver = make_client(game);
        for (int turn = 0; turn < 200; ++turn) {
            if (random.chance(0.1)) ++healing;
            const tw::Random dice(seed * 1000 + static_cast<std::uint64_t>(turn));
            do_something(keeper, dice);
            do_something(giver, dice);
            REQUIRE(all_that_shows(giver) == all_that_shows(keeper));
        }
    }
}

} // namespace final_snapshots_test
