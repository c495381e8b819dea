#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace timewarp {

/// Bytes that their holder owns.
using Bytes = std::vector<std::byte>;
/// Another's bytes. A call that keeps them makes a copy.
using ByteView = std::span<const std::byte>;

} // namespace timewarp
