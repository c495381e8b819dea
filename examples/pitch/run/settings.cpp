#include "pitch/run/settings.hpp"

#include <timewarp/codec/encode.hpp>

namespace pitch {

tw::HostOptions host_options(const Settings& settings) {
    // Room beyond the players, for those who watch and those who are to be told that the match is full.
    return {.protocol_id = protocol_id, .max_clients = 2 * std::size_t{max_players}, .log = settings.log};
}

tw::ServerOptions server_options(const Settings& settings) {
    return {.match = {.seed = settings.seed, .config = tw::encode(settings.config)},
            .snapshot_rate = std::min(settings.snapshot_rate, settings.rules.tick_rate),
            .window = settings.window,
            .log = settings.log};
}

tw::ClientOptions client_options(const Settings& settings) {
    return {.window = settings.window, .log = settings.log};
}

} // namespace pitch
