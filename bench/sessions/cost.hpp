#pragma once

#include "harness/trial.hpp"

namespace bench {

/// What one machine of a six-player match of the demo spends in the library, beside the game and the floor.
void measure_client_cost(Trial& trial);
void measure_peer_cost(Trial& trial);

} // namespace bench
