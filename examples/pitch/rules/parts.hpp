#pragma once

#include "pitch/rules/states.hpp"

#include <algorithm>
#include <cmath>

// What the parts of the rules offer to each other. Each add_ function registers one part's types and systems.

namespace pitch {

/// The whole number of frames nearest to `seconds`, and at least one.
[[nodiscard]] inline tw::Frame frames_in(float seconds, const tw::Step& step) {
    return std::max<tw::Frame>(1, std::lround(seconds / step.dt()));
}

/// Whether a thing whose cooldown ends at `ready` can be done now. If so, the cooldown starts again.
[[nodiscard]] inline bool try_use(tw::Frame& ready, float cooldown_seconds, const tw::Step& step) {
    if (step.frame() < ready) return false;
    ready = step.frame() + frames_in(cooldown_seconds, step);
    return true;
}

/// Whether the button went down in this frame.
[[nodiscard]] inline bool pressed(bool Pad::* button, tw::Player player, const tw::Step& step) {
    return step.input<Pad>(player).*button && !(step.previous_input<Pad>(player).*button);
}

void add_phases(tw::Game& game, tw::StateMachines& machines);
/// Counts a goal, and stops play for it if there is only one ball.
void award_goal(tw::World& world, const tw::Step& step, Team scorer);

void add_conditions(tw::Game& game, tw::StateMachines& machines);

void add_footballers(tw::Game& game);
void line_up_footballers(tw::World& world);
/// Whether the footballer obeys its pad just now.
[[nodiscard]] bool can_act(const tw::World& world, tw::Entity footballer);
[[nodiscard]] Vec2 heading(const Footballer& footballer);

void add_balls(tw::Game& game);
void place_balls(tw::World& world);

void add_darts(tw::Game& game);
void add_shields(tw::Game& game);

} // namespace pitch
