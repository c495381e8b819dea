#include "net/wire.hpp"
#include "secure/packet.hpp"
#include "secure/token_format.hpp"
#include "secure/token_history.hpp"

#include <timewarp/secure/secure_host.hpp>

#include <algorithm>

namespace timewarp {
namespace {

using namespace detail;

/// Handshakes under way, beyond one for each slot. Past that, the one that has been silent longest gives way.
constexpr std::size_t spare_handshakes = 256;

/// A client that has been challenged, and has yet to show that it can hear us.
struct Handshake {
    TokenId token;
    Terms terms;
    std::uint64_t challenge_sequence = 0;
    Time last_request{};
};

/// A connection's keys.
struct Channel {
    PacketSealer sealer;
    PacketOpener opener;
    bool confirmed = false; ///< Whether the client is known to have had a keep-alive.
};

using ChallengeText = std::array<std::byte, challenge_token_bytes - tag_bytes>;

/// The server end of netcode 1.02. With no wall clock it is open: it does not ask how old a token is or how
/// often it has been used, and keeps to its own timeout.
class SecureServer final : public BasicHost {
public:
    SecureServer(Transport& transport, const Key& key, const SecureServerOptions& options)
        : BasicHost(with_room_for_requests(transport), options.host, End::server,
                    {usual_packet_overhead, most_packet_overhead}),
          key_(key), wall_clock_(options.wall_clock), public_addresses_(options.public_addresses),
          history_(options.token_history), channels_(options.host.max_clients) {}

private:
    Verdict on_datagram(const Datagram& datagram) override {
        if (datagram.bytes.front() == std::byte{0}) return on_request(datagram);
        const auto packet = Packet::parse(datagram.bytes);
        if (!packet || packet->type < PacketType::response) return Junk::malformed;

        if (packet->type == PacketType::response) {
            const auto handshake = handshakes_.find(datagram.from);
            if (handshake != handshakes_.end()) return on_response(*packet, datagram.from, handshake->second);
        }
        Connection* connection = find(datagram.from);
        if (connection == nullptr) return packet->as_stranger();
        Channel& channel = channels_[connection->slot];
        const auto [junk, body] = channel.opener.open(plain_, *packet);
        if (junk || packet->type == PacketType::response) return junk;
        channel.confirmed = true;
        take(*connection, packet->carried(), body, datagram.bytes.size());
        return {};
    }

    /// The cheapest checks come first, and nothing is kept or sent until the token has proved genuine.
    Verdict on_request(const Datagram& datagram) {
        if (datagram.bytes.size() != Request::size) return Junk::malformed;
        const auto request = Request::parse(datagram.bytes);
        if (!request || request->protocol_id != options().protocol_id) return Junk::foreign;
        if (request->expires <= unix_now()) return Junk::token_expired;
        const auto token = request->open(key_);
        if (!token || !names_this_server(token->terms)) return Junk::token_invalid;
        if (closed()) return Junk::refused;
        if (is_connected_at(token->client, datagram.from)) return {};

        const DisconnectReason hindrance = obstacle(token->client, datagram.from);
        if (hindrance == DisconnectReason::id_in_use) return Junk::refused;
        const TokenId id{request->expires, request->tag()};
        if (const Verdict junk = is_open() ? Verdict{} : history_.claim(id, datagram.from, unix_now()))
            return junk;
        if (hindrance == DisconnectReason::server_full) return deny(datagram.from, token->terms);

        challenge(datagram.from, *token, handshake_for(datagram.from, id, token->terms).challenge_sequence);
        return {};
    }

    Handshake& handshake_for(const Address& from, const TokenId& token, const Terms& terms) {
        if (!handshakes_.contains(from) && handshakes_.size() >= channels_.size() + spare_handshakes) {
            const auto last_request = [](const auto& entry) { return entry.second.last_request; };
            handshakes_.erase(std::ranges::min_element(handshakes_, {}, last_request));
        }
        Handshake& handshake = handshakes_[from];
        if (handshake.token != token) handshake = {token, terms, challenges_made_++};
        handshake.last_request = now();
        return handshake;
    }

    /// A repeated request gets the same challenge token again, so only that one token answers for `to`.
    void challenge(const Address& to, const PrivateToken& token, std::uint64_t sequence) {
        ChallengeText text{};
        WireWriter(text).put(token.client, 8).put(token.user_data);
        Challenge body{};
        seal(WireWriter(body).put(sequence, 8).extend(challenge_token_bytes), text, {}, sequence,
             challenge_key_);
        reply(to, token.terms, PacketType::challenge, body);
    }

    Verdict on_response(const Packet& packet, const Address& from, const Handshake& handshake) {
        PacketOpener opener(handshake.terms.client_to_server, options().protocol_id);
        const auto [junk, body] = opener.open(plain_, packet);
        if (junk) return junk;
        ChallengeText text{};
        if (!unseal(text, body.last(challenge_token_bytes), {}, handshake.challenge_sequence,
                    challenge_key_)) {
            return Junk::token_invalid;
        }
        const Duration timeout = is_open() ? options().timeout : handshake.terms.timeout();
        if (now() - handshake.last_request >= timeout) return Junk::token_expired;

        WireReader fields(text);
        const ClientId client = fields.get(8);
        const DisconnectReason hindrance = obstacle(client, from);
        if (closed() || hindrance == DisconnectReason::id_in_use) return Junk::refused;
        if (hindrance == DisconnectReason::server_full) return deny(from, handshake.terms);

        Connection& connection = admit(client, from, timeout, fields.take(user_data_bytes));
        channels_[connection.slot] = {{handshake.terms.server_to_client, options().protocol_id}, opener};
        history_.spend(handshake.token);
        handshakes_.erase(from);
        transmit(connection, Carried::keep_alive, {});
        return {};
    }

    Verdict deny(const Address& to, const Terms& terms) {
        reply(to, terms, PacketType::denied, {});
        return Junk::refused;
    }

    void reply(const Address& to, const Terms& terms, PacketType type, ByteView body) {
        PacketSealer sealer(terms.server_to_client, options().protocol_id, next_reply_++);
        emit(to, sealer.seal(sealed_, type, body));
    }

    void transmit(Connection& connection, Carried kind, ByteView payload) override {
        Channel& channel = channels_[connection.slot];
        if (kind == Carried::keep_alive || (kind == Carried::payload && !channel.confirmed)) {
            KeepAlive body{};
            WireWriter(body).put(connection.slot, 4).put(channels_.size(), 4);
            emit(connection, channel.sealer.seal(sealed_, PacketType::keep_alive, body));
        }
        if (kind != Carried::keep_alive)
            emit(connection, channel.sealer.seal(sealed_, packet_type_of(kind), payload));
    }

    void on_update() override { unix_now_.reset(); }

    [[nodiscard]] bool is_open() const noexcept { return !wall_clock_; }

    std::uint64_t unix_now() {
        if (!unix_now_) unix_now_ = is_open() ? 0 : unix_seconds(wall_clock_());
        return *unix_now_;
    }

    [[nodiscard]] bool names_this_server(const Terms& terms) const {
        return public_addresses_.empty() ||
               std::ranges::find_first_of(terms.servers, public_addresses_) != terms.servers.end();
    }

    Key key_;
    WallClock wall_clock_;
    std::vector<Address> public_addresses_; // Empty if any will do.
    std::optional<std::uint64_t> unix_now_;
    TokenHistory history_;

    std::unordered_map<Address, Handshake> handshakes_;
    Key challenge_key_ = Key::generate();
    std::uint64_t challenges_made_ = 0;
    // Replies share a key with the connection, which counts from zero, and with the token's other servers.
    std::uint64_t next_reply_ = std::uint64_t{1} << 63 | random_number() >> 2;

    std::vector<Channel> channels_;
    DatagramBuffer plain_{};
    DatagramBuffer sealed_{};
};

} // namespace

std::unique_ptr<Host> make_secure_server(Transport& transport, const Key& key,
                                         const SecureServerOptions& options) {
    if (!options.wall_clock) {
        fail("A secure server must know when tokens expire. Set SecureServerOptions::wall_clock to "
             "[] { return std::chrono::system_clock::now(); }.");
    }
    if (key.bytes() == zero_key().bytes()) fail("A key of all zeros keeps nobody out. Use Key::generate().");

    SecureServerOptions settled = options;
    if (settled.public_addresses.empty()) settled.public_addresses.push_back(transport.local_address());
    if (!options.check_address) settled.public_addresses.clear();
    for (const Address& address : settled.public_addresses) {
        if (is_nameable(address)) continue;
        fail("No token can name ", to_string(address),
             ". Put the address that clients send to in SecureServerOptions::public_addresses.");
    }
    return std::make_unique<SecureServer>(transport, key, settled);
}

std::unique_ptr<Host> make_open_server(Transport& transport, const HostOptions& options) {
    auto server = std::make_unique<SecureServer>(transport, zero_key(), SecureServerOptions{.host = options});
    options.log.write(LogLevel::warning,
                      {"this server is open: with no key it keeps nobody out and nothing secret"});
    return server;
}

} // namespace timewarp
