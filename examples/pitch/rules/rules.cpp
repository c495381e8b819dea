#include "pitch/rules/parts.hpp"

#include <timewarp/game/predictors.hpp>

namespace pitch {
namespace {

/// A button that went down and up again between two ticks still counts.
Pad merge_samples(const Pad& earlier, const Pad& later) {
    return {.x = later.x,
            .y = later.y,
            .kick = earlier.kick || later.kick,
            .dash = earlier.dash || later.dash,
            .throw_dart = earlier.throw_dart || later.throw_dart};
}

} // namespace

tw::Game make_game(const RulesOptions& options) {
    tw::Game game({.tick_rate = options.tick_rate, .max_players = options.players});
    const tw::FadeOptions fade{.hold_frames = options.tick_rate * 15 / 100,
                               .fade_frames = options.tick_rate / 5};
    game.input<Pad>(
        {.predict = options.predict ? options.predict : tw::fade_to_neutral(fade, &Pad::x, &Pad::y),
         .merge = merge_samples});
    game.config<MatchConfig>("MatchConfig");
    game.component<Body>("Body", {.log_corrections = true});

    // Systems run in this order.
    tw::StateMachines machines;
    add_phases(game, machines);
    add_conditions(game, machines);
    machines.install(game);
    add_footballers(game);
    add_balls(game);
    add_darts(game);
    add_shields(game);
    return game;
}

} // namespace pitch
