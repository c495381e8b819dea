#include <timewarp/session/client.hpp>
#include <timewarp/session/events.hpp>

namespace timewarp {

std::string_view to_string(EndReason reason) noexcept {
    switch (reason) {
    case EndReason::none: return "none";
    case EndReason::left: return "left";
    case EndReason::server_closed: return "server_closed";
    case EndReason::connection_lost: return "connection_lost";
    case EndReason::kicked: return "kicked";
    case EndReason::refused: return "refused";
    case EndReason::full: return "full";
    case EndReason::protocol_differs: return "protocol_differs";
    case EndReason::game_differs: return "game_differs";
    case EndReason::content_differs: return "content_differs";
    case EndReason::limit_broken: return "limit_broken";
    }
    return "unknown";
}

std::string_view to_string(ServerEvent::Kind kind) noexcept {
    switch (kind) {
    case ServerEvent::Kind::joined: return "joined";
    case ServerEvent::Kind::rejoined: return "rejoined";
    case ServerEvent::Kind::synchronised: return "synchronised";
    case ServerEvent::Kind::interrupted: return "interrupted";
    case ServerEvent::Kind::resumed: return "resumed";
    case ServerEvent::Kind::lost: return "lost";
    case ServerEvent::Kind::left: return "left";
    case ServerEvent::Kind::refused: return "refused";
    case ServerEvent::Kind::drifting: return "drifting";
    case ServerEvent::Kind::steadied: return "steadied";
    }
    return "unknown";
}

std::string_view to_string(ClientEvent::Kind kind) noexcept {
    switch (kind) {
    case ClientEvent::Kind::match_started: return "match_started";
    case ClientEvent::Kind::synchronised: return "synchronised";
    case ClientEvent::Kind::interrupted: return "interrupted";
    case ClientEvent::Kind::resumed: return "resumed";
    case ClientEvent::Kind::clock_snapped: return "clock_snapped";
    case ClientEvent::Kind::resynchronised: return "resynchronised";
    case ClientEvent::Kind::ended: return "ended";
    case ClientEvent::Kind::desync: return "desync";
    case ClientEvent::Kind::drifting: return "drifting";
    case ClientEvent::Kind::steadied: return "steadied";
    }
    return "unknown";
}

std::string to_string(const ServerEvent& event) {
    return detail::clean_line({"client ", std::to_string(event.client), " ", to_string(event.kind),
                               event.text.empty() ? "" : ": ", event.text});
}

std::string to_string(const ClientEvent& event) {
    const bool placed = event.desync && !event.desync->differences.empty();
    const std::string more = placed ? place_of(event.desync->differences.front()) : event.text;
    return detail::clean_line({to_string(event.kind), more.empty() ? "" : ": ", more});
}

std::string_view to_string(Replication replication) noexcept {
    return replication == Replication::lean ? "lean" : "state";
}

std::string_view to_string(ClientState state) noexcept {
    switch (state) {
    case ClientState::connecting: return "connecting";
    case ClientState::loading: return "loading";
    case ClientState::synchronising: return "synchronising";
    case ClientState::playing: return "playing";
    case ClientState::ended: return "ended";
    }
    return "unknown";
}

} // namespace timewarp
