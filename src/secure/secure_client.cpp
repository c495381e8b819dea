#include "net/basic_client.hpp"
#include "net/wire.hpp"
#include "secure/packet.hpp"
#include "secure/token_format.hpp"

#include <timewarp/secure/secure_host.hpp>

namespace timewarp {
namespace {

using namespace detail;

/// The client end of netcode 1.02. Its sequence numbers run on from one server to the next, since the key
/// does.
class SecureClient final : public BasicClient {
public:
    SecureClient(Transport& transport, const PublicToken& token, const SecureClientOptions& options,
                 Duration timeout)
        : BasicClient(with_room_for_requests(transport), options.host,
                      {usual_packet_overhead, most_packet_overhead},
                      options.via == Address() ? token.terms.servers : std::vector{options.via}, timeout),
          wall_clock_(options.wall_clock), created_(token.created), expires_(token.request.expires),
          request_(token.request.to_datagram()),
          sealer_(token.terms.client_to_server, token.request.protocol_id),
          opener_(token.terms.server_to_client, token.request.protocol_id) {
        start_crypto();
    }

private:
    Verdict on_datagram(const Datagram& datagram) override {
        if (datagram.from != server()) return Junk::stranger;
        const auto packet = Packet::parse(datagram.bytes);
        if (!packet || packet->type == PacketType::response) return Junk::malformed;
        const bool of_handshake = packet->type < PacketType::keep_alive;
        if (!of_handshake && stage() != Stage::responding && find(server()) == nullptr)
            return packet->as_stranger();

        const auto [junk, body] = opener_.open(plain_, *packet);
        if (junk) return junk;
        if (of_handshake) {
            on_handshake(packet->type, body);
        } else if (packet->type != PacketType::payload || stage() == Stage::over) {
            if (packet->type == PacketType::keep_alive) WireReader(body).get(keep_alive_);
            take_from_server(packet->carried(), body, datagram.bytes.size());
        }
        return {};
    }

    void on_handshake(PacketType type, ByteView body) {
        if (type == PacketType::denied && stage() != Stage::over) {
            give_up_on_server(DisconnectReason::server_full);
        } else if (type == PacketType::challenge && stage() == Stage::requesting) {
            WireReader(body).get(challenge_);
            challenged();
        }
    }

    void send_handshake() override {
        emit(server(), stage() == Stage::requesting
                           ? ByteView(request_)
                           : sealer_.seal(sealed_, PacketType::response, challenge_));
    }

    DisconnectReason reason_to_stop() override {
        if (created_ > expires_) return DisconnectReason::token_invalid;
        const auto seconds = static_cast<std::uint64_t>(elapsed() / std::chrono::seconds(1));
        return seconds >= expires_ - created_ ? DisconnectReason::token_expired : DisconnectReason::none;
    }

    /// The calendar only explains a silence, so a player whose clock is wrong still gets in.
    DisconnectReason reason_for_silence() override {
        const bool expired =
            stage() == Stage::requesting && wall_clock_ && unix_seconds(wall_clock_()) >= expires_;
        return expired ? DisconnectReason::token_expired : BasicClient::reason_for_silence();
    }

    void transmit(Connection& connection, Carried kind, ByteView payload) override {
        const ByteView body = kind == Carried::keep_alive ? ByteView(keep_alive_) : payload;
        emit(connection, sealer_.seal(sealed_, packet_type_of(kind), body));
    }

    WallClock wall_clock_;
    std::uint64_t created_;
    std::uint64_t expires_;
    std::array<std::byte, Request::size> request_;
    Challenge challenge_{};
    KeepAlive keep_alive_{};
    PacketSealer sealer_;
    PacketOpener opener_;
    DatagramBuffer plain_{};
    DatagramBuffer sealed_{};
};

} // namespace

std::unique_ptr<Host> make_secure_client(Transport& transport, const ConnectToken& token,
                                         const SecureClientOptions& options) {
    const PublicToken parsed = *PublicToken::parse(token.bytes());
    return std::make_unique<SecureClient>(transport, parsed, options, parsed.terms.timeout());
}

std::unique_ptr<Host> make_open_client(Transport& transport, const Address& server, ClientId id,
                                       const HostOptions& options, ByteView user_data) {
    const TokenOptions grant{.protocol_id = options.protocol_id,
                             .client_id = id,
                             .servers = {server.is_ip() ? server : Address::ipv4({}, 0)},
                             .user_data = {user_data.begin(), user_data.end()}};
    const Bytes token = write_token(zero_key(), grant, 0, INT64_MAX);
    return std::make_unique<SecureClient>(transport, *PublicToken::parse(token),
                                          SecureClientOptions{.host = options, .via = server},
                                          options.timeout);
}

} // namespace timewarp
