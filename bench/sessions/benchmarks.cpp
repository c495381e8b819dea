#include "benchmarks.hpp"

#include "pitch/control/bot.hpp"
#include "pitch/run/settings.hpp"
#include "sessions/cars.hpp"
#include "sessions/cost.hpp"
#include "sessions/match.hpp"

#include <algorithm>
#include <deque>

namespace bench {
namespace {

using namespace std::chrono_literals;

tw::LinkOptions ordinary_link() {
    return {.round_trip = 100ms, .jitter = 10ms, .loss_percent = 5};
}

MatchPlan pitch_plan(int players, std::optional<tw::LinkOptions> link) {
    const pitch::Settings settings{.rules = {.players = players}};
    const auto make_driver = [](std::uint64_t seed) -> Driver {
        return [bot = pitch::make_bot(seed)](tw::Client& client, tw::Player player, tw::Frame frame) {
            client.set_input(player, bot(client.timeline(), player, frame));
        };
    };
    return {pitch::make_game(settings.rules), pitch::server_options(settings), make_driver, std::move(link)};
}

/// Plays `count` matches by turns on this thread, and sums what they do in `seconds` once all are under way.
MatchTotals play(const MatchPlan& plan, int count, int seconds) {
    std::deque<Match> matches;
    for (int seed = 1; seed <= count; ++seed) matches.emplace_back(plan, seed);
    const auto play_a_second = [&] {
        MatchTotals totals;
        for (int tick = 0; tick < plan.game.options().tick_rate; ++tick) {
            for (Match& match : matches) match.tick();
        }
        for (Match& match : matches) totals += match.take_totals();
        return totals;
    };
    const auto all_playing = [&] { return std::ranges::all_of(matches, &Match::all_playing); };

    for (int second = 0; second < 10 && !all_playing(); ++second) play_a_second();
    play_a_second();
    MatchTotals totals;
    for (int second = 0; second < seconds; ++second) totals += play_a_second();
    require(all_playing(), "a client is not playing");
    require(totals.compared_frames > 0, "no frame of a client's was compared with the server's");
    return totals;
}

/// Plays one match, and reports what it costs the server and each client.
void report_match(Trial& trial, const MatchPlan& plan, int full_seconds, std::optional<Target> speed) {
    const int seconds = trial.quick() ? 1 : full_seconds;
    const MatchTotals totals = play(plan, 1, seconds);
    const double client_seconds = seconds * plan.game.options().max_players;
    trial.report("server, times faster than real time", seconds / totals.server_seconds, speed);
    trial.report("client, times faster than real time", client_seconds / totals.client_seconds);
    trial.report("bytes a second down, a client", totals.bytes_down / client_seconds);
    trial.report("bytes a second up, a client", totals.bytes_up / client_seconds);
    trial.report("snapshots a second, a client", totals.snapshots / client_seconds);
    trial.report("rollbacks a second, a client", totals.rollbacks / client_seconds);
    trial.report("frames in a rollback", totals.resimulated_frames / totals.rollbacks);
    trial.report("final frames compared, all equal", totals.compared_frames);
}

void serve_crowd(Trial& trial) {
    report_match(trial, pitch_plan(64, ordinary_link()), 5, at_least(1));
}

void serve_crowd_by_udp(Trial& trial) {
    report_match(trial, pitch_plan(64, std::nullopt), 5, at_least(1));
}

void race_cars(Trial& trial) {
    const MatchPlan plan{
        .game = cars::make_game(), .make_driver = cars::make_driver, .link = ordinary_link()};
    report_match(trial, plan, 60, std::nullopt);
}

/// Many run at once, so that each finds the caches as it would on a busy server.
void serve_many(Trial& trial, std::optional<tw::LinkOptions> link) {
    const int count = trial.quick() ? 2 : 50;
    const int seconds = trial.quick() ? 1 : 4;
    const MatchTotals totals = play(pitch_plan(6, std::move(link)), count, seconds);
    trial.report("six-player matches a core", count * seconds / totals.server_seconds);
}

} // namespace

void add_session_benchmarks(Suite& suite) {
    suite.push_back({"session/cost/client", measure_client_cost});
    suite.push_back({"session/cost/peer", measure_peer_cost});
    suite.push_back({"session/cars", race_cars});
    suite.push_back({"session/64-clients/simulated", serve_crowd, true});
    suite.push_back({"session/64-clients/udp", serve_crowd_by_udp, true});
    suite.push_back({"session/matches/simulated", [](Trial& trial) { serve_many(trial, ordinary_link()); }});
    suite.push_back({"session/matches/udp", [](Trial& trial) { serve_many(trial, std::nullopt); }, true});
}

} // namespace bench
