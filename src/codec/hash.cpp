#include <timewarp/codec/detail/hash.hpp>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace timewarp::detail {

std::uint64_t hash_bytes(ByteView bytes, std::uint64_t seed) noexcept {
    return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

} // namespace timewarp::detail
