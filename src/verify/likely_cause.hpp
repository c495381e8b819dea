#pragma once

#include <timewarp/verify/desync.hpp>

#include <span>

namespace timewarp::detail {

/// What one comparison suggests: rounding, order, or nothing.
[[nodiscard]] LikelyCause cause_from_differences(std::span<const StateDifference> differences);

/// What the values that one field took in several replays of one frame suggest.
[[nodiscard]] LikelyCause cause_from_replays(std::span<const std::string> values);

} // namespace timewarp::detail
