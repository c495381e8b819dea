#include "pitch/run/sessions.hpp"

#include "pitch/control/bot.hpp"

#include <timewarp/game/game.hpp>

namespace pitch {

MatchServer::MatchServer(const tw::Game& game, tw::Host& host, tw::ServerOptions options)
    : seats_(game.options().max_players), session_(game, host, with_inputs(std::move(options))) {}

tw::ServerOptions MatchServer::with_inputs(tw::ServerOptions options) {
    options.on_tick = [this, also = std::move(options.on_tick)](tw::Frame frame) {
        for (const auto& [player, controller] : players_) {
            session_.set_input(player, controller(session_.timeline(), player, frame));
        }
        if (also) also(frame);
    };
    return options;
}

bool MatchServer::add_player(Controller controller) {
    for (tw::Player player = seats_ - 1; player >= 0; --player) {
        if (!session_.add_local_player({}, player)) continue;
        players_.emplace_back(player, std::move(controller));
        return true;
    }
    return false;
}

void MatchServer::add_bots(int count, std::uint64_t seed) {
    tw::Random seeds(seed);
    for (int bot = 0; bot < count; ++bot) add_player(make_bot(seeds.next()));
}

MatchClient::MatchClient(const tw::Game& game, tw::Host& host, tw::ClientOptions options,
                         Controller controller)
    : controller_(std::move(controller)), session_(game, host, with_inputs(std::move(options))) {}

tw::ClientOptions MatchClient::with_inputs(tw::ClientOptions options) {
    if (!controller_) return options;
    options.on_tick = [this, also = std::move(options.on_tick)](tw::Frame frame) {
        for (const tw::Player player : session_.players()) {
            session_.set_input(player, controller_(session_.timeline(), player, frame));
        }
        if (also) also(frame);
    };
    return options;
}

} // namespace pitch
