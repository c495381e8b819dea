#pragma once

#include "sync/link.hpp"
#include "sync/liveness.hpp"

#include <timewarp/net/host.hpp>
#include <timewarp/session/stats.hpp>

namespace timewarp::detail {

/// More than the reliable channel's window can hold, which is all that a sound sender has under way.
inline constexpr std::size_t max_messages_per_update = 20'000;

/// A client spends about a millisecond on each, which a faulty server must not have it do without end.
inline constexpr int max_matches_per_second = 100;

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

    /// Whether a packet has had a sound header and a malformed body. A host vouches for every byte, so the
    /// other end is faulty. A bad header alone may be a stray from before a long outage.
    [[nodiscard]] bool broken() const noexcept { return broken_; }

    /// Counts a message that has arrived. False once this update has had more than max_messages_per_update.
    [[nodiscard]] bool count_message() noexcept { return ++messages_ <= max_messages_per_update; }
    /// Counts a match that the other end has started. False once a second has had more than
    /// max_matches_per_second.
    [[nodiscard]] bool count_match(Time now) noexcept;
    /// In words, what the other end has sent, once a note has been refused.
    [[nodiscard]] std::string unlawful_notes() const;

    /// Learns what became of our packets: see Link::update(). Call it once an update, before sending.
    void update(Time now, FunctionRef<void(Sequence)> on_ack);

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
    std::size_t messages_ = 0;
    int matches_ = 0;
    Time first_match_{}; ///< Of those that are counted.
    bool broken_ = false;
};

} // namespace timewarp::detail
