#pragma once

#include <timewarp/codec/bytes.hpp>

#include <cstdint>

/// All that makes one match's datagrams differ from the same match's played again. It is compiled apart, so
/// that the fuzzer can link its own in its place.
namespace timewarp::detail::peers {

/// A number that no other run of the program is likely to draw.
[[nodiscard]] std::uint64_t fresh_nonce();

/// What a datagram starts with.
[[nodiscard]] std::uint32_t keyed_hash(ByteView body, std::uint64_t key) noexcept;

} // namespace timewarp::detail::peers
