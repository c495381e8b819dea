#include "benchmarks.hpp"

#include <timewarp/rollback/timeline.hpp>
#include <timewarp/state/state_machines.hpp>

namespace tw = timewarp;

namespace bench {
enum class Pose : std::uint8_t { crouching, standing };
}

template <> struct tw::StateBackend<bench::Pose> : tw::RootState<bench::Pose::standing> {};

namespace bench {
namespace {

using Record = tw::StateData<Pose>;

constexpr std::uint64_t machine_count = 10'000;
constexpr std::uint64_t changes_a_frame = 100;

/// Each machine has an observer of its entries, which counts them in `entries`.
tw::Game make_game(std::uint64_t& entries) {
    tw::StateMachines machines;
    machines.state<Pose>("Pose", {.machines = tw::Machines::per_entity});
    machines.on_enter<Pose>([&](tw::World&, const tw::Step&, const tw::Transition<Pose>&) { ++entries; });

    tw::Game game;
    machines.install(game, tw::Stage::last);
    game.setup([](tw::World& world) {
        for (std::uint64_t id = 0; id < machine_count; ++id)
            world.spawn_as(tw::Entity::from_id(id), Record{});
    });
    return game;
}

std::uint64_t count_standing(std::span<const Record> records) {
    std::uint64_t sum = 0;
    for (const Record& record : records) sum += static_cast<std::uint64_t>(record.current);
    return sum;
}

void idle(Trial& trial) {
    std::uint64_t entries = 0;
    tw::Timeline timeline(make_game(entries));
    for (int i = 0; i < 2; ++i) timeline.advance(); // The machines enter their state, and come to rest.

    const auto standing = [&] { return count_standing(timeline.world().column<Record>()); };
    std::uint64_t read = 0;
    const std::vector<Timing> timings =
        trial.race({entry(
                        "timewarp: a whole frame", [&] { timeline.advance(); }, standing),
                    entry("plain read", [&] { read = standing(); }, [&] { return read; })});
    require(entries == machine_count, "the machines were not idle");
    trial.report("time / plain read", timings[0].seconds / timings[1].seconds, at_most(2));
}

void change_some(tw::World& world, const tw::Step& step) {
    const std::uint64_t first = static_cast<std::uint64_t>(step.frame()) * changes_a_frame;
    for (std::uint64_t i = first; i < first + changes_a_frame; ++i) {
        const tw::Entity entity = tw::Entity::from_id(i * 7919 % machine_count);
        const bool standing = tw::current_state<Pose>(world, entity) == Pose::standing;
        tw::set_state(world, entity, standing ? Pose::crouching : Pose::standing);
    }
}

void busy(Trial& trial) {
    std::uint64_t entries = 0;
    tw::Game game = make_game(entries);
    game.system("change some", change_some);
    tw::Timeline timeline(game);
    timeline.advance();

    const std::vector<Timing> timings = trial.race(
        {entry("timewarp", [&] { timeline.advance(); }, [&] { return entries; })}, changes_a_frame);
    require(entries == machine_count + static_cast<std::uint64_t>(timeline.frame() - 1) * changes_a_frame,
            "a transition was lost");
    trial.report("allocations a transition", timings[0].allocations, at_most(0));
}

} // namespace

void add_state_benchmarks(Suite& suite) {
    suite.push_back({"state/idle/10k", idle});
    suite.push_back({"state/transition/10k", busy});
}

} // namespace bench
