#pragma once

#include "pitch/rules/vec2.hpp"

#include <timewarp/game/frame_inputs.hpp>

#include <cstdint>

namespace pitch {

namespace tw = timewarp;

/// Sizes in metres. The goals are at the two ends of the x axis.
namespace field {
inline constexpr float half_length = 24;
inline constexpr float half_width = 14;
/// A diagonal wall cuts this much off both sides of each corner, so that a ball cannot be trapped there.
inline constexpr float corner_cut = 3;
inline constexpr float goal_half_width = 4;
inline constexpr float goal_depth = 2;

inline constexpr float footballer_radius = 0.7F;
inline constexpr float ball_radius = 0.3F;
inline constexpr float dart_radius = 0.2F;
inline constexpr float shield_radius = 0.6F;
/// A kick reaches a ball whose centre is this near to the footballer's.
inline constexpr float kick_reach = 1.6F;
} // namespace field

/// Red defends the goal at negative x.
enum class Team : std::uint8_t { red, blue };

[[nodiscard]] constexpr Team team_of(tw::Player player) {
    return player % 2 == 0 ? Team::red : Team::blue;
}

/// The way that the team attacks along x: 1 or -1.
[[nodiscard]] constexpr float forward(Team team) {
    return team == Team::red ? 1 : -1;
}

/// Where the player's footballer enters, and stands at each kick-off.
[[nodiscard]] constexpr Vec2 kick_off_spot(tw::Player player) {
    constexpr int lanes = 5;
    const int line = player / 2 / lanes;
    const int lane = player / 2 % lanes;
    const int from_middle = (lane + 1) / 2;
    const float back = 5 + 2.5F * static_cast<float>(from_middle) + 1.5F * static_cast<float>(line);
    const float aside = static_cast<float>(lane % 2 == 0 ? -from_middle : from_middle) * 5;
    return Vec2{-back, aside} * forward(team_of(player));
}

} // namespace pitch
