#include "pitch/cli/charts.hpp"
#include "pitch/cli/errors.hpp"
#include "pitch/cli/options.hpp"
#include "pitch/cli/output.hpp"
#include "pitch/cli/text.hpp"
#include "pitch/commands/commands.hpp"
#include "pitch/run/virtual_match.hpp"

#include <cmath>

namespace pitch {
namespace {

struct BandwidthArguments {
    Settings settings{.config = {.balls = 1000}};
    LinkArguments link;
    double seconds = 10;
    std::string pad_folder;
    std::string svg_file;
    bool json = false;
};

void declare(Flags& flags, BandwidthArguments& arguments) {
    flags.text("--pads DIR", arguments.pad_folder,
               "Clients play DIR/1.csv, DIR/2.csv and so on, not as bots");
    flags.text("--svg FILE", arguments.svg_file, "Draw the curves");
    flags.number("--seconds S", arguments.seconds, 2, 3600, "The length of each match");
    flags.number("--clients N", arguments.settings.rules.players, 1, max_players, "Clients in each match");
    flags.number("--balls N", arguments.settings.config.balls, 20, max_balls, "Balls in the largest match");
    flags.number("--seed N", arguments.settings.seed, "Of everything that is random");
    flags.toggle("--json", arguments.json, "Print one JSON object at the end, and nothing else");
    add_link_flags(flags, arguments.link);
}

/// The most bytes a second that any client was sent once it had joined.
double worst_rate(const BandwidthArguments& arguments, tw::Replication replication, int balls) {
    Settings settings = arguments.settings;
    settings.replication = replication;
    settings.config.balls = balls;
    const tw::LinkOptions link = arguments.link.link();
    VirtualMatch match({.settings = settings, .compare = false});
    for (Controller& controller :
         deal_controllers(arguments.pad_folder, settings.rules.players, settings.seed)) {
        match.add_client({.controller = std::move(controller), .link = link});
    }
    match.run_for(from_seconds(arguments.seconds));

    double worst = 0;
    for (const VirtualClient& client : match.clients()) {
        const std::optional<double> rate = match.down_rate_once_joined(client);
        if (!rate) throw RunError("a client never came to play, so nothing was measured. Raise --seconds.");
        worst = std::max(worst, *rate);
    }
    return worst;
}

void run(const BandwidthArguments& arguments) {
    const SvgFile svg(arguments.svg_file);
    Chart chart{"What a client is sent once it has joined", "balls", "kB/s, with headers", {1}};
    for (const int tenths : {1, 3, 6, 10})
        chart.xs.push_back(std::floor(arguments.settings.config.balls * tenths / 10.0));

    const Output output(arguments.json);
    output.say(text(chart.title, ": ", chart.y_label, '.'));
    for (const tw::Replication replication : {tw::Replication::state, tw::Replication::lean}) {
        Curve& curve = chart.curves.emplace_back(Curve{std::string(to_string(replication))});
        for (const double balls : chart.xs)
            curve.ys.push_back(worst_rate(arguments, replication, static_cast<int>(balls)) / 1000);
    }
    output.finish(table_of(chart), json_of(chart, "balls", "kilobytes_per_second"));
    svg.write(chart);
}

} // namespace

void add_bandwidth_command(CommandLine& line) {
    line.add<BandwidthArguments>(
        "bandwidth", "Measure bytes against world size, for state and lean replication", declare, run);
}

} // namespace pitch
