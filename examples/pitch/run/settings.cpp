#include "pitch/run/settings.hpp"

#include <timewarp/codec/encode.hpp>

#include <algorithm>

namespace pitch {

tw::HostOptions host_options(const Settings& settings) {
    // Room beyond the players, for those who watch and those who are to be told that the match is full.
    return {.protocol_id = protocol_id, .max_clients = 2 * std::size_t{max_players}, .log = settings.log};
}

tw::ServerOptions server_options(const Settings& settings) {
    tw::ServerOptions options{.match = {.seed = settings.seed, .config = tw::encode(settings.config)},
                              .snapshot_rate = std::min(settings.snapshot_rate, settings.rules.tick_rate),
                              .window = settings.window,
                              .log = settings.log,
                              .replication = settings.replication};
    // Within a smaller budget the balls would take turns, and no frame would be known whole.
    constexpr std::size_t bytes_per_ball = 12;
    options.bytes_per_second += bytes_per_ball * (settings.config.balls - 1) * options.snapshot_rate;
    return options;
}

tw::ClientOptions client_options(const Settings& settings) {
    tw::ClientOptions options{.window = settings.window, .log = settings.log};
    // The tick rate and the number of players are the server's to choose, within what the rules can do.
    options.game_for = [predict = settings.rules.predict](const tw::GameOptions& servers) {
        return make_game({.tick_rate = std::clamp(servers.tick_rate, min_tick_rate, max_tick_rate),
                          .players = std::min(servers.max_players, max_players),
                          .predict = predict});
    };
    return options;
}

} // namespace pitch
