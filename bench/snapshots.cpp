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

/// As a client has it: each snapshot is of a new frame, and is decoded just after a rollback.
void check_snapshot_after_rollback(Trial& trial, const Work& work) {
    TimelineGame client(work);
    TimelineGame server(work);
    tw::Timeline& timeline = client.timeline();
    tw::Snapshot snapshot = timeline.blank_snapshot();
    const auto receive = [&] {
        server.correct_and_advance();
        const tw::Bytes sent = server.timeline().snapshot(server.timeline().frame() - work.depth)->encode();
        client.correct_and_advance();
        require(snapshot.decode(sent) == tw::Status::ok, "a snapshot did not decode");
    };
    std::uint64_t rollbacks = 0;
    const auto insert = [&] {
        const std::uint64_t before = timeline.stats().rollbacks;
        require(timeline.insert(std::move(snapshot)) == tw::Status::ok, "a snapshot was refused");
        timeline.reconcile();
        rollbacks += timeline.stats().rollbacks - before;
    };

    const std::vector<Bytes> sent = raw_columns<Position, Velocity, Rotation, Health>(timeline.world());
    const std::vector<Bytes> ours(sent.begin(), sent.end());
    std::vector<Bytes> theirs;
    const auto receive_bytes = [&] {
        receive();
        theirs = sent;
    };
    std::uint64_t differences = 0;
    const auto compare = [&] { differences += same(ours, theirs) ? 0 : 1; };

    const std::vector<Timing> timings =
        trial.race({entry(
                        "timewarp: move in and check", insert, [&] { return rollbacks; }, receive),
                    entry("memcmp", compare, [&] { return differences; }, receive_bytes)});
    trial.report("time / memcmp", timings[0].seconds / timings[1].seconds, at_most(4));

    receive();
    snapshot.set(snapshot.entities().back(), Velocity{1, 2, 3});
    insert();
    require(rollbacks == 1, "only the snapshot that differs must cause a rollback");
}

void take_checksum_after_rollback(Trial& trial, const Work& work) {
    TimelineGame game(work);
    tw::Timeline& timeline = game.timeline();
    const std::vector<Bytes> columns = raw_columns<Position, Velocity, Rotation, Health>(timeline.world());
    const auto roll_back = [&] { game.correct_and_advance(); };
    const auto frame = [&] { return timeline.frame() - work.depth; };

    const std::uint64_t right_hash = hash_of(columns);
    std::uint64_t hash = 0;
    std::optional<std::uint64_t> checksum;
    const std::vector<Timing> timings = trial.race(
        {entry(
             "timewarp", [&] { checksum = timeline.checksum(frame()); },
             [&] { return *checksum - timeline.snapshot(frame())->checksum(); }, roll_back),
         entry("XXH3", [&] { hash = hash_of(columns); }, [&] { return hash - right_hash; }, roll_back)});
    trial.report("time / XXH3", timings[0].seconds / timings[1].seconds, at_most(1.5));
}

} // namespace

void add_snapshot_benchmarks(Suite& suite) {
    const auto add = [&](const std::string& name, void (*measure)(Trial&, const Work&)) {
        suite.push_back({"snapshot/" + name + "/all", [=](Trial& trial) { measure(trial, all_change); }});
        suite.push_back(
            {"snapshot/" + name + "/scattered", [=](Trial& trial) { measure(trial, few_change); }});
    };
    add("check", check_snapshot);
    add("check-after-rollback", check_snapshot_after_rollback);
    add("checksum", take_checksum);
    add("checksum-after-rollback", take_checksum_after_rollback);
}

} // namespace bench
