#pragma once

#include "pitch/window/net_graphs.hpp"
#include "pitch/window/scene.hpp"

#include <timewarp/net/simulated_network.hpp>

namespace pitch {

inline constexpr float overlay_width = 320;

/// The panel at the right of the window. It has sliders for `link` unless that is null, and returns whether
/// they changed it.
[[nodiscard]] bool draw_overlay(const tw::Client& client, const NetGraphs& graphs, ViewOptions& view,
                                tw::LinkOptions* link);

} // namespace pitch
