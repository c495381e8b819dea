#include <timewarp/codec/encoded.hpp>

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

} // namespace timewarp::detail
