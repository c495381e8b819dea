#pragma once

#include "sync/link.hpp"
#include "sync/liveness.hpp"

#include <timewarp/net/host.hpp>
#include <timewarp/session/stats.hpp>

namespace timewarp::detail {

/// One end of a session's connection: a Link, joined to the host that carries its packets.
class Connection {
public:
    /// The host must outlive it.
    Connection(Host& host, ClientId other, Time now, Duration interrupted_after,
               const BulkOptions& bulk = {});

    /// Sends the packet that `write` makes. Returns what it cost on the wire.
    std::size_t send(FunctionRef<void(BitWriter&)> write);
    /// The most that a packet may hold.
    [[nodiscard]] std::size_t packet_bits() const { return 8 * host_->max_payload(); }
    [[nodiscard]] std::size_t overhead_bytes() const { return host_->overhead(); }

    /// Reads the acknowledgements, and has `read_body` read the rest of a packet that is not a repeat. A
    /// sound one will be acknowledged, and a malformed one is counted.
    Reading receive(BitReader& in, Time now, FunctionRef<Reading()> read_body);

    /// Notes the host's counts, which it forgets when the connection ends.
    void update_traffic();
    void disconnect() { host_->disconnect(other_); }

    [[nodiscard]] LinkStats stats() const;

    Link link;
    Liveness liveness;

private:
    Host* host_;
    ClientId other_;
    Bytes packet_;
    ConnectionStats traffic_;
    std::uint64_t malformed_ = 0;
};

} // namespace timewarp::detail
