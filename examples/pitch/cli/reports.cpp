#include "pitch/cli/reports.hpp"

#include "pitch/cli/desyncs.hpp"
#include "pitch/cli/text.hpp"

#include <timewarp/rollback/timeline.hpp>

#include <algorithm>
#include <iomanip>

namespace pitch {

std::string describe(const Settings& settings) {
    return text(counted(settings.rules.players, "player"), ", ", counted(settings.config.balls, "ball"), ", ",
                settings.rules.tick_rate, " ticks and ", server_options(settings).snapshot_rate,
                settings.replication == tw::Replication::lean ? " checksums a second"
                                                              : " snapshots a second");
}

std::string score_line(const tw::World& world) {
    const Score& score = world.resource<Score>();
    return text("red ", score.red, " - ", score.blue, " blue");
}

std::string progress_line(tw::Time now, const tw::Timeline& timeline) {
    const int left = seconds_left(timeline.world(), timeline.frame(), timeline.clock().tick_rate);
    return text(std::setw(4), fixed(to_seconds(now.time_since_epoch()), 0), " s  ",
                score_line(timeline.world()), "  ", left / 60, ':', std::setfill('0'), std::setw(2),
                left % 60, " left");
}

std::vector<std::string> server_summary(const tw::Server& server, const tw::Host& host) {
    const tw::ServerStats stats = server.stats();
    const tw::HostStats traffic = host.stats();
    return {
        text("Score: ", score_line(server.timeline().world()), ", after ", counted(stats.frames, "frame"),
             '.'),
        text("Inputs: ", stats.inputs.late, " of ", stats.inputs.simulated, " came late (",
             percent(stats.inputs.late, stats.inputs.simulated), ")."),
        text("Traffic: ", traffic.sent.bytes, " bytes sent, ", traffic.received.bytes, " received, ",
             counted(traffic.dropped(), "datagram"), " dropped."),
    };
}

Json server_json(const tw::Server& server, const tw::Host& host) {
    const tw::ServerStats stats = server.stats();
    const tw::HostStats traffic = host.stats();
    const Score& score = server.timeline().world().resource<Score>();
    int moving_balls = 0;
    server.timeline().world().each<Ball, Body>(
        [&](const Ball&, const Body& body) { moving_balls += moving(body) ? 1 : 0; });
    return {{"frames", stats.frames},
            {"inputs", stats.inputs.simulated},
            {"late_inputs", stats.inputs.late},
            {"dropped_frames", stats.dropped_frames},
            {"bytes_sent", traffic.sent.bytes},
            {"bytes_received", traffic.received.bytes},
            {"dropped_datagrams", traffic.dropped()},
            {"malformed_packets", stats.malformed},
            {"moving_balls", moving_balls},
            {"score", Json{{"red", score.red}, {"blue", score.blue}}}};
}

std::string ClientReport::bytes_per_second(const tw::Traffic& traffic) const {
    return fixed(static_cast<double>(traffic.bytes) / std::max(to_seconds(elapsed), 1e-3), 0);
}

std::string ClientReport::mean_rollback_depth() const {
    const tw::ClientStats stats = client.stats();
    return fixed(static_cast<double>(stats.resimulated_frames) /
                     std::max(static_cast<double>(stats.rollbacks), 1.0),
                 1);
}

std::vector<std::string> ClientReport::repair_lines(const std::string& who) const {
    const tw::ClientStats stats = client.stats();
    if (stats.repairs == 0 && tally.switches() == 0) return {};
    std::vector<std::string> lines{text(who, " had ", counted(stats.repairs, "repair"), ", was switched ",
                                        counted(tally.switches(), "time"), ", and ended with ",
                                        to_string(stats.replication), " replication.")};
    if (!tally.desyncs().empty())
        std::ranges::move(lines_of(to_string(tally.desyncs().front())), std::back_inserter(lines));
    return lines;
}

std::vector<std::string> ClientReport::summary() const {
    if (!client.has_timeline()) return {};
    const tw::ClientStats stats = client.stats();
    std::vector<std::string> lines{
        text("Score: ", score_line(client.timeline().world()), ", after ", counted(stats.frames, "frame"),
             '.'),
        text("Prediction: ", fixed(tally.mean_lead_frames(), 1), " frames ahead of the server, ",
             counted(stats.rollbacks, "rollback"), " of ", mean_rollback_depth(), " frames on average, ",
             counted(stats.late_inputs, "late input"), ", ", counted(stats.resyncs, "resync"), '.'),
        text("Traffic: ", bytes_per_second(down), " B/s down, ", bytes_per_second(up), " B/s up."),
    };
    std::ranges::move(repair_lines("The client"), std::back_inserter(lines));
    return lines;
}

Json ClientReport::json() const {
    const tw::ClientStats stats = client.stats();
    const auto synchronised = tally.synchronised_at();
    std::vector<Json> desyncs;
    for (const tw::Desync& desync : tally.desyncs()) desyncs.push_back(desync_json(desync));
    return {{"frames", stats.frames},
            {"rollbacks", stats.rollbacks},
            {"resimulated_frames", stats.resimulated_frames},
            {"corrections", client.has_timeline() ? client.timeline().stats().corrections : 0},
            {"resyncs", stats.resyncs},
            {"clock_snaps", stats.clock_snaps},
            {"mean_lead_frames", tally.mean_lead_frames()},
            {"late_inputs", stats.late_inputs},
            {"snapshots", stats.snapshots},
            {"final_frames", stats.final_frames},
            {"synchronised_after_seconds",
             synchronised ? Json(to_seconds(synchronised->time_since_epoch())) : Json(nullptr)},
            {"replication", std::string(to_string(stats.replication))},
            {"repairs", stats.repairs},
            {"switches", tally.switches()},
            {"desyncs", desyncs},
            {"bytes_down", down.bytes},
            {"bytes_up", up.bytes},
            {"datagrams_down", down.datagrams},
            {"datagrams_up", up.datagrams},
            {"largest_datagram", std::max(down.largest, up.largest)}};
}

} // namespace pitch
