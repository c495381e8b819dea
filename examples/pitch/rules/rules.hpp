#pragma once

#include "pitch/rules/components.hpp"
#include "pitch/rules/effects.hpp"
#include "pitch/rules/pad.hpp"

#include <timewarp/game/game.hpp>

#include <string_view>

namespace pitch {

inline constexpr int min_tick_rate = 10;
inline constexpr int max_tick_rate = 500;

/// What every machine in a match must agree on before it starts. The rest is in MatchConfig.
struct RulesOptions {
    int tick_rate = 120;
    int players = 6; ///< Up to max_players.
    /// How a missing input is predicted. Without it, the last one holds for 150 ms and then fades.
    tw::Predictor<Pad> predict{};
};

/// Top-down football, for a server, a client, a peer, a sync test or a replay alike.
[[nodiscard]] tw::Game make_game(const RulesOptions& options = {});

enum class Phase : std::uint8_t {
    kick_off, ///< Everybody stands on their spot.
    play,
    goal, ///< Footballers move, but no goal counts.
    full_time,
};

enum class Condition : std::uint8_t { running, dashing, stunned };

[[nodiscard]] Phase phase_of(const tw::World& world);
[[nodiscard]] Condition condition_of(const tw::World& world, tw::Entity footballer);

/// For people, such as "kick-off".
[[nodiscard]] std::string_view to_string(Phase phase);

/// What the match clock shows in `frame`.
[[nodiscard]] int seconds_left(const tw::World& world, tw::Frame frame, int tick_rate);

/// Faster than a stroll.
[[nodiscard]] inline bool moving(const Body& body) {
    return length(body.velocity) > 1;
}

/// The null entity if the world has no ball. Of two equally near, the one with the lower id.
[[nodiscard]] tw::Entity nearest_ball(const tw::World& world, Vec2 place);

} // namespace pitch
