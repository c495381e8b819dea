#pragma once

#include <timewarp/base/log.hpp>
#include <timewarp/base/status.hpp>
#include <timewarp/base/time.hpp>
#include <timewarp/net/transport.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace timewarp {

/// Who a client is, whatever its address. A host has at most one connection for each.
using ClientId = std::uint64_t;

/// What the client end of a host calls its one connection.
inline constexpr ClientId the_server = 0;

/// The size of the user data that comes with a connection. Shorter data is padded with zeros.
inline constexpr std::size_t user_data_bytes = 256;

/// Why a connection ended or, from no_answer on, was never made.
enum class DisconnectReason : std::uint8_t {
    none,
    closed_here,         ///< This end called disconnect() or close().
    closed_there,        ///< The other end did.
    timed_out,           ///< Nothing came for HostOptions::timeout, or for the token's.
    replaced,            ///< It had gone silent, and its client id or address connected again.
    flooding,            ///< The client passed HostOptions::max_datagrams_per_second.
    no_answer,           ///< The server was never heard.
    handshake_timed_out, ///< It answered, and then fell silent.
    server_full,         ///< It has HostOptions::max_clients connections.
    id_in_use,           ///< A live connection has this client id or address.
    token_expired,       ///< Its lifetime had passed. Get a new one.
    token_invalid,       ///< It expires before it was made.
};

/// The enumerator's name, such as "timed_out".
[[nodiscard]] std::string_view to_string(DisconnectReason reason) noexcept;
/// The cause in words for a player or an operator, such as "the server is full".
[[nodiscard]] std::string_view describe(DisconnectReason reason) noexcept;

/// Something that happened to a connection. Each gives `connected`, any number of `payload`, and one
/// `disconnected`. A client that fails to connect gets `disconnected` alone.
struct HostEvent {
    enum class Kind : std::uint8_t { connected, payload, disconnected };
    Kind kind = Kind::payload;
    ClientId client = 0; ///< At the client end, the_server.
    ByteView bytes{};    ///< The payload; or, when a client connects to this server, its user data.
    DisconnectReason reason = DisconnectReason::none; ///< For `disconnected`.
};

/// Why a host dropped a datagram.
enum class Junk : std::uint8_t {
    malformed,     ///< Its size or kind is not one of the protocol's.
    foreign,       ///< It is another protocol's, version's or game's.
    stranger,      ///< Its sender has no connection, or no longer.
    corrupt,       ///< It failed its connection's check: cut short, altered or forged.
    replayed,      ///< It came before, or is too old to tell.
    token_expired, ///< A request or answer that came too late.
    token_invalid, ///< A token made with another key or for another server.
    token_reused,  ///< A token that has made a connection already.
    refused,       ///< A sound request, but the server is full or closed, or the id or address is taken.
};
/// How many enumerators Junk has.
inline constexpr std::size_t junk_kinds = 9;

/// The enumerator's name, such as "replayed".
[[nodiscard]] std::string_view to_string(Junk kind) noexcept;

/// One connection since it was made. Bytes include every header.
struct ConnectionStats {
    Address address{};
    Traffic sent{};
    Traffic received{};
    Time last_heard{}; ///< The `now` of the update that last heard from the other end.
};

/// A host since it was made, handshakes and junk included. Its transport counts empty and oversize datagrams.
struct HostStats {
    std::size_t connections = 0; ///< Just now.
    Traffic sent{};
    Traffic received{};
    std::array<std::uint64_t, junk_kinds> junk{}; ///< Indexed by Junk.

    /// How many datagrams were dropped for that reason.
    [[nodiscard]] std::uint64_t dropped(Junk kind) const noexcept {
        return junk[static_cast<std::size_t>(kind)];
    }
    /// Of all kinds.
    [[nodiscard]] std::uint64_t dropped() const noexcept;
};

/// What all the library's hosts take. A limit or a duration that is not positive is Misuse.
struct HostOptions {
    /// Your game's own number. Hosts that differ in it ignore each other.
    std::uint64_t protocol_id = 0;
    /// At the server end, from 1 to 4,096.
    std::size_t max_clients = 64;
    /// The silence that ends a connection or an attempt at one. A connect token brings its own.
    Duration timeout = std::chrono::seconds(10);
    /// How often an idle connection, or a handshake, sends.
    Duration keep_alive = std::chrono::milliseconds(100);
    /// A connection that has been silent this long gives way to a new one with its client id or address.
    /// So a client that crashed comes back at once, and a live one is not pushed out.
    Duration replace_after = std::chrono::seconds(1);
    /// One update reads at most this many datagrams, and leaves the rest for the next.
    std::size_t max_datagrams_per_update = 4096;
    /// A server drops a client that gets more than two seconds' worth ahead of this rate.
    std::size_t max_datagrams_per_second = 2000;
    Log log{};
};

/// Connections over a Transport, at the server end or the client end: what a session talks to.
/// Destroying a host sends nothing, so call close() first to spare the other end its timeout.
class Host {
public:
    Host() = default;
    Host(const Host&) = delete;
    Host& operator=(const Host&) = delete;
    virtual ~Host() = default;

    /// Reads what has arrived, then runs handshakes, keep-alives and timeouts. `now` never goes back.
    virtual void update(Time now) = 0;

    /// What the last update() found, in order. Events and their bytes stay valid until the next update(),
    /// whatever else is called meanwhile.
    [[nodiscard]] virtual std::span<const HostEvent> events() const = 0;

    /// Sends at once. The payload arrives whole or not at all, perhaps out of order, perhaps twice.
    /// Returns not_connected, too_large over max_payload(), or malformed for an empty payload.
    virtual Status send(ClientId to, ByteView payload) = 0;

    /// Ends a connection, or the attempt at one, and tells the other end. Its event comes with the next
    /// update(). The news can overtake payloads, so have a last message acknowledged first.
    virtual void disconnect(ClientId client) = 0;

    /// Disconnects everybody and admits nobody again.
    virtual void close() = 0;

    /// Whether this is the end that others connect to. Neither this nor max_payload() ever changes.
    [[nodiscard]] virtual bool is_server() const = 0;
    /// The most bytes that send() takes. A session needs 640.
    [[nodiscard]] virtual std::size_t max_payload() const = 0;
    /// What a payload usually costs on the wire beyond its own size, with udp_header_bytes: for budgets.
    [[nodiscard]] virtual std::size_t overhead() const = 0;

    [[nodiscard]] virtual HostStats stats() const = 0;
    /// Nothing unless `client` is connected.
    [[nodiscard]] virtual std::optional<ConnectionStats> connection(ClientId client) const = 0;
};

} // namespace timewarp
