#pragma once

#include "net/basic_host.hpp"

namespace timewarp::detail {

/// The client end of a host: it asks each server in turn, answers a challenge, and says why if that fails.
class BasicClient : public BasicHost {
public:
    void disconnect(ClientId client) final;
    void close() final { disconnect(the_server); }

protected:
    enum class Stage : std::uint8_t { requesting, responding, over };

    /// `servers` is not empty. `timeout` is for each stage of each attempt, and then for the connection.
    BasicClient(Transport& transport, const HostOptions& options, Framing framing,
                std::vector<Address> servers, Duration timeout);

    /// Sends the request or the response, whichever stage() calls for.
    virtual void send_handshake() = 0;
    /// A reason to stop trying altogether, or none.
    virtual DisconnectReason reason_to_stop() { return DisconnectReason::none; }
    /// Why the current server's silence has run out the timeout.
    virtual DisconnectReason reason_for_silence();

    /// Moves from requesting to responding.
    void challenged();
    /// Acts on a checked datagram of the connection, the first of which completes the handshake.
    void take_from_server(Carried kind, ByteView payload, std::size_t size);
    /// Tries the next server, or ends with `reason` if there is none.
    void give_up_on_server(DisconnectReason reason);

    [[nodiscard]] Stage stage() const noexcept { return stage_; }
    [[nodiscard]] const Address& server() const noexcept { return servers_[attempt_]; }
    /// How long it has been trying.
    [[nodiscard]] Duration elapsed() const noexcept { return now() - started_.value_or(now()); }

private:
    void on_update() final;
    void begin(Stage stage);
    void end_attempts(DisconnectReason reason);

    std::vector<Address> servers_;
    Duration timeout_;
    std::size_t attempt_ = 0;
    Stage stage_ = Stage::requesting;
    std::optional<Time> started_;
    Time stage_began_{};
    std::optional<Time> last_sent_;
};

} // namespace timewarp::detail
