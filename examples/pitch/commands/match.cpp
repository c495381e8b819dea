#include "pitch/cli/errors.hpp"
#include "pitch/cli/options.hpp"
#include "pitch/cli/output.hpp"
#include "pitch/cli/real_time.hpp"
#include "pitch/cli/record_file.hpp"
#include "pitch/cli/reports.hpp"
#include "pitch/cli/text.hpp"
#include "pitch/commands/commands.hpp"
#include "pitch/measure/smoothing_meter.hpp"
#include "pitch/run/planted.hpp"
#include "pitch/run/virtual_match.hpp"

#include <algorithm>

namespace pitch {
namespace {

using namespace std::chrono_literals;

struct MatchArguments {
    CommonArguments common{.seconds = 60};
    LinkArguments link;
    int clients = 6;
    int bots = 0;
    int players = 0;
    int input_delay = 0;
    std::string pad_folder;
    std::string plant;
    double plant_at = -1;
};

void declare(Flags& flags, MatchArguments& arguments) {
    flags.number("--clients N", arguments.clients, 1, max_players, "Clients, each with a link of its own");
    flags.number("--bots N", arguments.bots, 0, max_players - 1, "Bots on the server");
    flags.number("--players N", arguments.players, 1, max_players,
                 "Seats, if more than clients and bots fill");
    flags.text("--pads DIR", arguments.pad_folder,
               "Clients play DIR/1.csv, DIR/2.csv and so on, not as bots");
    flags.number("--input-delay FRAMES", arguments.input_delay, 0, 30,
                 "Trades delay for shallower rollbacks");
    const Flag plant = flags.choice("--plant", arguments.plant, {"corruption", "drift"},
                                    "Shift one ball in the first client's world, or make its physics drift");
    flags.number("--plant-at S", arguments.plant_at, 0, 1e8, "When the ball is shifted, if not halfway")
        .needs(plant);
    add_link_flags(flags, arguments.link);
    add_match_flags(flags, arguments.common);
    add_run_flags(flags, arguments.common);
}

Settings settings_of(const MatchArguments& arguments) {
    Settings settings = arguments.common.settings();
    const int needed = arguments.clients + arguments.bots;
    const int seats = arguments.players > 0 ? arguments.players : max_players;
    if (needed > seats)
        throw UsageError(text("--clients and --bots need ", needed, " seats, but there are ", seats));
    settings.rules.players = std::max(needed, arguments.players);
    return settings;
}

template <class Read> std::uint64_t sum_over_clients(const VirtualMatch& match, Read read) {
    std::uint64_t sum = 0;
    for (const VirtualClient& client : match.clients()) sum += std::invoke(read, client);
    return sum;
}

/// Bytes are counted as they enter the link, whether or not they come out.
ClientReport report_of(const VirtualMatch& match, const VirtualClient& client) {
    const tw::LinkTraffic traffic = match.network().traffic(client.address);
    return {client.session(), client.tally, traffic.down, traffic.up, match.elapsed()};
}

/// As the server counts them, which it does while the client is connected.
tw::InputStats inputs_of(const VirtualMatch& match, const VirtualClient& client) {
    return match.server().stats(client.id).value_or(tw::RemoteClientStats{}).inputs;
}

std::string progress(const VirtualMatch& match) {
    const tw::InputStats inputs = match.server().stats().inputs;
    const auto rollbacks = [](const VirtualClient& client) { return client.session().stats().rollbacks; };
    return text(progress_line(match.now(), match.server().timeline()), "  ",
                counted(sum_over_clients(match, rollbacks), "rollback"), ", ",
                percent(inputs.late, inputs.simulated), " of inputs late");
}

std::vector<std::string> summary_of(const VirtualMatch& match) {
    std::vector<std::vector<std::string>> rows{
        {"client", "rollbacks", "mean depth", "mean lead", "late inputs", "B/s down", "B/s up", "resyncs"}};
    for (const VirtualClient& client : match.clients()) {
        const ClientReport report = report_of(match, client);
        const tw::ClientStats stats = client.session().stats();
        const tw::InputStats inputs = inputs_of(match, client);
        rows.push_back({text(client.id), text(stats.rollbacks), report.mean_rollback_depth(),
                        fixed(client.tally.mean_lead_frames(), 1), percent(inputs.late, inputs.simulated),
                        report.bytes_per_second(report.down), report.bytes_per_second(report.up),
                        text(stats.resyncs)});
    }
    std::vector<std::string> lines = server_summary(match.server(), match.server_host());
    std::ranges::move(table(rows), std::back_inserter(lines));
    lines.push_back(text("Checksums: ", sum_over_clients(match, &VirtualClient::mismatched_frames), " of ",
                         sum_over_clients(match, &VirtualClient::compared_frames),
                         " final frames differ from the server's."));
    for (const VirtualClient& client : match.clients()) {
        std::ranges::move(report_of(match, client).repair_lines(text("Client ", client.id)),
                          std::back_inserter(lines));
    }
    return lines;
}

Json json_of(const VirtualMatch& match) {
    std::vector<Json> clients;
    for (const VirtualClient& client : match.clients()) {
        const tw::InputStats inputs = inputs_of(match, client);
        Json json = report_of(match, client).json();
        json.add({{"connected", !client.tally.end()},
                  {"inputs", inputs.simulated},
                  {"down_rate_once_joined", match.down_rate_once_joined(client)},
                  {"compared_frames", client.compared_frames},
                  {"mismatched_frames", client.mismatched_frames}});
        if (inputs.simulated > 0) json.add({{"late_inputs", inputs.late}});
        clients.push_back(json);
    }
    return {{"seconds", to_seconds(match.elapsed())},
            {"server", server_json(match.server(), match.server_host())},
            {"clients", clients},
            {"compared_frames", sum_over_clients(match, &VirtualClient::compared_frames)},
            {"mismatched_frames", sum_over_clients(match, &VirtualClient::mismatched_frames)}};
}

Json json_of(const SmoothingReport& smoothing) {
    const auto figures = [](const DrawingQuality& quality) {
        return Json{{"jump_p99", quality.jump_p99()}, {"mean_error", quality.mean_error()}};
    };
    return {{"smoothing", Json{{"on", figures(smoothing.on)},
                               {"off", figures(smoothing.off)},
                               {"samples", smoothing.on.samples()}}}};
}

void add_outcome(const Corruption& corruption, std::vector<std::string>& summary, Json& json) {
    if (!corruption.ball()) return;
    const std::optional<tw::Duration> took = corruption.repaired_after();
    summary.push_back(
        text("Entity ", to_string(corruption.ball()), " was corrupted, and ",
             took ? text("right again after ", fixed(to_seconds(*took), 3), " s.") : "still is."));
    json.add(
        {{"corruption", Json{{"entity", to_string(corruption.ball())},
                             {"repaired_after_seconds", took ? Json(to_seconds(*took)) : Json(nullptr)}}}});
}

void plant(const MatchArguments& arguments, const Settings& settings, Corruption& corruption,
           VirtualClientOptions& client) {
    client.faulty = !arguments.plant.empty();
    if (arguments.plant == "drift") client.game = make_drifting_game(settings.rules);
    if (arguments.plant != "corruption") return;
    client.after_update = [&corruption, also = std::move(client.after_update)](tw::Client& session,
                                                                               tw::Time now) {
        if (also) also(session, now);
        corruption.note(session, now);
    };
}

void judge(const VirtualMatch& match) {
    for (const VirtualClient& client : match.clients()) {
        const std::string who = text("client ", client.id);
        if (client.mismatched_frames > 0) {
            throw RunError(
                text(who, " differs from the server in ", counted(client.mismatched_frames, "final frame")));
        }
        if (client.tally.end()) throw RunError(text(who, " was disconnected: ", client.tally.end()->text));
        if (client.compared_frames == 0 && !stop_requested()) {
            throw RunError(text(who, " has no final frame to compare with the server's, and is still ",
                                to_string(client.session().state())));
        }
    }
}

void run(const MatchArguments& arguments) {
    const Settings settings = settings_of(arguments);
    const tw::LinkOptions link = arguments.link.link();
    std::vector<Controller> controllers =
        deal_controllers(arguments.pad_folder, arguments.clients, settings.seed);
    RecordFile record(arguments.common);
    ChecksumFile checksums(arguments.common.checksums);

    const tw::Duration length = arguments.common.duration();
    Corruption corruption(tw::Time(arguments.plant_at >= 0 ? from_seconds(arguments.plant_at) : length / 2),
                          settings.seed);
    SmoothingReport smoothing;
    VirtualMatch match(
        {.settings = settings,
         .bots = arguments.bots,
         .on_checksum = [&](tw::Frame frame, std::uint64_t sum) { checksums.write(frame, sum); }});
    const auto delay = [&](tw::ClientOptions& options) {
        options.input_delay = input_delay_flag(arguments.input_delay, settings);
    };
    for (Controller& controller : controllers) {
        VirtualClientOptions client{
            .controller = std::move(controller),
            .link = link,
            .configure = delay,
            .after_update = arguments.common.json ? measure_smoothing(match.server(), smoothing) : nullptr};
        if (match.clients().empty()) plant(arguments, settings, corruption, client);
        match.add_client(std::move(client));
    }

    record.follow(match.clients().front());

    catch_stop_signals();
    const Output output(arguments.common.json);
    output.say(text("A match in virtual time: ", describe(settings), '.'));
    Every progress_time(std::max<tw::Duration>(1s, std::chrono::floor<std::chrono::seconds>(length / 6)));
    while (match.elapsed() < length && !stop_requested()) {
        match.run_for(std::min<tw::Duration>(100ms, length - match.elapsed()));
        if (progress_time.due(match.now())) output.say(progress(match));
    }
    std::vector<std::string> summary = summary_of(match);
    Json json = json_of(match).add(json_of(smoothing));
    add_outcome(corruption, summary, json);
    output.finish(summary, json);
    checksums.close();
    record.close();
    judge(match);
}

} // namespace

void add_match_command(CommandLine& line) {
    line.add<MatchArguments>("match", "Run a server and its clients over simulated links, in virtual time",
                             declare, run);
}

} // namespace pitch
