#include <timewarp/codec/encoded.hpp>

#include <cstring>

namespace timewarp {

void Encoded::assign_large(ByteView bytes) {
    // Bytes that lie inside large_ never make it grow, so they stay valid.
    if (large_.size() < bytes.size()) large_.resize(bytes.size());
    std::memmove(large_.data(), bytes.data(), bytes.size());
    large_.resize(bytes.size());
    small_size_ = 0;
}

bool Encoded::equals(ByteView other) const noexcept {
    const ByteView own = bytes();
    return own.size() == other.size() && std::memcmp(own.data(), other.data(), own.size()) == 0;
}

} // namespace timewarp
