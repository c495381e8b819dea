#pragma once

#include "pitch/rules/pad.hpp"

#include <timewarp/game/frame_inputs.hpp>
#include <timewarp/rollback/timeline.hpp>

#include <functional>

namespace pitch {

namespace tw = timewarp;

/// Whoever holds a pad: asked once a tick for `player`'s input in `frame`, having seen the timeline's world.
/// It stands outside the simulation, so it may keep state and need not be deterministic.
using Controller = std::function<Pad(const tw::Timeline& timeline, tw::Player player, tw::Frame frame)>;

} // namespace pitch
