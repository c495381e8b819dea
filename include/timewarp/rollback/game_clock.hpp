#pragma once

#include <timewarp/base/time.hpp>

namespace timewarp {

/// Where a timeline stands.
struct GameClock {
    /// The state that the world holds.
    Frame frame = 0;
    /// The latest frame that has been made. `frame` is behind it only in a replay, or after an exception in
    /// one.
    Frame newest = 0;
    /// The earliest state that is held, and the earliest frame that takes a fact.
    Frame oldest = 0;
    /// The latest frame that is final. At first, and after a reset, it is the one before `oldest`.
    Frame confirmed = -1;
    /// The game's frames a second.
    int tick_rate = 60;
};

} // namespace timewarp
