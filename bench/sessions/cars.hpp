#pragma once

#include "sessions/match.hpp"

/// A headless 3D scene at 120 ticks a second: six cars that drive, jump and tumble, a ball, and 34 pick-ups
/// that come back some seconds after they are taken.
namespace bench::cars {

[[nodiscard]] tw::Game make_game();

/// Chases the ball, and changes its mind about a dozen times a second.
[[nodiscard]] Driver make_driver(std::uint64_t seed);

} // namespace bench::cars
