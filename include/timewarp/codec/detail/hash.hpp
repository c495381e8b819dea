#pragma once

#include <timewarp/codec/bytes.hpp>

#include <cstdint>

namespace timewarp::detail {

/// The 64-bit XXH3 of `bytes`, the same on every platform. Pass one hash as the next one's seed to chain
/// them.
[[nodiscard]] std::uint64_t hash_bytes(ByteView bytes, std::uint64_t seed = 0) noexcept;

} // namespace timewarp::detail
