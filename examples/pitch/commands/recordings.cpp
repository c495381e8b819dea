#include "pitch/cli/desyncs.hpp"
#include "pitch/cli/errors.hpp"
#include "pitch/cli/output.hpp"
#include "pitch/cli/real_time.hpp"
#include "pitch/cli/reports.hpp"
#include "pitch/cli/text.hpp"
#include "pitch/commands/commands.hpp"
#include "pitch/faults/faults.hpp"

#include <timewarp/record/playback.hpp>
#include <timewarp/record/report.hpp>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <iostream>
#include <system_error>

namespace pitch {
namespace {

using Ending = tw::RecordingInfo::Ending;

/// The nearest game that pitch can make. If that is not the recording's, the library says how it differs.
tw::Game game_of(const tw::Recording& recording) {
    const tw::GameOptions& recorded = recording.info().game;
    return make_game({.tick_rate = std::clamp(recorded.tick_rate, min_tick_rate, max_tick_rate),
                      .players = std::min(recorded.max_players, max_players)});
}

void refuse_to_overwrite(const std::string& recording, const std::string& output) {
    std::error_code missing;
    if (!std::filesystem::equivalent(recording, output, missing)) return;
    throw UsageError(text('"', output, "\" is the recording itself: choose another name for the output"));
}

struct ReplayArguments {
    std::string file;
    std::string checksums;
    std::string fault;
    int from = -1;
    double seconds = 0;
    bool json = false;
};

void declare_replay(Flags& flags, ReplayArguments& arguments) {
    flags.text("FILE", arguments.file, "What --record wrote").required();
    flags.number("--from FRAME", arguments.from, 0, INT32_MAX, "Seek there first");
    flags.number("--seconds S", arguments.seconds, 0.001, 1e8, "How much of the match to play, if not all");
    flags.choice("--plant", arguments.fault, fault_kinds(),
                 "Play it with a faulty system added, to see that caught");
    flags.text("--checksums FILE", arguments.checksums, "Write a line FRAME HEX for each final frame");
    flags.toggle("--json", arguments.json, "Print one JSON object at the end, and nothing else");
}

std::string name_of(Ending ending) {
    return ending == Ending::finished ? "finished" : ending == Ending::cut_short ? "cut short" : "damaged";
}

std::string describe(const tw::RecordingInfo& info) {
    std::string line = text("A recording of frames ", info.segments.front().first, " to ",
                            info.segments.back().last, ", with ", counted(info.game.max_players, "player"),
                            " at ", info.game.tick_rate, " ticks a second");
    if (info.segments.size() > 1) line += text(", in ", info.segments.size(), " segments");
    return line + (info.ending == Ending::finished
                       ? "."
                       : text(". The file is ", name_of(info.ending), " after that."));
}

void play(tw::Playback& playback, double seconds, ChecksumFile& checksums) {
    const tw::Timeline& timeline = playback.timeline();
    double frames_left = seconds * timeline.clock().tick_rate;
    do {
        if (checksums.wanted() && !playback.predicted())
            checksums.write(timeline.frame(), *timeline.checksum(timeline.frame()));
    } while ((seconds == 0 || frames_left-- > 0) && !stop_requested() && playback.step());
}

void replay(const ReplayArguments& arguments) {
    const auto recording = value_or_throw<UsageError>(tw::Recording::load(arguments.file));
    const tw::RecordingInfo& info = recording.info();
    tw::Game game = game_of(recording);
    plant_fault(game, arguments.fault);
    auto playback = value_or_throw<UsageError>(tw::Playback::start(game, recording));
    if (arguments.from >= 0 && playback.seek(arguments.from) != tw::Status::ok) {
        throw UsageError(text("--from ", arguments.from, " cannot be reached. ", describe(info)));
    }
    refuse_to_overwrite(arguments.file, arguments.checksums);
    ChecksumFile checksums(arguments.checksums);

    catch_stop_signals();
    const Output output(arguments.json);
    output.say(describe(info));
    play(playback, arguments.seconds, checksums);
    output.say(
        text("At frame ", playback.timeline().frame(), ": ", score_line(playback.timeline().world()), '.'));
    for (const tw::Desync& noted : info.desyncs)
        output.say(text("The match itself had a ", in_brief(noted), '.'));

    const tw::Verification& result = playback.verification();
    output.finish(lines_of(to_string(result)), {{"frames", result.frames},
                                                {"compared_frames", result.compared_frames},
                                                {"ending", name_of(info.ending)},
                                                {"desync", desync_json(result.desync)}});
    checksums.close();
    if (result.desync) throw RunError(in_brief(*result.desync));
    if (!result) throw RunError(result.error.empty() ? "no frame was compared" : result.error);
    if (info.ending == Ending::damaged)
        throw RunError(text("the recording is damaged after frame ", info.segments.back().last));
}

struct ReportArguments {
    std::string file;
    std::string page;
};

void declare_report(Flags& flags, ReportArguments& arguments) {
    flags.text("FILE", arguments.file, "What --record wrote").required();
    flags.text("--output PAGE", arguments.page, "Where to write it, if not FILE.html; - is standard output");
}

void report(const ReportArguments& arguments) {
    const auto recording = value_or_throw<UsageError>(tw::Recording::load(arguments.file));
    const auto page = value_or_throw<UsageError>(html_report(game_of(recording), recording));
    const std::string path = arguments.page.empty() ? arguments.file + ".html" : arguments.page;
    refuse_to_overwrite(arguments.file, path);

    std::ofstream file;
    if (path != "-") file.open(path, std::ios::binary);
    if (!((path == "-" ? std::cout : file) << page << std::flush)) {
        throw RunError(text("cannot write \"", path, "\": ", std::generic_category().message(errno)));
    }
    if (path != "-") Output(false).say(text("Wrote ", path));
}

} // namespace

void add_recording_commands(CommandLine& line) {
    line.add("replay", "Play a recording, and check that it comes out the same", declare_replay, replay);
    line.add("report", "Write one HTML page about a recording", declare_report, report);
}

} // namespace pitch
