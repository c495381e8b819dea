#include <timewarp/codec/encoded.hpp>

#include <algorithm>
#include <cstring>

namespace timewarp::detail {

bool equal_bytes(ByteView a, ByteView b) noexcept {
    return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size()) == 0);
}

void assign_bytes(Bytes& to, ByteView bytes) {
    // Bytes that lie inside `to` never make it grow, so they stay valid.
    if (to.size() < bytes.size()) to.resize(bytes.size());
    if (!bytes.empty()) std::memmove(to.data(), bytes.data(), bytes.size());
    to.resize(bytes.size());
}

Bytes copy_with_room(const Bytes& bytes) {
    constexpr std::size_t most_room = 256;
    Bytes copy;
    copy.reserve(std::max(bytes.size(), std::min(bytes.capacity(), most_room)));
    copy.assign(bytes.begin(), bytes.end());
    return copy;
}

} // namespace timewarp::detail
