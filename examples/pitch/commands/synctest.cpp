#include "pitch/cli/desyncs.hpp"
#include "pitch/cli/errors.hpp"
#include "pitch/cli/output.hpp"
#include "pitch/cli/real_time.hpp"
#include "pitch/cli/record_file.hpp"
#include "pitch/cli/text.hpp"
#include "pitch/commands/commands.hpp"
#include "pitch/faults/faults.hpp"

#include <timewarp/codec/encode.hpp>
#include <timewarp/verify/sync_test.hpp>

#include <cmath>

namespace pitch {
namespace {

struct SyncTestArguments {
    CommonArguments common{.seconds = 10, .chosen = {.window = 7}};
    std::string fault;
    std::string pad_folder;
};

void declare(Flags& flags, SyncTestArguments& arguments) {
    Settings& settings = arguments.common.chosen;
    flags.choice("--plant", arguments.fault, fault_kinds(),
                 "Add a system with a classic fault, to see it caught");
    flags.number("--window FRAMES", settings.window, 1, 1024, "How far to roll back after each frame");
    flags.number("--players N", settings.rules.players, 1, max_players, "Footballers");
    flags.text("--pads DIR", arguments.pad_folder, "They play DIR/1.csv, DIR/2.csv and so on, not as bots");
    add_rules_flags(flags, arguments.common);
    add_run_flags(flags, arguments.common);
}

/// Gives each controller's player its input for the next frame. They all join in the first.
void give_inputs(tw::SyncTest& test, std::span<const Controller> controllers) {
    const tw::Frame frame = test.timeline().frame() + 1;
    for (tw::Player player = 0; player < std::ssize(controllers); ++player) {
        if (frame == 1) std::ignore = test.timeline().join(frame, player);
        test.set_input(player, controllers[player](test.timeline(), player, frame));
    }
}

void run(const SyncTestArguments& arguments) {
    const Settings settings = arguments.common.settings();
    const auto controllers = deal_controllers(arguments.pad_folder, settings.rules.players, settings.seed);
    ChecksumFile checksums(arguments.common.checksums);
    RecordFile record(arguments.common);

    tw::Game game = make_game(settings.rules);
    plant_fault(game, arguments.fault);
    tw::SyncTest test(
        game,
        {.check_distance = settings.window, .seed = settings.seed, .config = tw::encode(settings.config)});
    const tw::Timeline& timeline = test.timeline();
    record.follow(timeline);

    catch_stop_signals();
    const tw::Frame last = std::max(1LL, std::llround(arguments.common.seconds * settings.rules.tick_rate));
    do {
        if (checksums.wanted()) checksums.write(timeline.frame(), *timeline.checksum(timeline.frame()));
        give_inputs(test, controllers);
    } while (timeline.frame() < last && !stop_requested() && test.advance());

    const tw::SyncTestResult& result = test.result();
    if (result.desync) record.note(*result.desync);
    Output(arguments.common.json)
        .finish(lines_of(to_string(result)), {{"frames", timeline.frame()},
                                              {"compared_frames", result.compared_frames},
                                              {"desync", desync_json(result.desync)}});
    checksums.close();
    record.close();
    if (result.desync) throw RunError(in_brief(*result.desync));
    if (!result) throw RunError("no frame was compared");
}

} // namespace

void add_synctest_command(CommandLine& line) {
    line.add<SyncTestArguments>(
        "synctest", "Roll back after every frame, and compare each replay with the first run", declare, run);
}

} // namespace pitch
