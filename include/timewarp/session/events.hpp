#pragma once

#include <timewarp/base/time.hpp>
#include <timewarp/game/frame_inputs.hpp>
#include <timewarp/net/host.hpp>
#include <timewarp/verify/desync.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace timewarp {

/// Why a client, a peer or a spectator was refused, or why its time in a match ended.
enum class EndReason : std::uint8_t {
    none,
    left,             ///< It called close() or, as a spectator, its peer did.
    server_closed,    ///< The server closed the connection. Never among peers.
    connection_lost,  ///< It timed out, was replaced or was never made: the event's text says which.
    kicked,           ///< By Server::kick() or Peer::kick().
    refused,          ///< As by the game's `admit`: the event's text says why.
    full,             ///< There are too few free seats, or no room for another connection.
    protocol_differs, ///< The two builds of this library cannot talk.
    game_differs,     ///< In a type, the tick rate, the number of players, or what peers must agree on.
    content_differs,  ///< In the content hash.
    limit_broken,     ///< The other end passed a limit of the protocol.
};

/// The enumerator's name, such as "game_differs".
[[nodiscard]] std::string_view to_string(EndReason reason) noexcept;

/// Something that happened to one of a Server's clients.
struct ServerEvent {
    enum class Kind : std::uint8_t {
        joined,       ///< It was admitted. Its players join in the next frame.
        rejoined,     ///< It came back to the seats that were held for it.
        synchronised, ///< An input of its came on time, for the first time in this connection and match.
        interrupted,  ///< Nothing has come from it for ServerOptions::interrupted_after.
        resumed,      ///< It has been heard again.
        lost,         ///< Its connection broke, and its seats are held for ServerOptions::hold_seats_for.
        left,         ///< It is gone for good. Its players leave in the next frame.
        refused,      ///< It was never admitted.
        drifting,     ///< It needed too many repairs, and has been moved from lean to state replication.
        steadied,     ///< It has been moved back.
    };

    Kind kind = Kind::joined;
    ClientId client = 0;
    std::vector<Player> players{};      ///< Its seats, for joined, rejoined, lost and left.
    EndReason reason = EndReason::none; ///< For lost, left and refused.
    std::string text{};                 ///< The reason in words.
};

/// Something that happened to a Client.
struct ClientEvent {
    enum class Kind : std::uint8_t {
        match_started,  ///< There is a new timeline: after joining, reconnecting or a rematch.
        synchronised,   ///< The server has used an input of ours; a watcher's clock is running.
        interrupted,    ///< Nothing has come from the server for ClientOptions::interrupted_after.
        resumed,        ///< It has been heard again.
        clock_snapped,  ///< The clock jumped on by `frames`, or stands still for as many if that is negative.
        resynchronised, ///< The timeline fell too far behind, and was reset `frames` further on.
        ended,          ///< Refused, or ended. Nothing follows unless the client reconnects.
        desync, ///< With lean replication, our state was not the server's. It is not raised again until they
                ///< have agreed again.
        drifting, ///< We needed too many repairs, and have been moved from lean to state replication.
        steadied, ///< We have been moved back.
    };

    Kind kind = Kind::match_started;
    Frame frames = 0;                   ///< For clock_snapped and resynchronised.
    EndReason reason = EndReason::none; ///< For ended.
    std::string text{};                 ///< The reason in one line for a player, such as what differs.
    std::optional<Desync> desync{};     ///< For desync.
};

/// The enumerator's name, such as "rejoined".
[[nodiscard]] std::string_view to_string(ServerEvent::Kind kind) noexcept;
/// The enumerator's name, such as "match_started".
[[nodiscard]] std::string_view to_string(ClientEvent::Kind kind) noexcept;

/// One line for people, without control characters, such as "client 7 left: rude".
[[nodiscard]] std::string to_string(const ServerEvent& event);
/// Likewise, such as "ended: the server is full".
[[nodiscard]] std::string to_string(const ClientEvent& event);

} // namespace timewarp
