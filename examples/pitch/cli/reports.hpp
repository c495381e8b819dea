#pragma once

#include "pitch/cli/json.hpp"
#include "pitch/run/client_tally.hpp"
#include "pitch/run/settings.hpp"

#include <timewarp/session/server.hpp>

// What the commands say of a match, a server and a client, to people and in JSON.

namespace pitch {

/// Such as "6 players, 1 ball, 120 ticks and 60 snapshots a second".
[[nodiscard]] std::string describe(const Settings& settings);
/// Such as "red 1 - 0 blue".
[[nodiscard]] std::string score_line(const tw::World& world);
/// The start of a line of progress: the time, the score and the match clock.
[[nodiscard]] std::string progress_line(tw::Time now, const tw::Timeline& timeline);

[[nodiscard]] std::vector<std::string> server_summary(const tw::Server& server, const tw::Host& host);
[[nodiscard]] Json server_json(const tw::Server& server, const tw::Host& host);

/// One client's run.
struct ClientReport {
    const tw::Client& client;
    const ClientTally& tally;
    tw::Traffic down;
    tw::Traffic up;
    tw::Duration elapsed;

    [[nodiscard]] std::string bytes_per_second(const tw::Traffic& traffic) const;
    [[nodiscard]] std::string mean_rollback_depth() const;
    /// Repairs, switches and the first desync. Empty if there were none.
    [[nodiscard]] std::vector<std::string> repair_lines(const std::string& who) const;
    [[nodiscard]] std::vector<std::string> summary() const;
    [[nodiscard]] Json json() const;
};

} // namespace pitch
