#include <timewarp/net/transport.hpp>

namespace timewarp {

bool Transport::send(const Address& to, ByteView bytes) {
    if (bytes.empty() || bytes.size() > max_datagram() || !try_send(to, bytes)) {
        ++stats_.send_errors;
        return false;
    }
    stats_.sent.add(bytes.size());
    return true;
}

std::optional<Datagram> Transport::receive() {
    for (std::size_t skipped = 0; skipped < max_skipped; ++skipped) {
        const Arrival arrival = try_receive(buffer_);
        if (arrival.kind == Arrival::Kind::nothing) break;
        if (arrival.kind == Arrival::Kind::error) {
            ++stats_.receive_errors;
        } else if (arrival.size == 0) {
            ++stats_.empty;
        } else if (arrival.size > std::min(max_datagram(), max_datagram_bytes)) {
            ++stats_.oversize;
        } else {
            stats_.received.add(arrival.size);
            return Datagram{arrival.from, ByteView(buffer_).first(arrival.size)};
        }
    }
    return std::nullopt;
}

} // namespace timewarp
