#pragma once

#include <cstdint>
#include <string_view>

namespace timewarp {

/// What a server sends to keep its clients right.
enum class Replication : std::uint8_t {
    /// All that changed. It forgives a simulation that drifts, and its bytes grow with the world.
    state,
    /// Inputs, edits and checksums, whatever the world's size. A client that differs gets the part of the
    /// world that does, and one that keeps differing gets state replication until it stops.
    lean,
};

/// The enumerator's name, such as "lean".
[[nodiscard]] std::string_view to_string(Replication replication) noexcept;

} // namespace timewarp
