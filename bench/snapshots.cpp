#include "benchmarks.hpp"
#include "rollback/timeline_game.hpp"

#include <algorithm>
#include <cstring>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace tw = timewarp;

namespace bench {
namespace {

constexpr Work all_change{.entities = 10'000};

/// Its past states are not stored whole, but must be worked out from the rows that have changed since.
constexpr Work few_change{.entities = 10'000, .change = Change::scattered};

using Bytes = std::vector<std::byte>;

template <class T> Bytes bytes_of(std::span<const T> values) {
    return {std::as_bytes(values).begin(), std::as_bytes(values).end()};
}

/// What a snapshot of the present holds once decoded: each column's ids and values.
template <class... Ts> std::vector<Bytes> raw_columns(const tw::World& world) {
    return {bytes_of(world.entities<Ts>())..., bytes_of(world.column<Ts>())...};
}

/// Fills a window, and returns the raw columns of the frame that then lies `depth` back.
std::vector<Bytes> run_past(tw::Timeline& timeline, const Work& work) {
    std::vector<Bytes> columns = raw_columns<Position, Velocity, Rotation, Health>(timeline.world());
    for (Frame i = 0; i < work.depth; ++i) timeline.advance();
    return columns;
}

bool same(const std::vector<Bytes>& ours, const std::vector<Bytes>& theirs) {
    return std::ranges::equal(ours, theirs, [](const Bytes& a, const Bytes& b) {
        return std::memcmp(a.data(), b.data(), a.size()) == 0;
    });
}

std::uint64_t hash_of(const std::vector<Bytes>& columns) {
    std::uint64_t sum = 0;
    for (const Bytes& column : columns) sum += XXH3_64bits(column.data(), column.size());
    return sum;
}

void check_snapshot(Trial& trial, const Work& work) {
    TimelineGame game(work);
    tw::Timeline& timeline = game.timeline();
    const Frame frame = timeline.frame();
    const std::vector<Bytes> ours = run_past(timeline, work);
    const std::vector<Bytes> theirs(ours.begin(), ours.end());

    tw::Snapshot snapshot = timeline.blank_snapshot();
    require(snapshot.decode(timeline.snapshot(frame)->encode()) == tw::Status::ok,
            "a snapshot did not decode");
    const auto insert = [&] {
        require(timeline.insert(snapshot) == tw::Status::ok, "a snapshot was refused");
        timeline.reconcile();
    };
    std::uint64_t differences = 0;
    const auto compare = [&] { differences += same(ours, theirs) ? 0 : 1; };
    const std::vector<Timing> timings =
        trial.race({entry("timewarp: copy in and check", insert, [&] { return timeline.stats().rollbacks; }),
                    entry("memcmp", compare, [&] { return differences; })});
    trial.report("time / memcmp", timings[0].seconds / timings[1].seconds, at_most(4));

    // A check that looked at nothing would have found no difference either.
    snapshot.set(snapshot.entities().back(), Velocity{1, 2, 3});
    insert();
    require(timeline.stats().rollbacks == 1, "a snapshot that differs in its last entity caused no rollback");
}

void take_checksum(Trial& trial, const Work& work) {
    TimelineGame game(work);
    tw::Timeline& timeline = game.timeline();
    const Frame frame = timeline.frame();
    const std::vector<Bytes> columns = run_past(timeline, work);

    // The two sums are defined differently, so each is held against its own value.
    const std::uint64_t right_hash = hash_of(columns);
    const std::uint64_t right_checksum = timeline.snapshot(frame)->checksum();
    std::uint64_t hash = 0;
    std::optional<std::uint64_t> checksum;
    const std::vector<Timing> timings =
        trial.race({entry(
                        "timewarp", [&] { checksum = timeline.checksum(frame); },
                        [&] { return *checksum - right_checksum; }),
                    entry("XXH3", [&] { hash = hash_of(columns); }, [&] { return hash - right_hash; })});
    trial.report("time / XXH3", timings[0].seconds / timings[1].seconds, at_most(1.5));
}

/// The median seconds of `look`, when `move` goes before each.
template <class Move, class Look>
double seconds_after(const Trial& trial, const Move& move, const Look& look) {
    std::vector<double> samples(trial.quick() ? 1 : 301);
    for (double& seconds : samples) {
        move();
        const double start = cpu_seconds();
        look();
        seconds = cpu_seconds() - start;
    }
    std::ranges::sort(samples);
    return samples[samples.size() / 2];
}

/// As a client has it: each look is at a new frame, just after a rollback, which has used the caches too.
void look_while_moving(Trial& trial, const Work& work) {
    TimelineGame client(work);
    TimelineGame server(work);
    tw::Timeline& timeline = client.timeline();
    tw::Snapshot snapshot = timeline.blank_snapshot();
    const std::vector<Bytes> ours = raw_columns<Position, Velocity, Rotation, Health>(timeline.world());
    std::vector<Bytes> theirs = ours;
    const auto move = [&] {
        server.correct_and_advance();
        client.correct_and_advance();
        // Whatever is compared has just been decoded.
        require(server.timeline().snapshot_into(snapshot, timeline.frame() - work.depth), "no snapshot");
    };
    const auto move_bytes = [&] {
        move();
        theirs = ours;
    };

    const double check = seconds_after(trial, move, [&] {
        const std::uint64_t rollbacks = timeline.stats().rollbacks;
        require(timeline.insert(std::move(snapshot)) == tw::Status::ok, "a snapshot was refused");
        timeline.reconcile();
        require(timeline.stats().rollbacks == rollbacks, "a snapshot did not match");
    });
    const double compare =
        seconds_after(trial, move_bytes, [&] { require(same(ours, theirs), "copies differ"); });
    trial.report("check, microseconds", 1e6 * check);
    trial.report("check / memcmp", check / compare, at_most(4));

    const auto roll_back = [&] { client.correct_and_advance(); };
    std::optional<std::uint64_t> checksum;
    const double sum =
        seconds_after(trial, roll_back, [&] { checksum = timeline.checksum(timeline.frame() - work.depth); });
    require(checksum == timeline.snapshot(timeline.frame() - work.depth)->checksum(), "a checksum is wrong");
    const std::uint64_t right_hash = hash_of(theirs);
    const double hash =
        seconds_after(trial, roll_back, [&] { require(hash_of(ours) == right_hash, "hashes differ"); });
    trial.report("checksum, microseconds", 1e6 * sum);
    trial.report("checksum / XXH3", sum / hash, at_most(1.5));
}

} // namespace

void add_snapshot_benchmarks(Suite& suite) {
    suite.push_back({"snapshot/check/all", [](Trial& trial) { check_snapshot(trial, all_change); }});
    suite.push_back({"snapshot/check/scattered", [](Trial& trial) { check_snapshot(trial, few_change); }});
    suite.push_back({"snapshot/checksum/all", [](Trial& trial) { take_checksum(trial, all_change); }});
    suite.push_back({"snapshot/checksum/scattered", [](Trial& trial) { take_checksum(trial, few_change); }});
    suite.push_back(
        {"snapshot/moving/all", [](Trial& trial) { look_while_moving(trial, all_change); }, true});
    suite.push_back(
        {"snapshot/moving/scattered", [](Trial& trial) { look_while_moving(trial, few_change); }});
}

} // namespace bench
