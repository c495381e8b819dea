#include "benchmarks.hpp"

#include "rollback/contenders.hpp"

#include <array>

namespace bench {
namespace {

/// A world, and what timewarp is to reach in it.
struct Case {
    const char* name;
    Work work;
    double time_over_floor;
    double speed_over_entt;
    std::optional<Target> memory_over_floor;
};

constexpr std::array cases{
    Case{"rollback/all/32", {32}, 2.5, 35, std::nullopt},
    Case{"rollback/all/1k", {1'000}, 1.15, 45, at_most(1.05)},
    Case{"rollback/all/10k", {10'000}, 1.15, 45, at_most(1.05)},
    Case{"rollback/all/100k", {100'000}, 1.15, 45, at_most(1.05)},
    Case{"rollback/scattered/10k", {10'000, Change::scattered}, 0.35, 500, at_most(0.06)},
    Case{"rollback/scattered/100k", {100'000, Change::scattered}, 0.2, 300, at_most(0.06)},
    Case{"rollback/spawned/10k", {10'000, Change::scattered, Ids::spawn_by}, 0.7, 250, at_most(0.06)},
    Case{"rollback/churn/10k", {10'000, Change::churn, Ids::spawn_by}, 4, 18, at_most(2)},
};

void compare(Trial& trial, const Case& world) {
    Work work = world.work;
    if (trial.quick()) work.entities = std::min(work.entities, 500U);

    std::vector entries{timewarp_entry(work), floor_entry(work), rings_entry(work), maps_entry(work)};
    if (work.change == Change::all) entries.push_back(timewarp_each_entry(work));
#ifdef TIMEWARP_BENCH_ENTT
    entries.push_back(entt_entry(work));
#endif
    const std::vector<Timing> timings = trial.race(entries);
    const Timing& ours = timings[0];
    const Timing& floor = timings[1];
    trial.report("time / floor", ours.seconds / floor.seconds, at_most(world.time_over_floor));
    if (work.change == Change::all) {
        trial.report("time by each() / floor", timings[4].seconds / floor.seconds,
                     at_most(world.time_over_floor));
    }
#ifdef TIMEWARP_BENCH_ENTT
    trial.report("times faster than EnTT + Cereal", timings.back().seconds / ours.seconds,
                 at_least(world.speed_over_entt));
#endif

    // History is all that a contender holds beyond what it does with a window of 1.
    Work bare = work;
    bare.window = bare.depth = 1;
    const double our_history = ours.heap_bytes - heap_bytes_of(timewarp_entry(bare));
    const double floor_history = floor.heap_bytes - heap_bytes_of(floor_entry(bare));
    trial.report("history memory / floor", our_history / floor_history, world.memory_over_floor);
}

/// The floor's work and memory are linear by construction, and it meets the same caches. So growth is linear
/// if one multiple of the floor bounds every size and window.
void measure_growth(Trial& trial, const Work& work) {
    constexpr Target linear = at_most(1.25);
    const std::vector<Timing> timings = trial.race({timewarp_entry(work), floor_entry(work)});
    const double stepped = static_cast<double>(work.entities) * static_cast<double>(work.depth + 1);
    const double held = static_cast<double>(work.entities) * static_cast<double>(work.window + 1);
    trial.report("ns an entity and frame", timings[0].seconds * 1e9 / stepped);
    trial.report("time / floor", timings[0].seconds / timings[1].seconds, linear);
    trial.report("bytes an entity and state", timings[0].heap_bytes / held);
    trial.report("heap / floor", timings[0].heap_bytes / timings[1].heap_bytes, linear);
}

void add_growth(Suite& suite, std::string name, std::uint32_t entities, Frame window) {
    const Work work{.entities = entities, .window = window, .depth = window - 1};
    suite.push_back(
        {std::move(name), [=](Trial& trial) { measure_growth(trial, work); }, entities * window > 100'000});
}

} // namespace

void add_rollback_benchmarks(Suite& suite) {
    for (const Case& world : cases) {
        suite.push_back(
            {world.name, [&world](Trial& trial) { compare(trial, world); }, world.work.entities > 10'000});
    }
    add_growth(suite, "growth/10k/window-8", 10'000, 8);
    add_growth(suite, "growth/100k/window-8", 100'000, 8);
    add_growth(suite, "growth/1m/window-8", 1'000'000, 8);
    add_growth(suite, "growth/10k/window-64", 10'000, 64);
    add_growth(suite, "growth/10k/window-512", 10'000, 512);
}

} // namespace bench
