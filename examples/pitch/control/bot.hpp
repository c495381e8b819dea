#pragma once

#include "pitch/control/controller.hpp"

#include <cstdint>

namespace pitch {

/// A player who chases, shoots, defends, throws and fetches shields. Like a person, it changes its mind only
/// a dozen times a second, and its aim is not perfect. Give each player a bot and a seed of its own.
[[nodiscard]] Controller make_bot(std::uint64_t seed);

} // namespace pitch
