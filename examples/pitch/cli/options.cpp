#include "pitch/cli/options.hpp"

#include "pitch/cli/errors.hpp"
#include "pitch/cli/text.hpp"
#include "pitch/control/bot.hpp"
#include "pitch/control/pad_file.hpp"

#include <timewarp/asio/udp_transport.hpp>

#include <algorithm>
#include <cstdio>
#include <filesystem>

namespace pitch {
namespace {

constexpr double longest_run_seconds = 1e8;
constexpr double longest_delay_ms = 10'000;

/// In the order of tw::LogLevel.
std::vector<std::string> log_levels() {
    return {"debug", "info", "warning", "error"};
}

void write_log_line(tw::LogLevel level, std::string_view line) {
    std::fputs(text(to_string(level), ": ", line, '\n').c_str(), stderr);
}

} // namespace

Settings CommonArguments::settings() const {
    const std::vector<std::string> levels = log_levels();
    Settings complete = chosen;
    complete.log = {write_log_line,
                    static_cast<tw::LogLevel>(std::ranges::find(levels, log_level) - levels.begin())};
    complete.replication = replication == "lean" ? tw::Replication::lean : tw::Replication::state;
    return complete;
}

tw::Duration CommonArguments::duration() const {
    return seconds > 0 ? from_seconds(seconds) : tw::Duration::max();
}

void add_run_flags(Flags& flags, CommonArguments& arguments) {
    flags.number("--seconds S", arguments.seconds, 0.001, longest_run_seconds,
                 arguments.seconds > 0 ? "How long to run" : "How long to run, if not until Ctrl-C");
    flags.text("--checksums FILE", arguments.checksums, "Write a line FRAME HEX for each final frame");
    flags.text("--record FILE", arguments.record, "Write a recording, for replay and report");
    flags.toggle("--json", arguments.json, "Print one JSON object at the end, and nothing else");
    flags.choice("--log-level", arguments.log_level, log_levels(),
                 "The least that is logged to standard error");
}

void add_rules_flags(Flags& flags, CommonArguments& arguments) {
    Settings& settings = arguments.chosen;
    flags.number("--tick-rate HZ", settings.rules.tick_rate, min_tick_rate, max_tick_rate, "Frames a second");
    flags.number("--balls N", settings.config.balls, 1, max_balls, "Balls on the field");
    flags.number("--match-seconds S", settings.config.seconds, 1, max_match_seconds,
                 "From kick-off to full time");
    flags.number("--seed N", settings.seed, "Of everything that is random");
}

void add_match_flags(Flags& flags, CommonArguments& arguments) {
    Settings& settings = arguments.chosen;
    add_rules_flags(flags, arguments);
    flags.number("--snapshot-rate HZ", settings.snapshot_rate, 2, max_tick_rate, "Snapshots a second");
    flags.number("--window FRAMES", settings.window, 1, 4096, "The deepest rollback, if not a second's");
    flags.choice("--replication", arguments.replication, {"state", "lean"},
                 "What the server sends: all that changed, or inputs and checksums");
}

tw::InputDelay input_delay_flag(int frames, const Settings& settings) {
    if (frames > settings.rules.tick_rate) {
        throw UsageError(text("--input-delay ", frames, " is more than a second at --tick-rate ",
                              settings.rules.tick_rate));
    }
    return tw::InputDelay::fixed(frames);
}

tw::LinkOptions LinkArguments::link() const {
    tw::LinkOptions link{.round_trip = from_seconds(round_trip_ms / 1000),
                         .jitter = from_seconds(jitter_ms / 1000),
                         .loss_percent = loss_percent,
                         .duplicate_percent = duplicate_percent,
                         .corrupt_percent = corrupt_percent};
    if (!trace.empty()) {
        link.trace_up = value_or_throw<UsageError>(tw::LinkTrace::load(trace + ".up"));
        link.trace_down = value_or_throw<UsageError>(tw::LinkTrace::load(trace + ".down"));
    }
    return link;
}

void add_link_flags(Flags& flags, LinkArguments& arguments) {
    flags.number("--rtt MS", arguments.round_trip_ms, 0, longest_delay_ms, "The round trip");
    flags.number("--jitter MS", arguments.jitter_ms, 0, longest_delay_ms, "Plus or minus, each way");
    flags.number("--loss PCT", arguments.loss_percent, 0, 100, "Datagrams lost, each way");
    flags.number("--duplicate PCT", arguments.duplicate_percent, 0, 100, "Datagrams that come twice");
    flags.number("--corrupt PCT", arguments.corrupt_percent, 0, 100, "Datagrams with one bit flipped");
    flags.text("--trace PREFIX", arguments.trace, "A recorded bottleneck: PREFIX.up and PREFIX.down");
}

Controller ControllerArguments::controller(std::uint64_t seed) const {
    if (!pad_file.empty()) return play_pads(value_or_throw<UsageError>(load_pads(pad_file)));
    return bot ? make_bot(seed) : Controller{};
}

void add_controller_flags(Flags& flags, ControllerArguments& arguments) {
    const Flag bot = flags.toggle("--bot", arguments.bot, "Let a bot play");
    flags.text("--pad FILE", arguments.pad_file, "Play a recorded gamepad").excludes(bot);
}

void add_window_flags(Flags& flags, WindowOptions& options) {
    flags.text("--screenshot FILE", options.screenshot, "Save the last frame as a PNG, even with no display");
    flags.toggle("--ghosts", options.ghosts, "Show the server's positions from the start");
}

std::vector<Controller> deal_controllers(const std::string& folder, int count, std::uint64_t seed) {
    std::vector<Controller> controllers;
    tw::Random seeds(~seed); // Not those of the server's own bots.
    for (int number = 1; std::ssize(controllers) < count; ++number) {
        const auto path = [&] { return (std::filesystem::path(folder) / text(number, ".csv")).string(); };
        if (!folder.empty() && number > 1 && !std::filesystem::exists(path())) number = 1;
        const ControllerArguments one{.bot = true, .pad_file = folder.empty() ? "" : path()};
        controllers.push_back(one.controller(seeds.next()));
    }
    return controllers;
}

tw::Address resolve_flag(const std::string& flag, const std::string& host_and_port) {
    const std::size_t colon = host_and_port.rfind(':');
    std::istringstream after_colon(colon == std::string::npos ? "" : host_and_port.substr(colon + 1));
    int port = 0;
    if (colon == 0 || !(after_colon >> port) || !after_colon.eof() || port < 1 || port > UINT16_MAX) {
        throw UsageError(text(flag, " takes HOST:PORT, such as 127.0.0.1:7777, not \"", host_and_port, '"'));
    }
    return value_or_throw<RunError>(tw::resolve(host_and_port));
}

} // namespace pitch
