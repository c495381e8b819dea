#include "support/check.hpp"

#include <timewarp/timewarp.hpp>

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

namespace world_test {

namespace tw = timewarp;

namespace {

struct Number {
    int value = 0;
    template <class Archive> void serialize(Archive& archive) { archive(value); }
};

struct Label {
    std::string text;
    template <class Archive> void serialize(Archive& archive) { archive(text); }
};

struct Tag {};

tw::Entity id(int number) {
    return tw::Entity::from_id(static_cast<std::uint64_t>(number));
}

/// Entities 1 to 4 have their number, and the even ones a tag.
tw::Game base_game() {
    tw::Game game;
    game.component<Number>("Number");
    game.component<Label>("Label");
    game.component<Tag>("Tag");
    game.setup([](tw::World& world) {
        for (const int number : {3, 1, 4, 2}) world.spawn_as(id(number), Number{number});
        for (const int number : {4, 2}) world.set(id(number), Tag{});
    });
    return game;
}

/// Runs one frame with `system`.
tw::Timeline run(const std::function<void(tw::World&)>& system, tw::Game game = base_game()) {
    game.system("test", [=](tw::World& world, const tw::Step&) { system(world); });
    tw::Timeline timeline(game);
    timeline.advance();
    return timeline;
}

template <class... Filter> std::vector<int> numbers(const tw::World& world, Filter... filter) {
    std::vector<int> found;
    world.each<Number>(filter..., [&](const Number& number) { found.push_back(number.value); });
    return found;
}

} // namespace

TEST_CASE("queries go in ascending id and can join and exclude and pair") {
    const tw::Timeline timeline = run([](tw::World& world) {
        world.each<Number, const Tag>([](Number& number, const Tag&) { number.value *= 10; });
    });
    CHECK(numbers(timeline.world()) == std::vector{1, 20, 3, 40});
    CHECK(numbers(timeline.world(), tw::without<Tag>) == std::vector{1, 3});

    std::vector<int> sums;
    timeline.world().each_pair<Number>(
        [&](tw::Entity, const Number& a, tw::Entity, const Number& b) { sums.push_back(a.value + b.value); });
    CHECK(sums == std::vector{21, 4, 41, 23, 60, 43});
}

TEST_CASE("a callback may copy a tag or what it only reads and may be generic") {
    const tw::Timeline timeline = run([](tw::World& world) {
        world.each<Number, Tag>([](Number& number, Tag) { number.value *= 10; });
        world.each<Number>([](auto& number) { ++number.value; });
        world.each<const Number>(
            [&](tw::Entity entity, Number copy) { world.set(entity, Number{-copy.value}); });
    });
    CHECK(numbers(timeline.world()) == std::vector{-2, -21, -4, -41});

    int sum = 0;
    timeline.world().each<Number>([&](Number copy) { sum += copy.value; });
    CHECK(sum == -68);
}

TEST_CASE("a copy of a writable component is seen in any callback that has one signature") {
    using tw::detail::loses_writes;
    const auto changeable = [](tw::Entity, Number) mutable noexcept {};
    CHECK(loses_writes<decltype(changeable), tw::Entity, Number&>());
    CHECK(loses_writes<void(Number), Number&>());
    CHECK(loses_writes<void (*)(Label&, Number) noexcept, Label&, Number&>());
    CHECK(loses_writes<const std::function<void(Number)>&, Number&>());
    CHECK_FALSE(loses_writes<void(const Number&), Number&>());
    CHECK_FALSE(loses_writes<void(tw::Entity, tw::Entity&), tw::Entity, tw::Entity&>());
}

TEST_CASE("a count is of the entities that have all the types") {
    const tw::Timeline timeline(base_game());
    CHECK(timeline.world().count<Number>() == 4);
    CHECK(timeline.world().count<Number, Tag>() == 2);
    CHECK(timeline.world().count<Label>() == 0);
    CHECK_MISUSE(timeline.world().resource<Number>(), "\"Number\" is a component, not a resource");
}

TEST_CASE("a new row is found at once and iterated from the next system on") {
    const tw::Timeline timeline = run([](tw::World& world) {
        const std::span<Number> column = world.column<Number>();
        Number& fresh = world.modify<Number>(world.spawn_as(id(0), Number{0}));
        for (int i = 0; i < 200; ++i) world.spawn(Number{9});
        fresh.value = -1;
        column[0].value = 11;
        CHECK(world.get<Number>(id(0)).value == -1);
        CHECK(numbers(world) == std::vector{11, 2, 3, 4});
    });
    const std::vector<int> all = numbers(timeline.world());
    CHECK(all.size() == 205);
    CHECK(std::vector(all.begin(), all.begin() + 3) == std::vector{-1, 11, 2});
}

TEST_CASE("a despawn hides the entity at once even from the loop that made it") {
    const tw::Timeline timeline = run([](tw::World& world) {
        std::vector<int> visited;
        world.each<Number>([&](tw::Entity entity, Number& number) {
            world.despawn(entity == id(1) ? id(3) : entity);
            visited.push_back(number.value);
        });
        CHECK(visited == std::vector{1, 2, 4});
        CHECK(world.find<Number>(id(3)) == nullptr);
        CHECK(numbers(world) == std::vector{1});
        CHECK(world.count<Number>() == 1);
    });
    CHECK(timeline.despawn_marker(id(3))->find<Number>()->value == 3);
    CHECK(timeline.despawn_marker(id(3))->find<Tag>() == nullptr);
}

TEST_CASE("spawning a dead id starts a clean life and a living one is misuse") {
    const tw::Timeline timeline = run([](tw::World& world) {
        CHECK_MISUSE(world.spawn_as(id(2)), "which is alive");
        world.despawn(id(2));
        CHECK_MISUSE(world.set(id(2), Number{}), "not alive");
        CHECK_MISUSE(world.get<Label>(id(1)), "has no \"Label\"");
        world.spawn_as(id(2), Number{22});
    });
    CHECK(numbers(timeline.world(), tw::without<Tag>) == std::vector{1, 22, 3});
}

TEST_CASE("the four ranges of ids never meet") {
    tw::Entity counted;
    tw::Entity derived;
    tw::Timeline timeline = run([&](tw::World& world) {
        counted = world.spawn();
        derived = world.spawn_by(id(1));
    });
    CHECK(id(1).origin() == tw::Entity::Origin::caller);
    CHECK(counted.origin() == tw::Entity::Origin::system);
    CHECK(derived.origin() == tw::Entity::Origin::system);
    CHECK(timeline.edit().spawn().origin() == tw::Entity::Origin::authority_edit);
    CHECK(tw::Timeline(base_game(), {.role = tw::Role::client}).edit().spawn().origin() ==
          tw::Entity::Origin::client_edit);
    CHECK_MISUSE(tw::Entity::from_id(std::uint64_t{1} << 32), "below 2^32");
}

TEST_CASE("a derived id that is taken advances the counter") {
    std::vector<tw::Entity> children;
    run([&](tw::World& world) {
        children.push_back(world.spawn_by(id(1)));
        children.push_back(world.spawn_by(id(1)));
    });
    run([&](tw::World& world) {
        world.spawn_as(children[0]);
        CHECK(world.spawn_by(id(1)) == children[1]);
        world.despawn(id(1));
        const tw::Entity orphan = world.spawn_by(id(1));
        CHECK(world.spawn_by(id(1)) != orphan);
    });
}

TEST_CASE("what an entity owns goes with it") {
    const tw::Timeline timeline = run([](tw::World& world) {
        world.set_owner(id(2), id(1));
        world.set_owner(id(3), id(2));
        world.set_owner(id(4), id(1));
        world.set_owner(id(4), tw::Entity{});
        world.set_owner(id(1), id(3)); // a cycle must end too
        CHECK(world.owner(id(3)) == id(2));
        world.despawn(id(1));
    });
    CHECK(numbers(timeline.world()) == std::vector{4});
}

TEST_CASE("a component brings those that it requires") {
    tw::Game game = base_game();
    game.require<Label, Number>();
    game.require<Number, Tag>();
    run(
        [](tw::World& world) {
            CHECK(world.has<Tag>(world.spawn(Label{})));
            CHECK(world.get<Number>(world.spawn(Label{}, Number{5})).value == 5);
            CHECK(world.get<Number>(world.spawn(Number{6}, Label{})).value == 6);
        },
        game);
}

TEST_CASE("removal hooks fire for systems and edits and never for a restore or a fact") {
    std::vector<int> removed;
    tw::Game game = base_game();
    game.on_remove<Number>(
        [&](tw::World&, tw::Entity, const Number& number) { removed.push_back(number.value); });
    tw::Timeline timeline = run(
        [](tw::World& world) {
            world.remove<Number>(id(1));
            world.spawn(Number{9});
        },
        game);
    timeline.edit().despawn(id(2));
    timeline.advance();
    CHECK(removed == std::vector{1, 2});

    REQUIRE_OK(timeline.despawn_at(1, id(3)));
    timeline.reconcile();
    CHECK(removed == std::vector{1, 2, 2}); // the edit, replayed
}

TEST_CASE("random changes to a large world leave the columns and their history equal to a map's") {
    using Model = std::map<tw::Entity, int>;
    std::vector<Model> states(1);
    std::mt19937 random(7);
    tw::Game game;
    game.component<Number>("Number");
    game.system("churn", [&](tw::World& world, const tw::Step& step) {
        Model model = states.back();
        const bool reshaping = step.frame() % 3 == 1;
        for (auto count = step.frame() == 1 ? 2000 : random() % 200; count > 0; --count) {
            const auto entity = tw::Entity::from_bits(random() % 1500 * 0x9e3779b97f4aULL);
            const int value = static_cast<int>(random() % 1000);
            if (model.contains(entity) && reshaping && value < 300) {
                world.despawn(entity);
                model.erase(entity);
            } else if (model.contains(entity)) {
                world.modify<Number>(entity).value = model[entity] = value;
            } else if (reshaping) {
                world.spawn_as(entity, Number{model[entity] = value});
            }
        }
        states.push_back(model);
    });
    tw::Timeline timeline(game, {.window = 8});
    while (timeline.frame() < 30) {
        timeline.advance();
        const tw::Frame frame =
            std::max<tw::Frame>(0, timeline.frame() - static_cast<tw::Frame>(random() % 9));
        const tw::Snapshot snapshot = *timeline.snapshot(frame);
        Model by_column;
        Model by_entity;
        for (const tw::Entity entity : snapshot.entities()) {
            by_column[entity] = snapshot.find<Number>(entity)->value;
            by_entity[entity] = timeline.history<Number>().at(frame, entity)->value;
        }
        CHECK((by_column == states[frame]));
        CHECK((by_entity == states[frame]));
    }
}

TEST_CASE("a snapshot comes back from its bytes and no shorter or altered ones break it") {
    const tw::Timeline timeline = run([](tw::World& world) { world.spawn_by(id(1), Label{"a shot"}); });
    const tw::Bytes bytes = timeline.snapshot(1)->encode();
    tw::Snapshot decoded = timeline.blank_snapshot();
    REQUIRE_OK(decoded.decode(bytes));
    for (std::size_t size = 0; size < bytes.size(); ++size) {
        CHECK(decoded.decode(tw::ByteView(bytes).first(size)) == tw::Status::malformed);
    }
    CHECK(decoded.frame() == 1);
    CHECK(decoded.checksum() == timeline.checksum(1));

    tw::Timeline target(base_game());
    for (std::size_t bit = 0; bit < bytes.size() * 8; ++bit) {
        tw::Bytes altered = bytes;
        altered[bit / 8] ^= std::byte{1} << bit % 8;
        if (decoded.decode(altered) != tw::Status::ok) continue;
        target.reset(decoded);
        CHECK(target.checksum(decoded.frame(), decoded.coverage()) == decoded.checksum());
    }
}

TEST_CASE("a snapshot of another game is refused") {
    const tw::Timeline source(base_game());
    tw::Timeline other{tw::Game()};
    CHECK(other.blank_snapshot().decode(source.snapshot(0)->encode()) == tw::Status::malformed);
    CHECK_MISUSE(other.insert(*source.snapshot(0)), "other components");
}

} // namespace world_test
