#include "rollback/naive_model.hpp"
#include "support/check.hpp"

#include <timewarp/timewarp.hpp>

#include <array>
#include <random>

namespace promise_test {

namespace tw = timewarp;
using naive::Action;

namespace {

struct Pad {
    naive::Input input;
    template <class Archive> void serialize(Archive& archive) { archive(input.action, input.target); }
};

/// Wide enough that its column logs single rows instead of copying itself.
struct Health {
    int hp = 0;
    std::array<int, 15> ballast{};
    template <class Archive> void serialize(Archive& archive) { archive(hp, ballast); }
};

struct Shield {};

struct Bag {
    std::vector<std::string> items;
    template <class Archive> void serialize(Archive& archive) { archive(items); }
};

struct Score {
    int points = 0;
    template <class Archive> void serialize(Archive& archive) { archive(points); }
};

Bag bag_of(int count) {
    return {std::vector<std::string>(static_cast<std::size_t>(count), "an item too long for a small string")};
}

/// Calls `use` with the component that the model knows as `part`.
template <class Use> void with_component(naive::Part part, int value, const Use& use) {
    if (part == naive::health) use(Health{value});
    if (part == naive::shield) use(Shield{});
    if (part == naive::bag) use(bag_of(value));
}

void act(tw::World& world, naive::Input input, bool pressed) {
    const auto target = tw::Entity::from_id(input.target);
    if (!world.alive(target)) return;
    if (input.action == Action::hit && world.has<Health>(target) && !world.has<Shield>(target)) {
        --world.modify<Health>(target).hp;
    }
    if (input.action == Action::heal) world.set(target, Health{10});
    if (!pressed) return;
    if (input.action == Action::shield) {
        world.has<Shield>(target) ? world.remove<Shield>(target) : world.set(target, Shield{});
    }
    if (const Bag* bag = world.find<Bag>(target); bag != nullptr && input.action == Action::loot) {
        world.set(target, bag_of(static_cast<int>((bag->items.size() + 1) % 3)));
    }
    if (input.action == Action::banish) world.despawn(target);
    if (input.action == Action::summon) world.set_owner(world.spawn(Health{12}), target);
}

tw::Game make_game(tw::Frame revival_frames) {
    tw::Game game({.max_players = naive::players, .revival_frames = revival_frames});
    game.input<Pad>();
    game.component<Health>("Health");
    game.component<Shield>("Shield");
    game.component<Bag>("Bag");
    game.resource<Score>("Score");
    game.command<Score>("Bonus");
    game.setup([](tw::World& world) {
        for (naive::Id id = 0; id < naive::first_entities; ++id) {
            world.spawn_as(tw::Entity::from_id(id), Health{10}, bag_of(1));
        }
    });
    game.system("players", [](tw::World& world, const tw::Step& step) {
        int& points = world.modify_resource<Score>().points;
        if (step.frame() % 3 == 0) points = 0;
        step.each_command<Score>([&](const Score& bonus) { points = points % 1000 * 3 + bonus.points; });
        for (tw::Player player = 0; player < step.max_players(); ++player) {
            points += (step.joined(player) ? 100 : 0) - (step.left(player) ? 7 : 0);
            const naive::Input input = step.input<Pad>(player).input;
            act(world, input, input != step.previous_input<Pad>(player).input);
        }
    });
    game.system("decay", [](tw::World& world, const tw::Step& step) {
        if (step.frame() % 4 != 0) return;
        world.each<Health>([&](tw::Entity entity, Health& health) {
            health.hp = entity.id() >= naive::first_spawned ? health.hp - 4 : std::min(health.hp, 10);
            if (health.hp <= 0) world.despawn(entity);
        });
    });
    return game;
}

/// A state as the model would hold it, less the owners, which history does not show.
naive::State read(const tw::Timeline& timeline, tw::Frame frame) {
    naive::State state{.score = timeline.history<Score>().at(frame)->points};
    const tw::Snapshot snapshot = *timeline.snapshot(frame);
    for (const tw::Entity entity : snapshot.entities()) {
        auto& parts = state.things[entity.id()].parts;
        if (const auto health = timeline.history<Health>().at(frame, entity))
            parts[naive::health] = health->hp;
        if (snapshot.find<Shield>(entity) != nullptr) parts[naive::shield] = 0;
        if (const Bag* bag = snapshot.find<Bag>(entity))
            parts[naive::bag] = static_cast<int>(bag->items.size());
    }
    return state;
}

/// Tells a timeline random things in a random order, and writes each into a script for the model.
class Trial {
public:
    explicit Trial(unsigned seed)
        : random_(seed), revival_frames_(below(8)), busyness_(2 + below(5)),
          timeline_(make_game(revival_frames_), {.window = 1 + below(12)}) {}

    [[nodiscard]] const tw::Timeline& timeline() const { return timeline_; }

    /// Returns whether the model agrees with every state in the window afterwards.
    [[nodiscard]] bool step() {
        for (int count = below(busyness_); count > 0; --count) tell_something();
        below(5) == 0 ? timeline_.reconcile() : timeline_.advance();

        tw::Frame frame = timeline_.clock().oldest;
        for (naive::State& expected : naive::run(script_, revival_frames_, frame, timeline_.frame())) {
            for (auto& [id, thing] : expected.things) thing.owner.reset();
            if (read(timeline_, frame++) != expected) return false;
        }
        return true;
    }

    void tell_the_model_alone() { script_[timeline_.frame()].parts[{999, naive::health}] = 5; }

private:
    int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }

    tw::Entity some_entity() {
        const auto few = static_cast<naive::Id>(below(4));
        const std::array<naive::Id, 5> ids{few, few, naive::first_entities + few, naive::first_spawned + few,
                                           naive::first_spawned * 2 + few};
        return tw::Entity::from_bits(ids[below(5)]);
    }

    naive::Part some_part() { return static_cast<naive::Part>(below(2) * below(naive::part_count)); }
    int some_value(naive::Part part) {
        return part == naive::health ? 8 + below(6) : part == naive::bag ? below(3) : 0;
    }

    void tell_something() {
        const tw::Frame frame =
            timeline_.frame() + 3 - below(static_cast<int>(timeline_.options().window) + 5);
        const int kind = below(10);
        if (kind < 3) tell_input(frame);
        if (kind >= 3 && kind < 8) tell_fact(frame);
        if (kind == 8) tell_snapshot(frame);
        if (kind == 9) edit();
    }

    void tell_input(tw::Frame frame) {
        const tw::Player player = below(naive::players);
        const Pad pad{{static_cast<Action>(below(7)), static_cast<std::uint8_t>(below(4))}};
        const int kind = below(12);
        const tw::Status status = kind == 0   ? timeline_.join(frame, player)
                                  : kind == 1 ? timeline_.leave(frame, player)
                                  : kind == 2 ? timeline_.command(frame, Score{pad.input.target})
                                              : timeline_.set_input(frame, player, pad);
        if (!taken(status, frame - 1)) return;
        if (kind == 0) script_[frame].joins.insert(player);
        if (kind == 1) script_[frame].leaves.insert(player);
        if (kind == 2) script_[frame].commands.push_back(pad.input.target);
        if (kind > 2) script_[frame].inputs[player] = pad.input;
    }

    void tell_fact(tw::Frame frame) {
        const tw::Entity entity = some_entity();
        const naive::Part part = some_part();
        const int value = some_value(part);
        const int kind = below(8);
        if (kind == 0 && taken(timeline_.despawn_at(frame, entity), frame))
            script_[frame].gone.insert(entity.id());
        if (kind == 1 && taken(timeline_.insert_resource_at(frame, Score{value}), frame))
            script_[frame].score = value;
        if (kind < 2) return;
        with_component(part, value, [&]<class T>(const T& component) {
            const bool absent = kind == 2;
            if (taken(absent ? timeline_.remove_at<T>(frame, entity)
                             : timeline_.insert_at(frame, entity, component),
                      frame)) {
                script_[frame].parts[{entity.id(), part}] = absent ? std::nullopt : std::optional(value);
            }
        });
    }

    void tell_snapshot(tw::Frame frame) {
        if (frame < 0) return;
        const auto coverage = tw::Coverage::only({some_entity(), some_entity()});
        tw::Snapshot snapshot = timeline_.blank_snapshot(frame, coverage);
        naive::Snapshot twin;
        for (const tw::Entity entity : coverage.entities) {
            twin.covered.insert(entity.id());
            for (int count = below(4); count > 0; --count) {
                const naive::Part part = some_part();
                const int value = twin.things[entity.id()].parts[part] = some_value(part);
                with_component(part, value, [&](const auto& component) { snapshot.set(entity, component); });
            }
        }
        if (!taken(below(2) == 0 ? timeline_.insert(snapshot) : timeline_.insert(std::move(snapshot)), frame))
            return;
        std::erase_if(script_[frame].snapshots,
                      [&](const auto& earlier) { return earlier.covered == twin.covered; });
        script_[frame].snapshots.push_back(twin);
    }

    void edit() {
        const auto kind = static_cast<naive::Edit::Kind>(below(4));
        const naive::Part part = some_part();
        const int value = some_value(part);
        const tw::Entity entity = kind == naive::Edit::spawn ? timeline_.edit().spawn() : some_entity();
        with_component(part, value, [&]<class T>(const T& component) {
            if (kind == naive::Edit::set) timeline_.edit().set(entity, component);
            if (kind == naive::Edit::remove) timeline_.edit().remove<T>(entity);
        });
        if (kind == naive::Edit::despawn) timeline_.edit().despawn(entity);
        script_[timeline_.frame() + 1].edits.push_back({kind, entity.id(), part, value});
    }

    /// Checks that something was refused exactly if it needed a state that the window has lost.
    bool taken(tw::Status status, tw::Frame needed_state) const {
        const tw::Frame oldest = std::max<tw::Frame>(0, timeline_.frame() - timeline_.options().window);
        CHECK(status == (needed_state < oldest ? tw::Status::too_old : tw::Status::ok));
        return status == tw::Status::ok;
    }

    std::mt19937 random_;
    tw::Frame revival_frames_;
    int busyness_;
    tw::Timeline timeline_;
    naive::Script script_;
};

} // namespace

TEST_CASE("whatever order things arrive in the world equals a straight run that knew them all") {
    std::uint64_t rollbacks = 0;
    std::uint64_t spared_frames = 0;
    for (unsigned seed = 0; seed < 150; ++seed) {
        Trial trial(seed);
        for (int step = 0; step < 30; ++step) {
            CAPTURE(seed);
            CAPTURE(step);
            REQUIRE(trial.step());
        }
        rollbacks += trial.timeline().stats().rollbacks;
        spared_frames += trial.timeline().stats().spared_frames;
    }
    CHECK(rollbacks > 1000);
    CHECK(spared_frames > 100);
}

TEST_CASE("the straight run notices a fact that the timeline never heard") {
    Trial trial(1);
    REQUIRE(trial.step());
    trial.tell_the_model_alone();
    CHECK_FALSE(trial.step());
}

} // namespace promise_test
