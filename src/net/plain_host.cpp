#include "net/basic_client.hpp"
#include "net/split_mix.hpp"
#include "net/wire.hpp"

#include <timewarp/net/plain_host.hpp>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

namespace timewarp {
namespace {

using namespace detail;

// A datagram is a kind, a body and a check. docs/transports.md gives the bodies.
enum class Kind : std::uint8_t { request = 1, challenge, refusal, response, keep_alive, payload, goodbye };

constexpr std::size_t check_bytes = 4;
constexpr std::size_t framing_bytes = 1 + check_bytes;
constexpr std::size_t ticket_bytes = 24;
constexpr std::uint64_t format_tag = 0x3130'6e69'616c'7074; // "tplain01"

using Buffer = std::array<std::byte, max_datagram_bytes>;

Kind kind_of(Carried carried) {
    return static_cast<Kind>(static_cast<int>(Kind::keep_alive) + static_cast<int>(carried));
}

Carried carried_by(Kind kind) {
    return static_cast<Carried>(static_cast<int>(kind) - static_cast<int>(Kind::keep_alive));
}

std::uint32_t check_of(ByteView bytes, std::uint64_t key) {
    return static_cast<std::uint32_t>(XXH3_64bits_withSeed(bytes.data(), bytes.size(), key));
}

ByteView frame(Buffer& buffer, Kind kind, ByteView body, std::uint64_t key) {
    WireWriter out(buffer);
    out.put(static_cast<std::uint8_t>(kind), 1).put(body);
    return out.put(check_of(out.written(), key), check_bytes).written();
}

/// A datagram whose size suits its kind.
struct Framed {
    Kind kind;
    ByteView body;
    ByteView whole;

    static std::optional<Framed> parse(ByteView datagram) {
        if (datagram.size() < framing_bytes) return std::nullopt;
        const Framed framed{static_cast<Kind>(datagram[0]),
                            datagram.subspan(1, datagram.size() - framing_bytes), datagram};
        return framed.has_right_size() ? std::optional(framed) : std::nullopt;
    }

    [[nodiscard]] bool has_right_size() const {
        switch (kind) {
        case Kind::request:
        case Kind::challenge: return body.size() == ticket_bytes;
        case Kind::refusal: return body.size() == 9;
        case Kind::response: return body.size() == ticket_bytes + user_data_bytes;
        case Kind::payload: return !body.empty();
        case Kind::keep_alive:
        case Kind::goodbye: return body.empty();
        }
        return false;
    }

    [[nodiscard]] bool passes(std::uint64_t key) const {
        return WireReader(whole.last(check_bytes)).get(check_bytes) ==
               check_of(whole.first(1 + body.size()), key);
    }

    /// The spare copies of a goodbye always come after the connection has gone.
    [[nodiscard]] Verdict as_stranger() const { return kind == Kind::goodbye ? Verdict{} : Junk::stranger; }
};

class PlainServer final : public BasicHost {
public:
    PlainServer(Transport& transport, const HostOptions& options)
        : BasicHost(transport, options, End::server, {framing_bytes, framing_bytes}),
          handshake_key_(options.protocol_id ^ format_tag), keys_(options.max_clients),
          spent_keys_(2 * options.max_clients + 64) {}

private:
    Verdict on_datagram(const Datagram& datagram) override {
        const auto framed = Framed::parse(datagram.bytes);
        if (!framed || framed->kind == Kind::challenge || framed->kind == Kind::refusal)
            return Junk::malformed;
        if (framed->kind < Kind::keep_alive) return on_handshake(*framed, datagram.from);

        Connection* connection = find(datagram.from);
        if (connection == nullptr) return framed->as_stranger();
        if (!framed->passes(keys_[connection->slot])) return Junk::corrupt;
        take(*connection, carried_by(framed->kind), framed->body, datagram.bytes.size());
        return {};
    }

    Verdict on_handshake(const Framed& framed, const Address& from) {
        if (!framed.passes(handshake_key_)) return Junk::foreign;
        if (closed()) return Junk::refused;
        WireReader body(framed.body);
        const ClientId client = body.get(8);

        if (is_connected_at(client, from)) return {};
        if (const DisconnectReason reason = obstacle(client, from); reason != DisconnectReason::none) {
            return refuse(client, from, reason);
        }
        return framed.kind == Kind::request ? challenge(client, from) : on_response(client, from, body);
    }

    Verdict refuse(ClientId client, const Address& to, DisconnectReason reason) {
        std::array<std::byte, 9> body{};
        WireWriter(body).put(client, 8).put(reason == DisconnectReason::server_full ? 0 : 1, 1);
        emit(to, frame(buffer_, Kind::refusal, body, handshake_key_));
        return Junk::refused;
    }

    /// The ticket holds all that the response will need, so a request costs no memory.
    Verdict challenge(ClientId client, const Address& to) {
        last_stamp_ = std::max(now(), last_stamp_ + Duration(1));
        std::array<std::byte, ticket_bytes> ticket{};
        WireWriter(ticket)
            .put(client, 8)
            .put(bits_of(last_stamp_), 8)
            .put(key_for(client, to, last_stamp_), 8);
        emit(to, frame(buffer_, Kind::challenge, ticket, handshake_key_));
        return {};
    }

    Verdict on_response(ClientId client, const Address& from, WireReader& body) {
        const Time stamp{Duration(static_cast<std::int64_t>(body.get(8)))};
        const std::uint64_t key = body.get(8);
        if (stamp > last_stamp_ || key != key_for(client, from, stamp)) return Junk::token_invalid;
        // Unsigned, since the stamp may be any number.
        const std::uint64_t age = bits_of(std::max(now(), stamp)) - bits_of(stamp);
        if (age > static_cast<std::uint64_t>(options().timeout.count())) return Junk::token_expired;
        if (std::ranges::find(spent_keys_, key) != spent_keys_.end()) return Junk::token_reused;
        spent_keys_[admitted_++ % spent_keys_.size()] = key;

        Connection& connection = admit(client, from, options().timeout, body.rest());
        keys_[connection.slot] = key;
        transmit(connection, Carried::keep_alive, {});
        return {};
    }

    [[nodiscard]] static std::uint64_t bits_of(Time time) noexcept {
        return static_cast<std::uint64_t>(time.time_since_epoch().count());
    }

    [[nodiscard]] std::uint64_t key_for(ClientId client, const Address& address, Time stamp) const {
        return mix_pair(mix_pair(handshake_key_, client), mix_pair(address.hash(), bits_of(stamp)));
    }

    void transmit(Connection& connection, Carried kind, ByteView payload) override {
        emit(connection, frame(buffer_, kind_of(kind), payload, keys_[connection.slot]));
    }

    std::uint64_t handshake_key_;
    std::vector<std::uint64_t> keys_;
    std::vector<std::uint64_t> spent_keys_; // So that a late response cannot bring a closed connection back.
    std::size_t admitted_ = 0;
    Time last_stamp_ = Time::min();
    Buffer buffer_{};
};

class PlainClient final : public BasicClient {
public:
    PlainClient(Transport& transport, const Address& server, ClientId id, const HostOptions& options,
                ByteView user_data)
        : BasicClient(transport, options, {framing_bytes, framing_bytes}, {server}, options.timeout), id_(id),
          handshake_key_(options.protocol_id ^ format_tag) {
        WireWriter(response_).put(id, 8).put(0, 8).put(0, 8).put(padded_user_data(user_data));
    }

private:
    Verdict on_datagram(const Datagram& datagram) override {
        if (datagram.from != server()) return Junk::stranger;
        const auto framed = Framed::parse(datagram.bytes);
        if (!framed || framed->kind == Kind::request || framed->kind == Kind::response)
            return Junk::malformed;
        if (framed->kind < Kind::keep_alive) return on_handshake(*framed);

        if (stage() != Stage::responding && find(server()) == nullptr) return framed->as_stranger();
        if (!framed->passes(key_)) return Junk::corrupt;
        take_from_server(carried_by(framed->kind), framed->body, datagram.bytes.size());
        return {};
    }

    Verdict on_handshake(const Framed& framed) {
        WireReader body(framed.body);
        if (!framed.passes(handshake_key_) || body.get(8) != id_) return Junk::foreign;
        if (stage() == Stage::over) return {};

        if (framed.kind == Kind::refusal) {
            // Whoever holds the id may be this client's former self, so that refusal is not final.
            id_was_in_use_ = body.get(1) != 0;
            if (!id_was_in_use_) give_up_on_server(DisconnectReason::server_full);
        } else if (stage() == Stage::requesting) {
            WireWriter(response_).put(framed.body);
            key_ = WireReader(framed.body.last(8)).get(8);
            id_was_in_use_ = false;
            challenged();
        }
        return {};
    }

    /// A request is as long as the ticket that answers it, which is all zeros but the id until then.
    void send_handshake() override {
        const bool requesting = stage() == Stage::requesting;
        const ByteView body = requesting ? ByteView(response_).first(ticket_bytes) : response_;
        emit(server(), frame(buffer_, requesting ? Kind::request : Kind::response, body, handshake_key_));
    }

    DisconnectReason reason_for_silence() override {
        return id_was_in_use_ ? DisconnectReason::id_in_use : BasicClient::reason_for_silence();
    }

    void transmit(Connection& connection, Carried kind, ByteView payload) override {
        emit(connection, frame(buffer_, kind_of(kind), payload, key_));
    }

    ClientId id_;
    std::uint64_t handshake_key_;
    std::uint64_t key_ = 0;
    bool id_was_in_use_ = false;
    std::array<std::byte, ticket_bytes + user_data_bytes> response_{};
    Buffer buffer_{};
};

} // namespace

std::unique_ptr<Host> make_plain_server(Transport& transport, const HostOptions& options) {
    return std::make_unique<PlainServer>(transport, options);
}

std::unique_ptr<Host> make_plain_client(Transport& transport, const Address& server, ClientId id,
                                        const HostOptions& options, ByteView user_data) {
    return std::make_unique<PlainClient>(transport, server, id, options, user_data);
}

} // namespace timewarp
