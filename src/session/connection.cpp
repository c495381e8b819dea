#include "session/connection.hpp"

namespace timewarp::detail {

Connection::Connection(Host& host, ClientId other, Time now, Duration interrupted_after,
                       const BulkOptions& bulk)
    : link(bulk), liveness(now, interrupted_after), host_(&host), other_(other) {
    packet_.reserve(4 * max_datagram_bytes);
}

std::size_t Connection::send(FunctionRef<void(BitWriter&)> write) {
    packet_.clear();
    BitWriter out(packet_);
    write(out);
    const ByteView bytes = out.finish();
    host_->send(other_, bytes); // one that does not leave is as good as lost
    return bytes.size() + overhead_bytes();
}

Reading Connection::receive(BitReader& in, Time now, FunctionRef<Reading()> read_body) {
    const std::optional<PacketHeader> header = link.acks.read_header(in);
    const Reading reading = !header                       ? Reading::malformed
                            : link.acks.is_fresh(*header) ? read_body()
                                                          : Reading::stale;
    if (reading == Reading::malformed) {
        ++malformed_;
        broken_ = broken_ || header.has_value();
        return reading;
    }
    liveness.heard(now);
    if (reading == Reading::sound) link.acks.accept(*header, now);
    return reading;
}

bool Connection::count_match(Time now) noexcept {
    if (matches_ == 0 || now - first_match_ >= std::chrono::seconds(1)) {
        matches_ = 0;
        first_match_ = now;
    }
    return ++matches_ <= max_matches_per_second;
}

std::string Connection::unlawful_notes() const {
    return messages_ > max_messages_per_update ? "more than 20,000 messages at once"
                                               : "a message that is too large, or not the game's";
}

void Connection::update(Time now, FunctionRef<void(Sequence)> on_ack) {
    messages_ = 0;
    link.update(now, on_ack);
}

void Connection::update_traffic() {
    if (const std::optional<ConnectionStats> traffic = host_->connection(other_)) traffic_ = *traffic;
}

LinkStats Connection::stats() const {
    const PathEstimate& path = link.acks.path();
    return {path.round_trip, path.jitter, path.loss, traffic_.sent, traffic_.received, malformed_};
}

} // namespace timewarp::detail
