#pragma once

#include "pitch/rules/rules.hpp"

#include <timewarp/session/client_options.hpp>
#include <timewarp/session/server_options.hpp>

namespace pitch {

/// Hosts with another number ignore ours. It spells "pitch".
inline constexpr std::uint64_t protocol_id = 0x70'69'74'63'68;

/// All that can be chosen about a match, however it is run.
struct Settings {
    RulesOptions rules{};
    MatchConfig config{};
    std::uint64_t seed = 1;
    int snapshot_rate = 60;
    int window = 0; ///< In frames; 0 for a second's.
    tw::Log log{};
    tw::Replication replication = tw::Replication::state;
};

[[nodiscard]] tw::HostOptions host_options(const Settings& settings);
[[nodiscard]] tw::ServerOptions server_options(const Settings& settings);
[[nodiscard]] tw::ClientOptions client_options(const Settings& settings);

} // namespace pitch
