#include "pitch/control/bot.hpp"
#include "pitch/run/planted.hpp"
#include "pitch/run/virtual_match.hpp"
#include "support/check.hpp"

#include <algorithm>
#include <set>

namespace pitch::test::match_test {
namespace {

using namespace std::chrono_literals;

tw::LinkOptions lossy_link() {
    return {.round_trip = 100ms, .jitter = 10ms, .loss_percent = 5};
}

/// The rules, but the ball is pushed one step of its grid in each frame for which `when` says so.
tw::Game with_planted_fault(const RulesOptions& rules, bool (*when)(const tw::Step&)) {
    tw::Game game = make_game(rules);
    game.system("planted fault", [when](tw::World& world, const tw::Step& step) {
        if (when(step)) world.modify<Body>(ball_id(0)).position.y += static_cast<float>(position_grid.step);
    });
    return game;
}

TEST_CASE("clients on a lossy link roll back and end every final frame in the server's state") {
    VirtualMatch match({.settings = {.rules = {.players = 4}}, .bots = 1});
    for (std::uint64_t seed = 1; seed <= 3; ++seed) {
        match.add_client({.controller = make_bot(seed), .link = lossy_link()});
    }
    match.run_for(8s);

    for (const VirtualClient& client : match.clients()) {
        const tw::ClientStats stats = client.session().stats();
        CHECK(stats.rollbacks > 50);
        CHECK(stats.snapshots > 350);
        CHECK(client.compared_frames * 5 >= stats.snapshots * 4);
        CHECK(client.mismatched_frames == 0);
        CHECK(client.tally.mean_lead_frames() > 6); // One way takes six frames.
    }
}

struct Wind {
    int speed = 0;

    template <class Archive> void serialize(Archive& archive) { archive(speed); }
};

TEST_CASE("a client whose checksums are planted wrong mismatches in every final frame") {
    const auto with_wind = [](std::uint64_t hash) {
        tw::Game game = make_game({.players = 1});
        game.resource<Wind>("Wind", {.hash = [hash](const Wind&) { return hash; }});
        return game;
    };
    VirtualMatch match({.game = with_wind(1)});
    const VirtualClient& client = match.add_client({.controller = make_bot(1), .game = with_wind(2)});
    match.run_for(1s);
    CHECK(client.compared_frames > 0);
    CHECK(client.mismatched_frames == client.compared_frames);
}

TEST_CASE("a match with more balls than the usual budget can carry still has final frames") {
    VirtualMatch match({.settings = {.rules = {.players = 1}, .config = {.balls = 600}}});
    const VirtualClient& client = match.add_client({.controller = make_bot(1), .link = {.round_trip = 50ms}});
    match.run_for(2s);
    CHECK(client.compared_frames > 60);
    CHECK(client.mismatched_frames == 0);
}

TEST_CASE("a lean match with a thousand moving balls is cheap and a corrupted one is soon repaired") {
    VirtualMatch match({.settings = {.rules = {.players = 2},
                                     .config = {.balls = 1000},
                                     .replication = tw::Replication::lean},
                        .bots = 1});
    Corruption corruption(tw::Time(2s), 1);
    const VirtualClient& client = match.add_client(
        {.controller = make_bot(1),
         .link = lossy_link(),
         .after_update = [&](tw::Client& session, tw::Time now) { corruption.note(session, now); },
         .faulty = true});
    match.run_for(3s);

    int moving_balls = 0;
    match.server().timeline().world().each<Ball, Body>(
        [&](const Ball&, const Body& body) { moving_balls += moving(body) ? 1 : 0; });
    CHECK(moving_balls > 800);
    CHECK(match.down_rate_once_joined(client).value() < 7000);
    CHECK(corruption.repaired_after().value() < 600ms); // A packet of it may be lost.
    REQUIRE(client.tally.desyncs().size() == 1);
    CHECK(std::ranges::count(client.tally.desyncs()[0].differences, corruption.ball(),
                             &tw::StateDifference::entity) > 0);
    CHECK(client.compared_frames > 100);
    CHECK(client.mismatched_frames == 0);
}

TEST_CASE("a lean client whose physics drifts plays on for about the bytes of state replication") {
    const auto bytes_with = [](tw::Replication replication) {
        const Settings settings{.rules = {.players = 4}, .replication = replication};
        VirtualMatch match({.settings = settings, .bots = 3});
        const VirtualClient& client = match.add_client({.controller = make_bot(1),
                                                        .link = lossy_link(),
                                                        .game = make_drifting_game(settings.rules),
                                                        .faulty = true});
        match.run_for(10s);
        CHECK(client.tally.switches() == (replication == tw::Replication::lean ? 1 : 0));
        CHECK(client.compared_frames > 400);
        CHECK(client.mismatched_frames == 0);
        return match.network().traffic(client.address).down.bytes;
    };
    CHECK(bytes_with(tw::Replication::lean) * 100 <= bytes_with(tw::Replication::state) * 115);
}

TEST_CASE("a desync of a lean client that was not meant to differ counts as a mismatch") {
    const Settings settings{.rules = {.players = 1}, .replication = tw::Replication::lean};
    VirtualMatch match({.settings = settings});
    const VirtualClient& client = match.add_client({.game = make_drifting_game(settings.rules)});
    match.run_for(1s);
    CHECK(client.mismatched_frames > 0);
}

TEST_CASE("the same seed gives the same match and another seed another") {
    const auto outcome = [](std::uint64_t seed) {
        VirtualMatch match({.settings = {.rules = {.players = 2}, .seed = seed}, .bots = 1});
        const VirtualClient& client = match.add_client({.controller = make_bot(1), .link = lossy_link()});
        match.run_for(3s);
        const tw::Timeline& timeline = match.server().timeline();
        return std::pair(timeline.checksum(timeline.frame()), client.session().stats().resimulated_frames);
    };
    const auto first = outcome(1);
    CHECK(outcome(1) == first);
    CHECK(outcome(2).first != first.first);
}

/// A snapshot makes a client agree with the server even if its replays are wrong. So this takes each snapshot
/// that reached a client, mispredicts up to the next, and then replays with the inputs that the server used.
class ReplayProof {
public:
    ReplayProof(const Settings& settings, const tw::Game& clients_game)
        : timeline_(clients_game, {.window = 120, .role = tw::Role::client}) {
        VirtualMatch* running = nullptr;
        const auto note_server = [&](tw::Frame frame, std::uint64_t checksum) {
            checksums_.push_back(checksum);
            inputs_.push_back(frame > 0 ? *running->server().timeline().inputs(frame) : tw::FrameInputs{});
        };
        const auto note_client = [&](tw::Client& client, tw::Time) {
            for (const tw::Frame frame : client.final_frames())
                snapshots_.push_back(*client.timeline().snapshot(frame));
        };
        VirtualMatch match(
            {.settings = settings, .bots = settings.rules.players - 1, .on_checksum = note_server});
        running = &match;
        const VirtualClient& client = match.add_client({.controller = make_bot(1),
                                                        .link = lossy_link(),
                                                        .game = clients_game,
                                                        .after_update = note_client});
        match.run_for(15s);
        REQUIRE(client.mismatched_frames == 0);

        for (std::size_t i = 1; i < snapshots_.size(); ++i) replay(snapshots_[i - 1], snapshots_[i].frame());
    }

    [[nodiscard]] std::uint64_t replayed_frames() const { return timeline_.stats().resimulated_frames; }

    int compared_frames = 0;
    int mismatched_frames = 0;

private:
    void replay(const tw::Snapshot& from, tw::Frame to) {
        REQUIRE_OK(timeline_.reset(from, inputs_[from.frame()]));
        while (timeline_.frame() < to) timeline_.advance();
        for (tw::Frame frame = from.frame() + 1; frame <= to; ++frame) {
            REQUIRE_OK(timeline_.set_frame_inputs(frame, inputs_[frame]));
        }
        timeline_.reconcile();
        for (tw::Frame frame = from.frame() + 1; frame <= to; ++frame) {
            ++compared_frames;
            if (timeline_.checksum(frame) != checksums_[frame]) ++mismatched_frames;
        }
    }

    tw::Timeline timeline_;
    std::vector<tw::FrameInputs> inputs_; ///< The server's, by frame.
    std::vector<std::uint64_t> checksums_;
    std::vector<tw::Snapshot> snapshots_;
};

TEST_CASE("from each snapshot a replay with the server's inputs reaches the server's state in every frame") {
    const Settings settings{.snapshot_rate = 15};
    const ReplayProof proof(settings, make_game(settings.rules));
    CHECK(proof.compared_frames > 1600);
    CHECK(proof.replayed_frames() > 1000);
    CHECK(proof.mismatched_frames == 0);
}

TEST_CASE("a fault that is planted in replays alone fails that proof though snapshots hide it") {
    const Settings settings{.snapshot_rate = 15};
    const ReplayProof proof(
        settings, with_planted_fault(settings.rules, [](const tw::Step& step) { return step.replaying(); }));
    CHECK(proof.mismatched_frames > 1000);
}

/// What a client did from the second second to the sixtieth, alone with its server on a link without loss.
struct LoneRun {
    std::uint64_t rollbacks = 0;
    std::uint64_t corrections = 0;
    std::uint64_t compared_frames = 0;
    std::set<tw::Entity> darts;
    int goals = 0;
};

LoneRun play_alone(std::optional<tw::Game> clients_game, tw::Duration round_trip) {
    const auto kicking_and_throwing = [bot = make_bot(1)](const tw::Timeline& timeline, tw::Player player,
                                                          tw::Frame frame) {
        Pad pad = bot(timeline, player, frame);
        pad.throw_dart = frame % 50 == 0;
        return pad;
    };
    VirtualMatch match({.update_interval = 2ms});
    const VirtualClient& client = match.add_client({.controller = kicking_and_throwing,
                                                    .link = {.round_trip = round_trip},
                                                    .update_interval = 2ms,
                                                    .game = std::move(clients_game)});
    match.run_until(tw::Time(2s));
    REQUIRE(client.session().state() == tw::ClientState::playing);
    const tw::Timeline& timeline = client.session().timeline();
    const tw::TimelineStats before = timeline.stats();

    LoneRun run;
    const tw::World& servers = match.server().timeline().world();
    while (match.now() < tw::Time(60s)) {
        match.run_for(100ms);
        servers.each<Dart>([&](tw::Entity dart, const Dart&) { run.darts.insert(dart); });
    }
    CHECK(client.mismatched_frames == 0);
    CHECK(client.session().stats().resyncs == 0);
    run.rollbacks = timeline.stats().rollbacks - before.rollbacks;
    run.corrections = timeline.stats().corrections - before.corrections;
    run.compared_frames = client.compared_frames;
    run.goals = servers.resource<Score>().red;
    return run;
}

TEST_CASE("a client alone with the server synchronises in 2 s and is then never corrected") {
    for (const tw::Duration round_trip : {0ms, 100ms}) {
        CAPTURE(round_trip.count());
        const LoneRun run = play_alone(std::nullopt, round_trip);
        CHECK(run.goals >= 3);
        CHECK(run.darts.size() >= 15);
        CHECK(run.compared_frames > 58 * 60);
        CHECK(run.rollbacks == 0);
        CHECK(run.corrections == 0);
    }
}

TEST_CASE("a fault that is planted in one frame of a lone client is corrected") {
    const LoneRun run =
        play_alone(with_planted_fault({}, [](const tw::Step& step) { return step.frame() == 3000; }), 100ms);
    CHECK(run.rollbacks == 1);
    CHECK(run.corrections == 1);
}

} // namespace
} // namespace pitch::test::match_test
