#include "support/check.hpp"

#include <timewarp/timewarp.hpp>

#include <cmath>
#include <vector>

namespace desync_test {

namespace tw = timewarp;

namespace {

struct Place {
    float x = 0;
    float y = 0;
    template <class A> void serialize(A& a) { a(CEREAL_NVP(x), CEREAL_NVP(y)); }
};

struct Bag {
    std::vector<std::int32_t> items;
    std::string label;
    template <class A> void serialize(A& a) { a(CEREAL_NVP(items), CEREAL_NVP(label)); }
};

struct Glow {
    float level = 0;
    template <class A> void serialize(A& a) {
        a(tw::quantised(CEREAL_NVP(level), {.min = 0, .max = 8, .step = 1, .wire_only = true}));
    }
};

struct Score {
    std::int16_t goals = 0;
    template <class A> void serialize(A& a) { a(CEREAL_NVP(goals)); }
};

struct Shield {};

constexpr tw::Entity first = tw::Entity::from_id(1);
constexpr tw::Entity second = tw::Entity::from_id(2);
constexpr tw::Entity third = tw::Entity::from_id(70'000);

/// A fixed world of three entities.
tw::Game make_game(tw::ComponentOptions<Place> place = {}) {
    tw::Game game;
    game.component<Place>("Place", std::move(place));
    game.component<Bag>("Bag");
    game.component<Glow>("Glow");
    game.component<Shield>("Shield");
    game.resource<Score>("Score");
    game.setup([](tw::World& world) {
        world.spawn_as(first, Place{1.5F, -2.25F}, Shield{});
        world.spawn_as(second, Place{0.1F, 1e10F}, Bag{{7, -9}, "tools"});
        world.spawn_as(third, Glow{3.25F});
        world.modify_resource<Score>().goals = -3;
    });
    return game;
}

/// The report of the fixed world against a copy that `change` has been at.
template <class Change> tw::Desync desync_after(const Change& change, const tw::Game& game = make_game()) {
    const tw::Timeline ours(game);
    tw::Game changed = game;
    changed.setup(change);
    const tw::Timeline theirs(changed);
    const tw::Coverage all = tw::Coverage::everything();
    return make_desync(tw::Desync::Against::peer, 9, ours.snapshot(0, all).value(),
                       theirs.snapshot(0, all).value());
}

constexpr std::uint64_t fixed_checksum = 0x8f662e98f4e56fbe;

using Differences = std::vector<tw::StateDifference>;

} // namespace

TEST_CASE("a fixed world has the same checksum on every platform") {
    const tw::Timeline timeline(make_game(), {.seed = 5});
    CHECK(timeline.checksum(0, tw::Coverage::everything()).value() == fixed_checksum);

    tw::Game reordered = make_game();
    reordered.setup([](tw::World& world) { world.modify<Bag>(second).items = {-9, 7}; });
    CHECK(tw::Timeline(reordered, {.seed = 5}).checksum(0, tw::Coverage::everything()).value() !=
          fixed_checksum);
}

TEST_CASE("a desync names the entity and component and field with both values") {
    const tw::Desync desync = desync_after([](tw::World& world) {
        world.modify_resource<Score>().goals = 4;
        world.modify<Bag>(second).items[1] = 8;
        world.modify<Place>(first).y = 3;
    });
    CHECK(desync.differences == Differences{{first, "Place", "y", "-2.25", "3"},
                                            {second, "Bag", "items[1]", "-9", "8"},
                                            {{}, "Score", "goals", "-3", "4"}});
    CHECK(desync.frame == 9);
    CHECK(desync.compared_frame == 0);
    REQUIRE(desync.mismatches.size() == 1);
    CHECK(desync.mismatches[0].ours == tw::Timeline(make_game()).checksum(0, tw::Coverage::everything()));
    CHECK(desync.mismatches[0].ours != desync.mismatches[0].theirs);
}

TEST_CASE("an entity in one state only is one difference and so is a component") {
    const tw::Desync desync = desync_after([](tw::World& world) {
        world.despawn(second);
        world.remove<Shield>(first);
        world.set(third, Place{1, 2});
    });
    CHECK(desync.differences == Differences{{first, "Shield", "", "{}", "absent"},
                                            {second, "", "", "alive", "absent"},
                                            {third, "Place", "", "absent", "{x: 1, y: 2}"}});
}

TEST_CASE("a difference that the wire would round away is still named") {
    const tw::Desync desync =
        desync_after([](tw::World& world) { world.modify<Glow>(third).level = 3.125F; });
    CHECK(desync.differences == Differences{{third, "Glow", "level", "3.25", "3.125"}});
}

TEST_CASE("what checksums pass over is not listed") {
    const auto lift = [](tw::World& world) { world.modify<Place>(first).y = 3; };
    const auto shift = [](tw::World& world) { world.modify<Place>(first).x = 3; };
    const tw::Game by_x =
        make_game({.hash = [](const Place& place) { return static_cast<std::uint64_t>(place.x); }});
    CHECK(desync_after(lift, make_game({.checksummed = false})).differences.empty());
    CHECK(desync_after(lift, by_x).differences.empty());
    CHECK(desync_after(shift, by_x).differences.size() == 1);
}

TEST_CASE("two states are compared as far as both cover them") {
    const tw::Timeline timeline(make_game());
    tw::Snapshot part = timeline.snapshot(0, tw::Coverage::only({first})).value();
    part.set(first, Place{1.5F, 0});

    tw::Desync desync;
    desync.compare(timeline.snapshot(0, tw::Coverage::everything()).value(), part);
    CHECK(desync.differences == Differences{{first, "Place", "y", "-2.25", "0"}});
    CHECK_MISUSE(desync.compare(part, tw::Timeline(tw::Game()).blank_snapshot()), "other components");
}

TEST_CASE("a report stays small however much differs") {
    tw::Desync desync = desync_after([](tw::World& world) {
        world.modify<Bag>(second).label.assign(100'000, 'x');
        for (int i = 0; i < 99; ++i) world.spawn_as(tw::Entity::from_id(100 + i));
    });
    for (tw::Frame frame = 1; frame < 1000; ++frame) tw::detail::add_mismatch(desync, {frame, 1, 2});
    CHECK(desync.differences.size() == tw::max_desync_entries);
    CHECK(desync.unlisted_differences == 100 - tw::max_desync_entries);
    CHECK(desync.mismatches.size() == tw::max_desync_entries);
    CHECK(to_string(desync).size() < 2000);
    CHECK(to_string(desync).find("and 84 more") != std::string::npos);
}

TEST_CASE("one comparison tells rounding and order from other faults") {
    const auto cause_of = [](auto change) { return desync_after(change).cause; };
    CHECK(cause_of([](tw::World& w) { w.modify<Place>(second).x = std::nextafter(0.1F, 1.0F); }) ==
          tw::LikelyCause::float_rounding);
    CHECK(cause_of([](tw::World& w) { w.modify<Bag>(second).items = {-9, 7}; }) ==
          tw::LikelyCause::iteration_order);
    CHECK(cause_of([](tw::World& w) { w.modify<Place>(second).x = 0.2F; }) == tw::LikelyCause::unknown);
}

TEST_CASE("a desync reads as a few lines in which names stay on their line") {
    tw::Desync desync{
        .against = tw::Desync::Against::peer, .player = 2, .frame = 130, .mismatches = {{120, 0xab, 0xcd}}};
    CHECK(to_string(desync).find("not to hand") != std::string::npos);

    desync.compared_frame = 120;
    desync.differences = {{first, "Pla\nce", "x", "1", "2"}};
    desync.system = "move\x1b[2J";
    desync.cause = tw::LikelyCause::clock;
    CHECK(to_string(desync) == "Desync with player 2 in frame 120, found at frame 130.\n"
                               "Differences in frame 120:\n"
                               "  Pla?ce.x of entity 1: 1 (here), 2 (player 2)\n"
                               "The runs first differ after the system \"move?[2J\".\n"
                               "Likely cause: the wall clock. Count time by step.frame() and step.dt().\n"
                               "Checksums (here, player 2):\n"
                               "  frame 120: 00000000000000ab, 00000000000000cd");
}

} // namespace desync_test
