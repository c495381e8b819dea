#include "record/survey.hpp"
#include "verify/words.hpp"

#include <timewarp/game/game.hpp>
#include <timewarp/record/report.hpp>

#include <algorithm>

namespace timewarp {
namespace {

using detail::figure;
using detail::Html;
using detail::Sample;
using detail::Survey;
using Look = detail::Series::Look;

constexpr std::size_t most_causes = 20;

constexpr Html::Pattern page_start = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{}: timewarp report</title>
<style>
:root { color-scheme: light dark; --paper: #fff; --ink: #1c2128; --faint: #59636e; --rule: #d9dee4;
        --first: #2f74c8; --second: #c25e00; --alarm: #c8202f; }
@media (prefers-color-scheme: dark) {
  :root { --paper: #14171c; --ink: #e4e8ed; --faint: #9aa4af; --rule: #333b45;
          --first: #64a6f5; --second: #f2a04d; --alarm: #ff707a; } }
body { max-width: 960px; margin: 2rem auto; padding: 0 1rem; background: var(--paper); color: var(--ink);
       font: 15px/1.45 system-ui, sans-serif; }
h1, h3, p, td { overflow-wrap: anywhere; }
h1 { margin-bottom: 0; } h2 { margin: 2rem 0 0; font-size: 1.2rem; } h3 { font-size: 1rem; }
p { margin: .3rem 0; } .note, .legend, dt, th { color: var(--faint); } .alarm { color: var(--alarm); }
dl { display: flex; flex-wrap: wrap; gap: .8rem 2.4rem; margin: 1.4rem 0; } dd { margin: 0; font-size: 1.5rem; }
table { width: 100%; margin: .6rem 0; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem 1rem .3rem 0; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: top; }
th { font-weight: 500; } td:first-child { min-width: 9rem; } .number { text-align: right; white-space: nowrap; }
.code { font-family: ui-monospace, monospace; font-size: .9em; }
.share { height: 3px; background: var(--first); }
.first { --colour: var(--first); } .second { --colour: var(--second); } .mark { --colour: var(--alarm); }
.legend span { display: inline-block; width: 14px; height: 3px; margin: 0 .4rem 0 1.2rem; vertical-align: middle;
               background: var(--colour); }
.legend span:first-child { margin-left: 0; } .legend .bars { height: 10px; } .legend .mark { width: 2px; height: 14px; }
svg text { fill: var(--faint); font-size: 12px; } path { fill: none; stroke: var(--colour, var(--rule)); }
.bars { stroke-width: 3; opacity: .5; } path.mark { stroke-width: 2; stroke-dasharray: 5 3; }
path.line { stroke-width: 1.6; stroke-linejoin: round; stroke-linecap: round; }
</style>
<h1>{}</h1>
)";

std::string count(std::uint64_t number) {
    return figure(static_cast<double>(number));
}

void add_summary(Html& html, const RecordingInfo& info, const Survey& survey) {
    const double seconds = static_cast<double>(info.frames()) / info.game.tick_rate;
    html.add(R"(<p class="note">{} Frames {} to {} at {} a second, {} players, seed {}.</p>)",
             {info.role == Role::client ? "A client's recording." : "A server's or a peer's recording.",
              std::to_string(info.segments.front().first), std::to_string(info.segments.back().last),
              std::to_string(info.game.tick_rate), std::to_string(info.game.max_players),
              std::to_string(info.seed)});
    if (info.ending != RecordingInfo::Ending::finished) {
        html.add(R"(<p class="alarm">The file is {} after that frame.</p>)",
                 {info.ending == RecordingInfo::Ending::damaged ? "damaged" : "cut short"});
    }

    double replayed = 0;
    for (const Sample& depth : survey.depths) replayed += depth.value;
    const auto tile = [&](std::string_view name, const std::string& value, std::string_view unit = "") {
        html.add("<div><dt>{}</dt><dd>{}{}</dd></div>", {name, value, unit});
    };
    html.add("\n<dl>");
    tile("Played", figure(seconds), " s");
    tile("Rollbacks", count(survey.depths.size()));
    if (!survey.depths.empty())
        tile("Mean depth", figure(replayed / static_cast<double>(survey.depths.size())), " frames");
    if (!survey.received.empty()) {
        tile("Received", figure(survey.mean_received), " B/s");
        tile("Sent", figure(survey.mean_sent), " B/s");
    }
    tile("Resets", count(info.segments.size() - 1));
    tile("Desyncs", count(info.desyncs.size()));
    html.add("</dl>\n");
}

void add_heading(Html& html, std::string_view title, std::string_view note) {
    html.add("<h2>{}</h2>\n<p class=\"note\">{}</p>\n", {title, note});
}

void add_rollback_chart(Html& html, std::string_view title, std::string_view note, const Survey& survey,
                        std::span<const Sample> samples) {
    add_heading(html, title, samples.empty() ? "There was no rollback." : note);
    if (samples.empty()) return;
    add_chart(html, title, survey.axis,
              {{"greatest", samples, Look::bars_of_greatest}, {"mean", samples, Look::line_of_mean}});
}

void add_charts(Html& html, const Survey& survey) {
    add_rollback_chart(html, "Rollback depth", "Frames that each rollback replayed.", survey, survey.depths);
    const bool measured = !survey.errors.empty();
    add_rollback_chart(html, "Prediction error",
                       measured ? "How far each rollback moved the present, in the game's own units."
                                : "Logged values that each rollback corrected. For distances, set "
                                  "RecorderOptions::prediction_error.",
                       survey, measured ? survey.errors : survey.corrections);

    add_heading(html, "Bandwidth",
                survey.received.empty()
                    ? "None was recorded. Call Recorder::note_traffic() after each update."
                    : "Bytes a second.");
    if (survey.received.empty()) return;
    add_chart(html, "Bandwidth", survey.axis,
              {{"received", survey.received, Look::line_of_mean}, {"sent", survey.sent, Look::line_of_mean}});
}

void add_causes(Html& html, const Survey& survey) {
    if (survey.causes.empty()) return;
    add_heading(html, "Causes of rollbacks",
                "The earliest thing that each rollback found to be predicted wrongly.");
    html.add(R"(<table><tr><th>Cause<th class="number">Rollbacks<th class="number">Share)"
             R"(<th class="number">Frames replayed<th>The deepest)");
    const std::size_t shown = std::min(survey.causes.size(), most_causes);
    for (const detail::CauseTally& cause : std::span(survey.causes).first(shown)) {
        const std::string share = detail::fixed(
            100 * static_cast<double>(cause.rollbacks) / static_cast<double>(survey.depths.size()), 1);
        html.add(
            "\n"
            R"(<tr><td>{}<div class="share" style="width: {}%"></div><td class="number">{}<td class="number">{}%)"
            R"(<td class="number">{}<td class="code">{})",
            {cause.name, share, count(cause.rollbacks), share, count(cause.replayed_frames), cause.example});
    }
    html.add("</table>\n");
    if (shown < survey.causes.size())
        html.add(R"(<p class="note">And {} rarer causes.</p>)", {count(survey.causes.size() - shown)});
}

void add_differences(Html& html, const Desync& desync, const detail::Sides& sides) {
    if (desync.differences.empty()) return html.add("<p>{}</p>\n", {detail::why_no_differences(desync)});
    html.add("<table><tr><th>In frame {}<th>{}<th>{}",
             {std::to_string(desync.compared_frame), sides.ours, sides.theirs});
    for (const StateDifference& difference : desync.differences) {
        html.add("\n<tr><td>{}<td class=\"code\">{}<td class=\"code\">{}",
                 {place_of(difference), difference.ours, difference.theirs});
    }
    html.add("</table>\n");
    if (desync.unlisted_differences > 0)
        html.add(R"(<p class="note">And {} more.</p>)", {count(desync.unlisted_differences)});
}

void add_desync(Html& html, const Desync& desync) {
    const detail::Sides sides = detail::sides_of(desync);
    html.add("<h3 class=\"alarm\">{}</h3>\n", {detail::headline_of(desync)});
    if (!desync.system.empty())
        html.add("<p>The runs first differ after the system \"{}\".</p>\n", {desync.system});
    if (!advice(desync.cause).empty()) html.add("<p>Likely cause: {}</p>\n", {advice(desync.cause)});
    add_differences(html, desync, sides);

    html.add("<details><summary>Checksums</summary><table><tr><th>Frame<th>{}<th>{}",
             {sides.ours, sides.theirs});
    for (const ChecksumMismatch& mismatch : desync.mismatches) {
        html.add("\n<tr class=\"code\"><td>{}<td>{}<td>{}",
                 {std::to_string(mismatch.frame), detail::hexadecimal(mismatch.ours),
                  detail::hexadecimal(mismatch.theirs)});
    }
    html.add("</table></details>\n");
}

} // namespace

Result<std::string> html_report(const Game& game, const Recording& recording) {
    const std::shared_ptr<const detail::Rules> rules = detail::rules_of(game);
    if (std::string reason = objection(recording, *rules); !reason.empty()) return Failure{std::move(reason)};
    const RecordingInfo& info = recording.info();
    const Survey survey = survey_of(detail::data_of(recording), rules);
    const std::string_view title = info.title.empty() ? std::string_view("Recording") : info.title;

    Html html;
    html.add(page_start, {title, title});
    add_summary(html, info, survey);
    if (!info.desyncs.empty()) html.add("<h2>Desyncs</h2>\n");
    for (const Desync& desync : info.desyncs) add_desync(html, desync);
    add_charts(html, survey);
    add_causes(html, survey);
    html.add("</html>\n");
    return html.take();
}

} // namespace timewarp
