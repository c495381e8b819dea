#pragma once

#include "pitch/cli/json.hpp"

#include <timewarp/verify/desync.hpp>

#include <optional>

// What the commands say of a desync.

namespace pitch {

namespace tw = timewarp;

/// Null if there is none.
[[nodiscard]] Json desync_json(const std::optional<tw::Desync>& desync);

/// The frame, the first field and the system, for the one line of an error.
[[nodiscard]] std::string in_brief(const tw::Desync& desync);

/// A report of several lines, for Output::finish().
[[nodiscard]] std::vector<std::string> lines_of(const std::string& report);

} // namespace pitch
