#include "session/peers/reporter.hpp"

#include <timewarp/session/peer.hpp>

namespace timewarp {

std::string_view to_string(PeerEvent::Kind kind) noexcept {
    switch (kind) {
    case PeerEvent::Kind::answered: return "answered";
    case PeerEvent::Kind::match_started: return "match_started";
    case PeerEvent::Kind::synchronised: return "synchronised";
    case PeerEvent::Kind::joined: return "joined";
    case PeerEvent::Kind::interrupted: return "interrupted";
    case PeerEvent::Kind::resumed: return "resumed";
    case PeerEvent::Kind::left: return "left";
    case PeerEvent::Kind::spectator_joined: return "spectator_joined";
    case PeerEvent::Kind::spectator_left: return "spectator_left";
    case PeerEvent::Kind::desync: return "desync";
    case PeerEvent::Kind::recovered: return "recovered";
    case PeerEvent::Kind::ended: return "ended";
    }
    return "unknown";
}

std::string_view to_string(PeerState state) noexcept {
    switch (state) {
    case PeerState::connecting: return "connecting";
    case PeerState::loading: return "loading";
    case PeerState::playing: return "playing";
    case PeerState::ended: return "ended";
    }
    return "unknown";
}

std::string_view to_string(InputStatus status) noexcept {
    switch (status) {
    case InputStatus::confirmed: return "confirmed";
    case InputStatus::predicted: return "predicted";
    case InputStatus::vacant: return "vacant";
    }
    return "unknown";
}

std::string to_string(const PeerEvent& event) {
    std::string line(to_string(event.kind));
    for (const Player player : event.players) line.append(", player ").append(std::to_string(player));
    if (event.address != Address()) line.append(", at ").append(to_string(event.address));
    if (event.frame > 0) line.append(", frame ").append(std::to_string(event.frame));
    if (event.reason != EndReason::none) line.append(", ").append(to_string(event.reason));
    if (!event.text.empty()) line.append(": ").append(event.text);
    if (event.desync && !event.desync->differences.empty()) {
        line.append(": ").append(place_of(event.desync->differences.front()));
    }
    return detail::clean_line({line});
}

namespace detail::peers {

EndReason reason_of(Parting parting) noexcept {
    switch (parting) {
    case Parting::left: return EndReason::left;
    case Parting::lost: return EndReason::connection_lost;
    case Parting::kicked: return EndReason::kicked;
    case Parting::limit_broken: return EndReason::limit_broken;
    case Parting::no_room: return EndReason::full;
    }
    return EndReason::none;
}

LinkStats stats_of(const PeerLink& link) noexcept {
    const PathEstimate& path = link.path();
    return {path.round_trip, path.jitter, path.loss, link.sent, link.received, link.malformed};
}

void Reporter::add(PeerEvent event) {
    const LogLevel level = event.kind == PeerEvent::Kind::desync ? LogLevel::error : LogLevel::info;
    if (log_.wants(level)) log_.write(level, {to_string(event)});
    events_.add(std::move(event));
}

void Reporter::add(Liveness::Change change, Seats seats, const Address& address) {
    if (change == Liveness::Change::none) return;
    const bool resumed = change == Liveness::Change::resumed;
    add({resumed ? PeerEvent::Kind::resumed : PeerEvent::Kind::interrupted, players_of(seats), address});
}

void Reporter::add(Desync desync, Seats seats, const Address& address) {
    desync.player = std::countr_zero(seats);
    PeerEvent event{PeerEvent::Kind::desync, players_of(seats), address, desync.mismatches.front().frame};
    event.desync = std::move(desync);
    add(std::move(event));
}

} // namespace detail::peers
} // namespace timewarp
