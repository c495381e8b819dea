#pragma once

#include "pitch/rules/field.hpp"

#include <timewarp/present/smoothing_options.hpp>

namespace pitch {

/// For the window and for its measurement alike. An offset of under a footballer's radius is made up at a
/// little less than a run, and a larger one more quickly.
inline constexpr tw::SmoothingOptions position_smoothing{.half_life = std::chrono::milliseconds(70),
                                                         .large_error = field::footballer_radius,
                                                         .large_half_life = std::chrono::milliseconds(30),
                                                         .min_speed = 7};

inline constexpr tw::SmoothingOptions no_smoothing{.half_life = {}};

} // namespace pitch
