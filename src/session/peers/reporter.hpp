#pragma once

#include "session/event_queue.hpp"
#include "sync/peers/dispute.hpp"

#include <timewarp/base/log.hpp>
#include <timewarp/session/peer_events.hpp>
#include <timewarp/session/stats.hpp>

namespace timewarp::detail::peers {

[[nodiscard]] EndReason reason_of(Parting parting) noexcept;
[[nodiscard]] LinkStats stats_of(const PeerLink& link) noexcept;

/// Turns what a peer or a spectator finds into events and lines of its log.
class Reporter {
public:
    explicit Reporter(Log log) : log_(std::move(log)) {}

    void add(PeerEvent event);
    /// Adds `interrupted` or `resumed`, if there has been such a change.
    void add(Liveness::Change change, Seats seats, const Address& address);
    void add(Desync desync, Seats seats, const Address& address);

    /// As for an EventQueue.
    void publish_after(const auto& update) { events_.publish_after(update); }
    [[nodiscard]] std::span<const PeerEvent> published() const noexcept { return events_.published(); }

private:
    Log log_;
    EventQueue<PeerEvent> events_;
};

} // namespace timewarp::detail::peers
