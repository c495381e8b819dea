#pragma once

#include "pitch/window/canvas.hpp"

#include <timewarp/rollback/timeline.hpp>

namespace pitch {

/// The stands, the grass, its markings and the goals. `cheer` is how wild the crowd is, from 0 to 1.
void draw_stadium(const Canvas& canvas, float seconds, float cheer);

/// The score and the clock, above the field.
void draw_scoreboard(const Canvas& canvas, const tw::Timeline& timeline);

/// Large words across the field.
void draw_banner(const Canvas& canvas, std::string_view words, Colour colour, float opacity = 1);

/// A line of small words below the field.
void draw_caption(const Canvas& canvas, std::string_view words, Colour colour);

} // namespace pitch
