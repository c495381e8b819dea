#include "support/check.hpp"

#include <timewarp/game/game.hpp>
#include <timewarp/rollback/timeline.hpp>

#include <cereal/types/string.hpp>

#include <algorithm>
#include <map>
#include <set>
#include <string>

namespace many_rows_test {

namespace tw = timewarp;

namespace {

struct Mark {
    std::uint64_t id = 0;
    template <class Archive> void serialize(Archive& archive) { archive(id); }
};

struct Label {
    std::string text;
    template <class Archive> void serialize(Archive& archive) { archive(text); }
};

constexpr tw::Entity parent = tw::Entity::from_id(1);

void spawn_marked(tw::World& world) {
    const tw::Entity entity = world.spawn_by(parent);
    world.set(entity, Mark{entity.id()});
}

/// Whether the rows ascend, each holds its own entity's mark, and each is found where it is.
bool in_order(const tw::World& world) {
    const std::span<const tw::Entity> entities = world.entities<Mark>();
    const std::span<const Mark> marks = world.column<Mark>();
    for (std::size_t row = 0; row < entities.size(); ++row) {
        const tw::Entity next_id = tw::Entity::from_bits(entities[row].id() + 1);
        const bool next_is_next = row + 1 < entities.size() && entities[row + 1] == next_id;
        if (row > 0 && entities[row - 1] >= entities[row]) return false;
        if (marks[row].id != entities[row].id() || world.find<Mark>(entities[row]) != &marks[row])
            return false;
        if (world.has<Mark>(next_id) != next_is_next) return false;
    }
    return entities.size() == marks.size();
}

/// Whether just the `expected` entities have a mark and a label, and each its own.
bool marked(const tw::World& world, const std::set<tw::Entity>& expected) {
    const auto labelled = [&](tw::Entity entity) {
        const Label* label = world.find<Label>(entity);
        return expected.contains(entity) ? label != nullptr && label->text == to_string(entity)
                                         : label == nullptr;
    };
    return in_order(world) && std::ranges::equal(world.entities<Mark>(), expected) &&
           std::ranges::equal(world.entities<Label>(), expected) &&
           std::ranges::all_of(world.entities(), labelled);
}

} // namespace

TEST_CASE("thousands of rows keep their values as others come and go and are rolled back") {
    // Ids that lie close together among those that spawn_by() spreads out mislead a search by interpolation.
    for (const std::uint64_t crowded : {0, 1500}) {
        tw::Game game;
        game.component<Mark>("Mark");
        game.setup([=](tw::World& world) {
            world.spawn_as(parent, Mark{parent.id()});
            const std::uint64_t first = world.spawn_by(parent).id() + 1;
            for (std::uint64_t id = first; id < first + crowded; ++id)
                world.spawn_as(tw::Entity::from_bits(id), Mark{id});
            // With this window, enough for most processors to save it past the caches after a busy frame.
            for (int i = 0; i < 4500; ++i) spawn_marked(world);
        });
        std::map<tw::Frame, std::ptrdiff_t> growth;
        game.system("churn", [&](tw::World& world, const tw::Step& step) {
            // A column that is already saved whole leaves no journal behind in its merge.
            if (step.frame() % 3 != 0) std::ignore = world.column<Mark>();
            const std::span<const tw::Entity> entities = world.entities<Mark>();
            std::ptrdiff_t& grown = growth[step.frame()] = 0;
            for (auto left = world.random().below(80); left > 0; --left) {
                const tw::Entity victim = entities[1 + world.random().below(entities.size() - 1)];
                grown -= world.alive(victim) ? 1 : 0;
                world.despawn(victim);
            }
            for (auto left = world.random().below(80); left > 0; --left, ++grown) spawn_marked(world);
        });
        tw::Timeline timeline(game, {.window = 64, .seed = 7, .stop_early = false});
        std::ptrdiff_t expected = std::ssize(timeline.world().column<Mark>());
        for (tw::Frame frame = 1; frame <= 30; ++frame) {
            const std::optional<std::uint64_t> before = timeline.checksum(frame - 1);
            if (frame > 5) REQUIRE_OK(timeline.request_rollback(frame - 5));
            timeline.advance();
            expected += growth[frame];
            REQUIRE(timeline.checksum(frame - 1) == before);
            REQUIRE(std::ssize(timeline.world().column<Mark>()) == expected);
            REQUIRE(in_order(timeline.world()));
        }
    }
}

TEST_CASE("a past state of a sparse world is the same whatever was looked at or rolled back before") {
    constexpr std::uint32_t count = 600;
    constexpr tw::Frame window = 12;
    tw::Game game;
    game.component<Mark>("Mark");
    game.setup([](tw::World& world) {
        for (std::uint32_t id = 0; id < count; ++id) world.spawn_as(tw::Entity::from_id(id), Mark{id});
    });
    game.system("mark", [](tw::World& world, const tw::Step& step) {
        // Now and then the column is saved whole, or left alone for longer than the window.
        if (step.frame() % 100 >= 80) return;
        if (step.frame() % 37 == 0) std::ignore = world.column<Mark>();
        for (auto left = world.random().below(20); left > 0; --left) {
            ++world.modify<Mark>(tw::Entity::from_id(world.random().below(count))).id;
        }
    });
    tw::Timeline timeline(game, {.window = window});
    tw::Random random(3);
    const auto some_frame = [&] { return timeline.frame() - random.below(window); };
    const auto someone = [&] { return tw::Entity::from_id(random.below(count)); };
    while (timeline.frame() < window) timeline.advance();
    while (timeline.frame() < 400) {
        if (random.chance(0.2)) {
            const tw::Frame frame = some_frame();
            REQUIRE_OK(timeline.insert_at(frame, someone(), Mark{}));
        }
        timeline.advance();
        if (random.chance(0.2)) timeline.edit().set(someone(), Mark{7});
        for (auto looks = random.below(3); looks > 0; --looks) {
            // A snapshot takes a view of the whole column, where history() looks one value up.
            const tw::Snapshot snapshot = *timeline.snapshot(some_frame());
            REQUIRE(std::ranges::all_of(snapshot.entities(), [&](tw::Entity entity) {
                return snapshot.find<Mark>(entity)->id ==
                       timeline.history<Mark>().at(snapshot.frame(), entity)->id;
            }));
        }
    }
}

TEST_CASE("a column that outgrows the caches is saved to its last byte") {
    constexpr std::uint32_t count = 131'075; // It ends part of the way through a cache line.
    tw::Game game;
    game.component<Mark>("Mark");
    game.setup([](tw::World& world) {
        for (std::uint32_t id = 0; id < count; ++id) world.spawn_as(tw::Entity::from_id(id), Mark{id});
    });
    game.system("count", [](tw::World& world, const tw::Step&) {
        for (Mark& mark : world.column<Mark>()) mark.id += 0x0101'0101'0101'0101;
    });
    tw::Timeline timeline(game, {.window = 2, .stop_early = false});
    for (tw::Frame frame = 0; frame < 5; ++frame) {
        const std::optional<std::uint64_t> live = timeline.checksum(frame);
        if (frame >= 2) REQUIRE_OK(timeline.request_rollback(frame - 2));
        timeline.advance();
        CHECK(timeline.checksum(frame) == live);
    }
}

TEST_CASE("a replay writes single rows of a large column that has lost many which the old run wrote") {
    constexpr std::uint32_t count = 60'000;
    constexpr std::uint32_t kept = 40'000;
    constexpr std::uint32_t stride = 12;
    tw::Game game;
    game.component<Mark>("Mark");
    game.setup([](tw::World& world) {
        for (std::uint32_t id = 0; id < count; ++id) world.spawn_as(tw::Entity::from_id(id), Mark{});
    });
    game.system("count", [](tw::World& world, const tw::Step&) {
        const std::span<const tw::Entity> entities = world.entities<Mark>();
        for (std::size_t end = entities.size(); end > stride; end -= stride)
            ++world.modify<Mark>(entities[end - 1]).id;
        if (world.get<Mark>(parent).id == 0) return;
        for (const tw::Entity entity : entities.subspan(kept)) world.despawn(entity);
    });
    tw::Timeline timeline(game, {.window = 4});
    for (int i = 0; i < 4; ++i) timeline.advance();
    REQUIRE_OK(timeline.insert_at(1, parent, Mark{1}));
    timeline.reconcile();

    const std::span<const Mark> marks = timeline.world().column<Mark>();
    REQUIRE(marks.size() == kept);
    CHECK(marks[stride * 2 - 1].id ==
          2); // Frames 1 and 2 counted from the old end, and the others from the new.
    CHECK(marks[kept - 1].id == 2);
    CHECK(marks[kept - 2].id == 0);
}

TEST_CASE(
    "columns that all but the first and last few entities have follow changes inside and outside them") {
    constexpr std::uint64_t last_id = UINT64_MAX / 2 + 100;
    std::map<tw::Frame, std::set<tw::Entity>> expected;
    const auto furnish = [&](tw::World& world, tw::Frame frame, tw::Entity entity) {
        world.set(entity, Mark{entity.id()});
        world.set(entity, Label{to_string(entity)});
        expected[frame].insert(entity);
    };
    tw::Game game;
    game.component<Mark>("Mark");
    game.component<Label>("Label");
    game.setup([&](tw::World& world) {
        world.spawn_as(parent);
        world.spawn_as(tw::Entity::from_bits(last_id));
        for (int i = 0; i < 1500; ++i) furnish(world, 0, world.spawn_by(parent));
    });
    game.system("churn", [&](tw::World& world, const tw::Step& step) {
        const tw::Frame frame = step.frame();
        const auto number = static_cast<std::uint64_t>(frame);
        expected[frame] = expected[frame - 1];
        if (frame % 3 != 0) std::ignore = world.column<Mark>();
        const std::span<const tw::Entity> entities = world.entities<Mark>();
        const auto despawn = [&](tw::Entity entity) {
            world.despawn(entity);
            expected[frame].erase(entity);
        };
        for (int i = 0; i < 40; ++i) {
            despawn(entities[world.random().below(entities.size())]);
            furnish(world, frame, world.spawn_by(parent));
        }
        switch (frame % 16) {
        case 2: return despawn(entities.front());
        case 4: return despawn(entities.back());
        case 6: return furnish(world, frame, world.spawn_as(tw::Entity::from_id(1000 - number)));
        case 7: return furnish(world, frame, world.spawn_as(tw::Entity::from_bits(last_id - 90 + number)));
        case 9: return void(world.spawn_as(tw::Entity::from_id(number)));
        case 10: return void(world.spawn_as(tw::Entity::from_bits(last_id + number)));
        // Beyond one that has no mark, which parts the ids until the next frame.
        case 12: return furnish(world, frame, world.spawn_as(tw::Entity::from_id(0)));
        case 13: return despawn(tw::Entity::from_id(0));
        default: return;
        }
    });
    tw::Timeline timeline(game, {.seed = 7, .stop_early = false});
    for (tw::Frame frame = 1; frame <= 40; ++frame) {
        const std::optional<std::uint64_t> before = timeline.checksum(frame - 1);
        if (frame > 5) REQUIRE_OK(timeline.request_rollback(frame - 5));
        timeline.advance();
        REQUIRE(timeline.checksum(frame - 1) == before);
        REQUIRE(marked(timeline.world(), expected[frame]));
    }
}

} // namespace many_rows_test
