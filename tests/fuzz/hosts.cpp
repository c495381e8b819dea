// Tokens and keys, and the datagrams of the secure host, the plain host and the sealed transport. Two real
// ends talk, and the script puts datagrams of its own among theirs, sealed or checked as a real one would be.

#include "fuzz/tap.hpp"
#include "net/wire.hpp"
#include "secure/packet.hpp"
#include "secure/token_format.hpp"

#include <timewarp/codec/detail/hash.hpp>
#include <timewarp/net/plain_host.hpp>
#include <timewarp/secure/sealed_transport.hpp>
#include <timewarp/secure/secure_host.hpp>

#include <algorithm>
#include <array>

namespace fuzz::hosts {
namespace {

using namespace std::chrono_literals;
using namespace tw::detail;

enum Scenario : std::uint8_t { secure, plain, sealed, token_file, key_file, scenarios };

/// A tag is an act, and then who does it: the server, the client, or a stranger to the server.
enum Act : std::uint8_t { wait, send_as_it_is, send_forged, send_again, acts };
enum End : std::uint8_t { server, client, stranger, ends };

constexpr tw::UnixTime today{1000s};

const tw::Key& shared_key() {
    static const tw::Key key(std::array<std::byte, tw::Key::size>{std::byte{1}});
    return key;
}

const tw::ConnectToken& token() {
    static const tw::ConnectToken made = *tw::ConnectToken::make(
        shared_key(), today,
        {.client_id = 7, .servers = {Tap::address_of(server), *tw::Address::parse("[2001:db8::1]:1")}});
    return made;
}

/// Two ends, and all that they have sent.
class Pair {
public:
    Pair() {
        for (const End end : {server, client}) {
            taps[end].on_send = [this, end](std::size_t to, tw::ByteView bytes) {
                sent.emplace_back(end, copy_of(bytes));
                if (to < taps.size()) taps[to].deliver(end, bytes);
            };
        }
    }
    Pair(Pair&&) = delete;
    virtual ~Pair() = default;

    /// Updates both ends, which greet each other. True if the server heard a greeting.
    virtual bool update(tw::Time now) = 0;
    /// The datagram that says `content`, and the content of a real one.
    [[nodiscard]] virtual tw::Bytes forge(End from, tw::ByteView content) const = 0;
    [[nodiscard]] virtual tw::Bytes content_of(End from, tw::ByteView datagram) const = 0;

    std::array<Tap, 2> taps{Tap(server), Tap(client)};
    std::vector<std::pair<End, tw::Bytes>> sent;
};

class HostPair : public Pair {
public:
    bool update(tw::Time now) final {
        for (const auto& host : hosts) host->update(now);
        hosts[server]->send(7, bytes_of("hello"));
        hosts[client]->send(tw::the_server, bytes_of("hello"));
        return std::ranges::count(hosts[server]->events(), tw::HostEvent::Kind::payload,
                                  &tw::HostEvent::kind) > 0;
    }

protected:
    static tw::HostOptions options() {
        return {.max_clients = 1, .timeout = 3s, .max_datagrams_per_second = 20};
    }

    std::array<std::unique_ptr<tw::Host>, 2> hosts;
};

/// Content is a packet's type, 8 bytes that are its sequence or its token's expiry, and its plain text.
class SecurePair final : public HostPair {
public:
    SecurePair() {
        hosts[server] = tw::make_secure_server(
            taps[server], shared_key(),
            {.host = options(), .wall_clock = [] { return today; }, .token_history = 2});
        hosts[client] = tw::make_secure_client(taps[client], token(), {.host = options()});
    }

    [[nodiscard]] tw::Bytes forge(End from, tw::ByteView content) const override {
        WireReader in(content);
        const auto type = static_cast<PacketType>(in.get(1) % 16);
        const std::uint64_t number = in.get(8);
        tw::Bytes text = copy_of(in.rest());
        if (type != PacketType::request) {
            DatagramBuffer buffer;
            text.resize(std::min(text.size(), buffer.size() - most_packet_overhead));
            return copy_of(PacketSealer(key_of(from), 0, number).seal(buffer, type, text));
        }
        text.resize(Request::sealed_bytes - tag_bytes);
        tw::Bytes secret(Request::sealed_bytes);
        const Request request{.expires = number, .sealed = secret};
        seal(secret, text, associated_in(request.to_datagram()), request.nonce, shared_key());
        return copy_of(request.to_datagram());
    }

    [[nodiscard]] tw::Bytes content_of(End from, tw::ByteView datagram) const override {
        DatagramBuffer text;
        DatagramBuffer content;
        WireWriter out(content);
        if (const std::optional<Packet> packet = Packet::parse(datagram)) {
            out.put(static_cast<std::uint8_t>(packet->type), 1).put(packet->sequence + 100, 8);
            return copy_of(out.put(PacketOpener(key_of(from), 0).open(text, *packet).body).written());
        }
        const Request request = Request::parse(datagram).value();
        const tw::ByteView secret =
            unseal(text, request.sealed, associated_in(datagram), request.nonce, shared_key()).value();
        // The rest is user data and padding.
        return copy_of(out.put(0, 1).put(request.expires, 8).put(secret.first(128)).written());
    }

private:
    static tw::ByteView associated_in(tw::ByteView request) {
        return request.subspan(1, version_info().size() + 16);
    }

    static const tw::Key& key_of(End from) {
        static const Terms terms = PublicToken::parse(token().bytes())->terms;
        return from == server ? terms.server_to_client : terms.client_to_server;
    }
};

/// Content is a datagram without its check.
class PlainPair final : public HostPair {
public:
    PlainPair() {
        hosts[server] = tw::make_plain_server(taps[server], options());
        hosts[client] = tw::make_plain_client(taps[client], Tap::address_of(server), 7, options());
    }

    [[nodiscard]] tw::Bytes forge(End, tw::ByteView content) const override {
        constexpr std::uint64_t challenge = 2;
        constexpr std::uint64_t first_of_connection = 5;
        std::uint64_t key = WireReader(bytes_of("tplain01")).get(8);
        for (const auto& [end, datagram] : sent) {
            if (WireReader(content).get(1) < first_of_connection) break;
            if (WireReader(datagram).get(1) == challenge)
                key = WireReader(std::span(datagram).subspan(17)).get(8);
        }
        tw::Bytes datagram(content.size() + 4);
        WireWriter(datagram).put(content).put(hash_bytes(content, key), 4);
        return datagram;
    }

    [[nodiscard]] tw::Bytes content_of(End, tw::ByteView datagram) const override {
        return copy_of(datagram.first(datagram.size() - 4));
    }
};

/// Nonces differ in each run, so content is the bits to flip in the latest message of a handshake.
class SealedPair final : public Pair {
public:
    bool update(tw::Time) override {
        bool heard = false;
        for (const End end : {client, server}) {
            while (ends_[end].receive()) heard = heard || end == server;
            ends_[end].send(Tap::address_of(end == server ? client : server), bytes_of("hello"));
        }
        return heard;
    }

    [[nodiscard]] tw::Bytes forge(End, tw::ByteView content) const override {
        tw::Bytes message(message_bytes);
        for (const auto& [end, datagram] : sent) {
            if (datagram.size() == message_bytes) message = datagram;
        }
        const std::span body = std::span(message).first(message_bytes - tag_bytes);
        for (std::size_t i = 0; i < std::min(content.size(), body.size()); ++i) body[i] ^= content[i];
        std::ranges::copy(tag_of(body, shared_key()), std::span(message).last(tag_bytes).begin());
        return message;
    }

    [[nodiscard]] tw::Bytes content_of(End, tw::ByteView) const override {
        return tw::Bytes(message_bytes - tag_bytes);
    }

private:
    static constexpr std::size_t message_bytes = 65;

    std::array<tw::SealedTransport, 2> ends_{tw::SealedTransport(taps[server], shared_key()),
                                             tw::SealedTransport(taps[client], shared_key())};
};

std::unique_ptr<Pair> pair_for(int scenario) {
    if (scenario == secure) return std::make_unique<SecurePair>();
    if (scenario == plain) return std::make_unique<PlainPair>();
    return std::make_unique<SealedPair>();
}

bool talk(Pair& pair, const Script& script) {
    tw::Time now{};
    bool heard = false;
    for (const auto& [tag, bytes] : script.items) {
        const auto from = static_cast<End>(tag / acts % ends);
        Tap& to = pair.taps[from == server ? client : server];
        switch (tag % acts) {
        case wait: heard |= pair.update(now += tag < 128 ? 100ms : 50ms * (tag - 128)); break;
        case send_as_it_is: to.deliver(from, bytes); break;
        case send_forged: to.deliver(from, pair.forge(from, bytes)); break;
        default:
            if (!pair.sent.empty())
                to.deliver(from, pair.sent[WireReader(bytes).get(1) % pair.sent.size()].second);
        }
    }
    return heard;
}

bool use_token(tw::ByteView file) {
    const tw::Result<tw::ConnectToken> parsed = tw::ConnectToken::parse(file);
    if (!parsed) return false;
    require(!parsed->servers().empty() && parsed->servers().size() <= max_token_servers,
            "it has 1 to 32 servers");
    std::ignore = parsed->expires();
    Tap tap(client);
    const auto host = tw::make_secure_client(tap, *parsed, {.wall_clock = [] { return today; }});
    for (const auto elapsed : {0s, 1s, 11s, 22s, 99'999s}) host->update(tw::Time(elapsed));
    return true;
}

bool run(const Script& script) {
    const int scenario = script.scenario % scenarios;
    if (scenario == token_file) return use_token(script.bytes(0));
    if (scenario == key_file) return static_cast<bool>(tw::Key::parse(text_of(script.bytes(0))));
    return talk(*pair_for(scenario), script);
}

/// A handshake and some payloads, with each datagram sent once more by `act`.
Script echoed_talk(Scenario scenario, Act act) {
    Script script{scenario};
    const std::unique_ptr<Pair> pair = pair_for(scenario);
    for (tw::Time now(100ms); now <= tw::Time(600ms); now += 100ms) {
        std::size_t echoed = pair->sent.size();
        pair->update(now);
        script.items.push_back({wait});
        for (; echoed < pair->sent.size(); ++echoed) {
            auto [from, datagram] = pair->sent[echoed];
            // A second token from the client's own address would put an end to its handshake.
            if (act == send_forged && datagram.size() == Request::size) from = stranger;
            script.items.push_back({static_cast<std::uint8_t>(act + int{acts} * from),
                                    act == send_as_it_is ? datagram
                                    : act == send_forged ? pair->content_of(from, datagram)
                                                         : tw::Bytes{static_cast<std::byte>(echoed)}});
        }
    }
    script.items.insert(script.items.end(), 6, {wait});
    return script;
}

std::vector<Script> seeds() {
    std::vector<Script> all{{token_file, {{0, copy_of(token().bytes())}}},
                            {token_file, {{0, bytes_of("# for 7\n" + token().to_base64())}}},
                            {key_file, {{0, bytes_of(shared_key().to_hex())}}},
                            {key_file, {{0, bytes_of(encode_base64(shared_key().bytes()))}}}};
    for (const Scenario scenario : {secure, plain, sealed}) {
        for (const Act act : {send_as_it_is, send_forged, send_again})
            all.push_back(echoed_talk(scenario, act));
    }
    return all;
}

} // namespace
} // namespace fuzz::hosts

const fuzz::Target fuzz::hosts_target{"hosts", hosts::seeds, hosts::run};
