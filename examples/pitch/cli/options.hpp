#pragma once

#include "pitch/cli/command_line.hpp"
#include "pitch/control/controller.hpp"
#include "pitch/run/settings.hpp"
#include "pitch/window/game_window.hpp"

#include <timewarp/net/simulated_network.hpp>

// The groups of flags that several commands share.

namespace pitch {

/// What every command that runs a match takes.
struct CommonArguments {
    double seconds = 0; ///< 0 runs until the process is asked to stop.
    Settings chosen{};  ///< Read it through settings(), which completes it.
    std::string replication = "state";
    std::string checksums{};
    std::string record{};
    /// Most commands say for themselves what went wrong, and a warning would only say it twice.
    std::string log_level = "error";
    bool json = false;

    /// With a log to standard error.
    [[nodiscard]] Settings settings() const;
    /// `seconds`, or for ever.
    [[nodiscard]] tw::Duration duration() const;
};

/// --seconds, --checksums, --record, --json and --log-level.
void add_run_flags(Flags& flags, CommonArguments& arguments);
/// --tick-rate, --balls, --match-seconds and --seed.
void add_rules_flags(Flags& flags, CommonArguments& arguments);
/// Those, and --snapshot-rate, --window and --replication.
void add_match_flags(Flags& flags, CommonArguments& arguments);

/// What --input-delay asks for, which may be at most a second's frames.
[[nodiscard]] tw::InputDelay input_delay_flag(int frames, const Settings& settings);

/// A simulated link.
struct LinkArguments {
    double round_trip_ms = 0;
    double jitter_ms = 0;
    double loss_percent = 0;
    double duplicate_percent = 0;
    double corrupt_percent = 0;
    std::string trace{};

    /// Reads the trace, if there is one.
    [[nodiscard]] tw::LinkOptions link() const;
};

/// --rtt, --jitter, --loss, --duplicate, --corrupt and --trace.
void add_link_flags(Flags& flags, LinkArguments& arguments);

/// Who plays, where there is no window.
struct ControllerArguments {
    bool bot = false;
    std::string pad_file{};

    /// Empty if neither was given.
    [[nodiscard]] Controller controller(std::uint64_t seed) const;
};

/// --bot and --pad.
void add_controller_flags(Flags& flags, ControllerArguments& arguments);

/// --screenshot and --ghosts.
void add_window_flags(Flags& flags, WindowOptions& options);

/// Controllers for `count` players: bots if `folder` is empty, and otherwise its files 1.csv, 2.csv and so
/// on, which are dealt again if there are too few.
[[nodiscard]] std::vector<Controller> deal_controllers(const std::string& folder, int count,
                                                       std::uint64_t seed);

/// Looks up the HOST:PORT that was given to `flag`.
[[nodiscard]] tw::Address resolve_flag(const std::string& flag, const std::string& host_and_port);

} // namespace pitch
