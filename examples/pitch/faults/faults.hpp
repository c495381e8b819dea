#pragma once

#include <timewarp/game/game.hpp>

#include <string>
#include <vector>

namespace pitch {

namespace tw = timewarp;

/// A planted fault lies still until this frame.
inline constexpr tw::Frame first_faulty_frame = 12;

/// The classic ways to make a game unfit for rollback: "order", "unregistered" and so on.
[[nodiscard]] std::vector<std::string> fault_kinds();

/// Adds a system that has the fault. Any other `kind`, such as the empty one, adds nothing.
void plant_fault(tw::Game& game, const std::string& kind);

} // namespace pitch
