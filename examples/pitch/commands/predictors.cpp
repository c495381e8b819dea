#include "pitch/cli/charts.hpp"
#include "pitch/cli/errors.hpp"
#include "pitch/cli/options.hpp"
#include "pitch/cli/output.hpp"
#include "pitch/cli/text.hpp"
#include "pitch/commands/commands.hpp"
#include "pitch/measure/smoothing_meter.hpp"
#include "pitch/run/virtual_match.hpp"

#include <timewarp/game/predictors.hpp>

namespace pitch {
namespace {

struct PredictorsArguments {
    CommonArguments common{.seconds = 60};
    std::string pad_folder;
    std::string svg_file;
};

void declare(Flags& flags, PredictorsArguments& arguments) {
    flags.text("--pads DIR", arguments.pad_folder,
               "Clients play DIR/1.csv, DIR/2.csv and so on, not as bots");
    flags.text("--svg FILE", arguments.svg_file, "Draw the curves");
    flags.number("--seconds S", arguments.common.seconds, 3, 3600, "The length of each match");
    flags.number("--clients N", arguments.common.chosen.rules.players, 2, max_players,
                 "Clients in each match");
    flags.toggle("--json", arguments.common.json, "Print one JSON object at the end, and nothing else");
    add_match_flags(flags, arguments.common);
}

struct NamedPredictor {
    std::string name;
    tw::Predictor<Pad> predict;
};

std::vector<NamedPredictor> predictors(int tick_rate) {
    const auto fade = [&](int hold_ms, int fade_ms) {
        const tw::FadeOptions frames{hold_ms * tick_rate / 1000, fade_ms * tick_rate / 1000};
        return NamedPredictor{text("hold ", hold_ms, " ms, fade ", fade_ms, " ms"),
                              tw::fade_to_neutral(frames, &Pad::x, &Pad::y)};
    };
    return {{"repeat", tw::repeat_input<Pad>()},
            fade(50, 100),
            fade(50, 300),
            fade(150, 200),
            {"neutral", [](const Pad&, tw::Frame) { return Pad{}; }}};
}

/// The mean distance, in centimetres, from where clients predict other footballers to where those really are.
double prediction_error(const PredictorsArguments& arguments, const NamedPredictor& predictor,
                        double round_trip_ms) {
    Settings settings = arguments.common.settings();
    settings.rules.predict = predictor.predict;
    SmoothingReport report;
    VirtualMatch match({.settings = settings, .compare = false});
    for (Controller& controller :
         deal_controllers(arguments.pad_folder, settings.rules.players, settings.seed)) {
        match.add_client({.controller = std::move(controller),
                          .link = LinkArguments{.round_trip_ms = round_trip_ms}.link(),
                          .after_update = measure_smoothing(match.server(), report)});
    }
    match.run_for(arguments.common.duration());
    if (report.off.samples() == 0)
        throw RunError("no client came to play, so nothing was measured. Raise --seconds.");
    return 100 * report.off.mean_error();
}

void run(const PredictorsArguments& arguments) {
    const SvgFile svg(arguments.svg_file);
    Chart chart{"How far other players are from where they are predicted",
                "round trip (ms)",
                "mean error (cm)",
                {0, 50, 100, 150, 200, 250, 300}};
    const Output output(arguments.common.json);
    output.say(text(chart.title, ": ", chart.y_label, '.'));
    for (const NamedPredictor& predictor : predictors(arguments.common.chosen.rules.tick_rate)) {
        Curve& curve = chart.curves.emplace_back(Curve{predictor.name});
        for (const double round_trip : chart.xs)
            curve.ys.push_back(prediction_error(arguments, predictor, round_trip));
    }
    output.finish(table_of(chart), json_of(chart, "rtt_ms", "mean_error_cm"));
    svg.write(chart);
}

} // namespace

void add_predictors_command(CommandLine& line) {
    line.add<PredictorsArguments>(
        "predictors", "Measure prediction error against round trip, for each input predictor", declare, run);
}

} // namespace pitch
