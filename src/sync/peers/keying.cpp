#include "sync/peers/keying.hpp"

#include <timewarp/codec/detail/hash.hpp>

#include <random>

namespace timewarp::detail::peers {

std::uint64_t fresh_nonce() {
    std::random_device device;
    const std::uint64_t high = device();
    return high << 32 | device();
}

std::uint32_t keyed_hash(ByteView body, std::uint64_t key) noexcept {
    return static_cast<std::uint32_t>(hash_bytes(body, key));
}

} // namespace timewarp::detail::peers
