#pragma once

#include <timewarp/record/recording.hpp>

#include <string>

namespace timewarp {

class Game;

/// One HTML page about a client's or a peer's recording: rollback depth, prediction error and bandwidth over
/// time, the causes of rollbacks by rank, and each desync's differences. It loads nothing and has no script.
/// Fails, and names what differs, if the recording is of another game.
[[nodiscard]] Result<std::string> html_report(const Game& game, const Recording& recording);

} // namespace timewarp
