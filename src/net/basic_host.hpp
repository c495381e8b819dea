#pragma once

#include "net/host_events.hpp"

#include <timewarp/net/host.hpp>

#include <unordered_map>
#include <vector>

namespace timewarp::detail {

using UserData = std::array<std::byte, user_data_bytes>;

/// Pads with zeros. More than user_data_bytes is misuse.
[[nodiscard]] UserData padded_user_data(ByteView bytes);

/// What travels on a connection once it is made.
enum class Carried : std::uint8_t { keep_alive, payload, goodbye };

/// Why a datagram was dropped, or nothing if it was in order.
using Verdict = std::optional<Junk>;

/// All of a Host that does not depend on the wire format: the roster, events, timers, limits and counts.
class BasicHost : public Host {
public:
    void update(Time now) final;
    [[nodiscard]] std::span<const HostEvent> events() const final { return events_.published(); }
    Status send(ClientId to, ByteView payload) final;
    void disconnect(ClientId client) override;
    void close() override;
    [[nodiscard]] bool is_server() const final { return end_ == End::server; }
    [[nodiscard]] std::size_t max_payload() const final { return max_payload_; }
    [[nodiscard]] std::size_t overhead() const final { return framing_.usual + udp_header_bytes; }
    [[nodiscard]] HostStats stats() const final;
    [[nodiscard]] std::optional<ConnectionStats> connection(ClientId client) const final;

protected:
    enum class End : std::uint8_t { server, client };

    /// The bytes that the wire format adds to a payload.
    struct Framing {
        std::size_t usual = 0;
        std::size_t most = 0;
    };

    struct Connection {
        bool live = false;
        std::size_t slot = 0; ///< Below max_clients, for a subclass's own table.
        ClientId client = 0;
        Duration timeout{};
        ConnectionStats stats{};
        Time last_sent{};
        Time paid_until{}; ///< When the datagrams so far would have ended, had they come at the highest rate.
    };

    BasicHost(Transport& transport, const HostOptions& options, End end, Framing framing);

    virtual Verdict on_datagram(const Datagram& datagram) = 0;
    /// Called in each update, after the datagrams.
    virtual void on_update() {}
    /// Frames one datagram and passes it to emit().
    virtual void transmit(Connection& connection, Carried kind, ByteView payload) = 0;

    void emit(const Address& to, ByteView datagram);
    void emit(Connection& connection, ByteView datagram);

    /// Acts on a datagram of `size` bytes that passed the connection's checks.
    void take(Connection& connection, Carried kind, ByteView payload, std::size_t size);

    /// Why a client cannot connect just now: server_full, id_in_use or none.
    [[nodiscard]] DisconnectReason obstacle(ClientId client, const Address& address);
    /// Makes a connection for which there is no obstacle, in place of any silent one that was in its way.
    Connection& admit(ClientId client, const Address& address, Duration timeout, ByteView user_data);
    /// Tells the other end, several times over, that the connection has ended.
    void say_goodbye(Connection& connection);
    /// Gives the `disconnected` event and its line in the log.
    void report_end(ClientId client, const Address& address, DisconnectReason reason);

    [[nodiscard]] Connection* find(const Address& address);
    /// Whether `client` has a lively connection from there, so that its handshake is only a late copy.
    [[nodiscard]] bool is_connected_at(ClientId client, const Address& address);

    [[nodiscard]] const HostOptions& options() const noexcept { return options_; }
    [[nodiscard]] Time now() const noexcept { return now_; }
    [[nodiscard]] bool closed() const noexcept { return closed_; }

private:
    [[nodiscard]] Connection* find(ClientId client);
    /// Whether it has been heard from too lately to be replaced.
    [[nodiscard]] bool is_lively(const Connection& connection) const;
    [[nodiscard]] std::string name_of(ClientId client, const Address& address) const;
    void count_junk(Junk kind, const Address& from);
    void run_timers();
    void hang_up(Connection& connection, DisconnectReason reason);
    void remove(Connection& connection, DisconnectReason reason);

    Transport& transport_;
    HostOptions options_;
    End end_;
    Framing framing_;
    std::size_t max_payload_;
    std::vector<Connection> slots_;
    std::unordered_map<Address, std::size_t> slot_by_address_;
    std::unordered_map<ClientId, std::size_t> slot_by_client_;
    HostEvents events_;
    HostStats stats_;
    std::array<Time, junk_kinds> quiet_until_{};
    Time now_ = Time::min();
    bool closed_ = false;
};

} // namespace timewarp::detail
