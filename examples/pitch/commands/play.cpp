#include "pitch/cli/errors.hpp"
#include "pitch/cli/options.hpp"
#include "pitch/cli/output.hpp"
#include "pitch/cli/real_time.hpp"
#include "pitch/cli/record_file.hpp"
#include "pitch/cli/reports.hpp"
#include "pitch/commands/commands.hpp"
#include "pitch/run/virtual_match.hpp"
#include "pitch/window/game_window.hpp"

namespace pitch {
namespace {

using namespace std::chrono_literals;

/// With no display, the match runs as fast as it can, in steps of this length, for this long.
constexpr tw::Duration unseen_step = tw::Duration(1s) / 60;
constexpr tw::Duration unseen_duration = 10s;
/// The whole match, server and all, stands still through the rest of a longer hitch.
constexpr tw::Duration longest_step = 100ms;

struct PlayArguments {
    CommonArguments common;
    LinkArguments link{.round_trip_ms = 100, .jitter_ms = 10, .loss_percent = 2};
    ControllerArguments player;
    WindowOptions window;
};

void declare(Flags& flags, PlayArguments& arguments) {
    flags.number("--players N", arguments.common.chosen.rules.players, 1, max_players, "You and the bots");
    add_controller_flags(flags, arguments.player);
    add_window_flags(flags, arguments.window);
    add_link_flags(flags, arguments.link);
    add_match_flags(flags, arguments.common);
    add_run_flags(flags, arguments.common);
}

/// The client is updated once for each frame that is drawn, as a game's would be.
void play(VirtualMatch& match, VirtualClient& you, GameWindow& window, tw::Duration length) {
    const Stopwatch clock;
    const tw::Time end = match.now() + length;
    tw::Time last_frame;
    while (match.now() < end && window.poll() && !stop_requested() && !you.tally.end()) {
        const tw::Time this_frame = window.seen() ? clock.now() : last_frame + unseen_step;
        const tw::Duration step = std::min({this_frame - last_frame, longest_step, end - match.now()});
        last_frame = this_frame;

        if (!you.options.controller) window.give_input(you.session());
        you.next_update = match.now() + step;
        match.run_for(step);
        window.update(you.session(), match.now());
        if (window.draw(you.session(), &you.options.link))
            match.network().set_link(you.address, you.options.link);
    }
}

void run(const PlayArguments& arguments) {
    const Settings settings = arguments.common.settings();
    VirtualClientOptions client{.controller = arguments.player.controller(~settings.seed),
                                .link = arguments.link.link()};
    RecordFile record(arguments.common);
    ChecksumFile checksums(arguments.common.checksums);
    catch_stop_signals();
    const std::unique_ptr<GameWindow> window = value_or_throw<RunError>(open_window(arguments.window));

    VirtualMatch match(
        {.settings = settings,
         .bots = settings.rules.players - 1,
         .on_checksum = [&](tw::Frame frame, std::uint64_t sum) { checksums.write(frame, sum); }});
    VirtualClient& you = match.add_client(std::move(client));
    record.follow(you);
    play(match, you, *window,
         window->seen() || arguments.common.seconds > 0 ? arguments.common.duration() : unseen_duration);
    const std::optional<std::string> failure = window->finish(you.session(), &you.options.link);

    const tw::LinkTraffic traffic = match.network().traffic(you.address);
    const ClientReport report{you.session(), you.tally, traffic.down, traffic.up, match.elapsed()};
    Output(arguments.common.json).finish(report.summary(), report.json());
    checksums.close();
    record.close();
    if (failure) throw RunError(*failure);
    if (you.tally.end()) throw RunError("you were disconnected: " + you.tally.end()->text);
    if (you.mismatched_frames > 0) throw RunError("your final frames differ from the server's");
}

} // namespace

void add_play_command(CommandLine& line) {
    line.add<PlayArguments>("play", "Play against bots in a window, over a link that you can spoil", declare,
                            run);
}

} // namespace pitch
