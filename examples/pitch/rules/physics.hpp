#pragma once

#include "pitch/rules/components.hpp"

namespace pitch {

/// How two round bodies meet.
struct Contact {
    float distance = 0; ///< Between their centres when they touch.
    float bounce = 0;   ///< The share of their closing speed with which they part, from 0 to 1.
    float share = 0.5F; ///< How much of the shove the first takes: 0 if nothing can move it.
};

/// If the two overlap, pushes them apart and bounces them.
void collide(Body& first, Body& second, const Contact& contact);

/// Keeps a footballer within the walls and out of the goals.
void confine_footballer(Body& body);

/// Bounces a ball off the walls, the posts and the nets.
void confine_ball(Body& body);

} // namespace pitch
