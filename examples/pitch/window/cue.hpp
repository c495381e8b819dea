#pragma once

#include "pitch/window/canvas.hpp"

#include <timewarp/present/effect.hpp>

namespace pitch {

/// News of any of the game's effects, in the one form that sparks and sounds take.
struct Cue {
    enum class Kind : std::uint8_t {
        kick,
        dash,
        throw_dart,
        hit,
        shield_taken,
        shield_broken,
        goal,
        whistle
    };

    Kind kind;
    tw::EffectPhase phase;
    std::uint64_t id;
    tw::Frame frame;
    Vec2 position{};
    Team team = Team::red; ///< Who scored a goal.
};

} // namespace pitch
