#include "net/rig.hpp"
#include "secure/packet.hpp"
#include "secure/token_history.hpp"

#include <timewarp/secure/secure_host.hpp>

namespace timewarp::test {

std::unique_ptr<Host> make_tested_server(Transport& transport, const HostOptions& options) {
    return make_open_server(transport, options);
}

std::unique_ptr<Host> make_tested_client(Transport& transport, const Address& server, ClientId id,
                                         const HostOptions& options, ByteView user_data) {
    return make_open_client(transport, server, id, options, user_data);
}

namespace {

using enum DisconnectReason;

/// A server with a key, and its back end.
struct Match : Rig {
    explicit Match(SecureServerOptions options = {}) {
        options.wall_clock = clock();
        server.host = make_secure_server(server.tap, key, options);
    }

    WallClock clock() {
        return [this] {
            return std::chrono::time_point_cast<UnixTime::duration>(calendar +
                                                                    network.now().time_since_epoch());
        };
    }

    ConnectToken token(TokenOptions options) {
        if (options.servers.empty()) options.servers = {server.address()};
        return *ConnectToken::make(key, clock()(), options);
    }

    Node& join(const ConnectToken& token, const SecureClientOptions& options = {}) {
        Node& client = add();
        client.host = make_secure_client(client.tap, token, options);
        run(100ms);
        return client;
    }

    /// The request that a client would send, for a test to send by hand.
    std::string request(const ConnectToken& token) {
        Node& client = add();
        client.tap.mute = true;
        make_secure_client(client.tap, token)->update(network.now());
        return client.tap.sent.at(0);
    }

    /// Whether the server has sent nothing at all to `node`.
    bool ignored(const Node& node) const { return network.traffic(node.address()).down.datagrams == 0; }

    Key key = Key::generate();
    UnixTime calendar{1'800'000'000s};
};

TEST_CASE("a token admits its holder and tells the server who that is") {
    Rig rig;
    Transport& server_socket = rig.server.tap;
    Node& player = rig.add();
    Transport& client_socket = player.tap;
    const Key key = Key::generate();
    const Address public_address = rig.server.address();
    // [secure]
    const WallClock clock = [] { return std::chrono::system_clock::now(); };

    // On the game server, which has the key:
    auto server =
        make_secure_server(server_socket, key, {.wall_clock = clock, .public_addresses = {public_address}});

    // On the back end, which has the key too, once the player has logged in:
    const Result<ConnectToken> token =
        ConnectToken::make(key, clock(), {.client_id = 1234, .servers = {public_address}});

    // On the client, which gets token->bytes() over HTTPS and reads them with ConnectToken::parse:
    auto client = make_secure_client(client_socket, *token);
    // [/secure]
    rig.server.host = std::move(server);
    player.host = std::move(client);
    rig.run(100ms);
    CHECK(rig.server.joined == std::vector<ClientId>{1234});
}

TEST_CASE("neither user data nor payloads can be read on the wire or in the token") {
    Match match;
    const ByteView secret = bytes_of("a secret word");
    const ConnectToken token = match.token({.client_id = 1, .user_data = {secret.begin(), secret.end()}});
    Node& client = match.join(token);
    client.host->send(the_server, secret);
    match.server.host->send(1, secret);
    match.run(20ms);
    CHECK(match.server.user_data.starts_with("a secret word"));
    CHECK(client.payloads == Texts{"a secret word"});
    for (const Texts& texts : {client.tap.sent, match.server.tap.sent, Texts{text_of(token.bytes())}}) {
        for (const std::string& text : texts) CHECK(text.find("secret") == std::string::npos);
    }
}

TEST_CASE("an expired token gets nothing and one with a second left gets in") {
    Match match;
    const ConnectToken stale = match.token({.client_id = 1, .lifetime = 30s});
    const ConnectToken fresh = match.token({.client_id = 2, .lifetime = 31s});
    match.calendar += 30s;
    CHECK(match.join(fresh).connected());
    Node& late = match.join(stale, {.wall_clock = match.clock()});
    match.run(11s);
    CHECK(match.ignored(late));
    CHECK(late.ends == only(token_expired));
    CHECK(match.server.dropped(Junk::token_expired) == late.tap.sent.size());
    CHECK(match.server.ends.empty()); // A connection outlasts its token.
}

TEST_CASE("a used token gets nothing from any address") {
    Match match;
    const ConnectToken token = match.token({.client_id = 1});
    Node& first = match.join(token);
    REQUIRE(first.connected());
    CHECK(match.ignored(match.join(token)));

    first.host->close();
    const std::size_t sent = match.server.tap.sent.size();
    first.host = make_secure_client(first.tap, token);
    match.join(token);
    match.run(2s);
    CHECK(match.server.tap.sent.size() == sent);
    CHECK(match.server.dropped(Junk::token_reused) > 0);
    CHECK(match.join(match.token({.client_id = 1})).connected());
}

TEST_CASE("a token that has been forgotten stays used even if the clock is set back") {
    Match match({.token_history = 2});
    const ConnectToken first = match.token({.client_id = 1, .lifetime = 50s});
    match.join(first).host->close();
    SUBCASE("for lack of room") {
        match.join(match.token({.client_id = 2}));
    }
    SUBCASE("for its age") {
        match.calendar += 1h;
    }
    CHECK(match.join(match.token({.client_id = 3})).connected());
    match.calendar = UnixTime(1'800'000'000s);
    CHECK(match.ignored(match.join(first)));
}

TEST_CASE("a foreign token gets nothing") {
    Match match;
    Junk verdict = Junk::token_invalid;
    Node& client = match.add();
    const Address server = match.server.address();
    SUBCASE("made with another key") {
        client.host = make_secure_client(
            client.tap, *ConnectToken::make(Key::generate(), match.calendar, {.servers = {server}}));
    }
    SUBCASE("made for another server") {
        client.host = make_secure_client(
            client.tap, match.token({.servers = {Address::ipv4({192, 0, 2, 1}, 1)}}), {.via = server});
    }
    SUBCASE("made by an open client") {
        client.host = make_open_client(client.tap, server, 1);
    }
    SUBCASE("made for another game") {
        client.host = make_secure_client(client.tap, match.token({.protocol_id = 9}));
        verdict = Junk::foreign;
    }
    match.run(11s);
    CHECK(match.ignored(client));
    CHECK(client.ends == only(no_answer));
    CHECK(match.server.dropped(verdict) == client.tap.sent.size());
}

TEST_CASE("a request that is altered in any byte gets nothing") {
    Match match;
    const std::string request = match.request(match.token({}));
    Node& sender = match.add();
    for (std::size_t i = 0; i < request.size(); ++i) {
        std::string altered = request;
        ++altered[i];
        match.inject(sender, altered);
    }
    match.run(10ms);
    CHECK(match.ignored(sender));
    CHECK(match.server.host->stats().dropped() == request.size());
    match.inject(sender, request);
    match.run(10ms);
    CHECK_FALSE(match.ignored(sender));
}

TEST_CASE("a replayed packet is dropped and a late one within the window is not") {
    Match match;
    Node& client = match.join(match.token({}));
    client.tap.mute = true;
    client.tap.sent.clear();
    const std::size_t window = detail::PacketOpener::replay_window;
    for (std::size_t i = 0; i <= window; ++i) client.host->send(the_server, bytes_of(std::to_string(i)));
    for (const std::size_t i : {window, window, std::size_t{1}, std::size_t{1}, std::size_t{0}})
        match.inject(client, client.tap.sent[i]);
    match.run(10ms);
    CHECK(match.server.payloads == Texts{std::to_string(window), "1"});
    CHECK(match.server.dropped(Junk::replayed) == 3);
}

TEST_CASE("one client cannot speak or hang up for another even from its address") {
    Match match;
    Node& victim = match.join(match.token({.client_id = 1}));
    Node& cheat = match.join(match.token({.client_id = 2}));
    cheat.tap.mute = true;
    cheat.host->send(the_server, bytes_of("own goal"));
    cheat.host->close();
    for (const std::string& datagram : cheat.tap.sent) match.inject(victim, datagram);
    match.run(100ms);
    CHECK(match.server.payloads.empty());
    CHECK(match.server.ends.empty());
}

TEST_CASE("an address that never answers its challenge gets no slot and less than it sent") {
    Match match({.host = {.max_clients = 1}});
    const std::string request = match.request(match.token({.client_id = 1}));
    Node& silent = match.add();
    for (const bool full : {false, true}) {
        match.inject(silent, request);
        match.run(5s);
        const Texts replies = drain(silent.tap);
        REQUIRE(replies.size() == 1);
        CHECK(replies[0].size() == (full ? 25 : 333));
        CHECK(replies[0].size() < request.size());
        CHECK(match.server.host->send(1, bytes_of("x")) == Status::not_connected);
        if (!full) CHECK(match.join(match.token({.client_id = 2})).connected());
    }
}

TEST_CASE("a response counts only from the address that was challenged and only in time") {
    Match match;
    Node& client = match.add();
    client.host = make_secure_client(client.tap, match.token({}));
    match.run(10ms);
    client.tap.mute = true;
    match.run(10ms);
    const std::string response = client.tap.sent.at(1);
    client.host.reset();

    Node& other = match.add();
    match.inject(other, response);
    bool in_time = true;
    SUBCASE("in time") {}
    SUBCASE("too late") {
        in_time = false;
    }
    match.run(in_time ? 9s : 10s);
    match.inject(client, response);
    match.run(10ms);
    CHECK(match.ignored(other));
    CHECK(match.server.connected() == in_time);
}

TEST_CASE("hundreds of abandoned handshakes do not keep a player out") {
    Match match({.host = {.max_clients = 1}});
    for (ClientId id = 1; id <= 300; ++id) {
        const std::string request = match.request(match.token({.client_id = id}));
        match.inject(match.nodes.back(), request);
    }
    CHECK(match.join(match.token({})).connected());
}

TEST_CASE("a server keeps 256 handshakes more than it has slots and then the oldest gives way") {
    for (const ClientId later : {257, 258}) {
        Match match({.host = {.max_clients = 2}});
        Node& oldest = match.add();
        oldest.host = make_secure_client(oldest.tap, match.token({}));
        match.run(10ms);
        oldest.tap.mute = true;
        match.run(10ms);
        const std::string response = oldest.tap.sent.at(1);
        oldest.host.reset();

        for (ClientId id = 1; id <= later; ++id) {
            const std::string request = match.request(match.token({.client_id = id}));
            match.inject(match.nodes.back(), request);
        }
        match.inject(oldest, response);
        match.run(10ms);
        CHECK(match.server.connected() == (later == 257));
        CHECK_FALSE(match.ignored(match.nodes.back()));
    }
}

TEST_CASE("a server remembers 4096 tokens and then counts the one that expires first as expired") {
    detail::TokenHistory history(SecureServerOptions{}.token_history);
    const auto claim = [&](std::uint64_t expires) {
        return history.claim({.expires = expires}, Address::from_id(1), 0);
    };
    for (std::uint64_t expires = 1; expires <= 4096; ++expires) REQUIRE_FALSE(claim(expires));
    CHECK_FALSE(claim(1));
    CHECK_FALSE(claim(4097));
    CHECK((claim(1) == Junk::token_expired));
    CHECK_FALSE(claim(2));
}

TEST_CASE("a client tries its token's servers in turn and no two of them use one nonce") {
    Match match({.host = {.max_clients = 1}});
    match.join(match.token({.client_id = 1}));
    Node& dead = match.add();
    Node& spare = match.add();
    spare.host = make_secure_server(spare.tap, match.key, {.wall_clock = match.clock()});
    Node& client =
        match.join(match.token({.client_id = 2,
                                .servers = {dead.address(), match.server.address(), spare.address()},
                                .timeout = 1s}));
    match.run(2s);
    CHECK(client.host->connection(the_server)->address == spare.address());

    const auto first_nonce = [](const Node& node) {
        return detail::Packet::parse(bytes_of(node.tap.sent.at(0)))->sequence;
    };
    CHECK(first_nonce(match.server) != first_nonce(spare));
    CHECK(first_nonce(spare) >= std::uint64_t{1} << 63); // The connection's own count from zero.
}

TEST_CASE("a token that one address has shown gets nothing at another") {
    Match match;
    const ConnectToken token = match.token({});
    match.inject(match.add(), match.request(token));
    CHECK(match.ignored(match.join(token)));
}

TEST_CASE("the first payload arrives even if the keep-alive that accepts the client is lost") {
    Match match;
    Node& client = match.add();
    client.host = make_secure_client(client.tap, match.token({.client_id = 1}));
    match.run(20ms);
    match.server.tap.mute = true;
    match.run(10ms);
    match.server.tap.mute = false;
    REQUIRE_FALSE(client.connected());
    REQUIRE_OK(match.server.host->send(1, bytes_of("welcome")));
    match.run(10ms);
    CHECK(client.payloads == Texts{"welcome"});
}

TEST_CASE("a client gives up when its token's lifetime has passed") {
    Match match;
    Node& client = match.join(match.token({.servers = {match.add().address()}, .lifetime = 2s}));
    match.run(2s);
    CHECK(client.ends == only(token_expired));
}

TEST_CASE("the token's timeout rules and a negative one never ends the connection") {
    Match match;
    match.join(match.token({.client_id = 1, .timeout = 2s})).host.reset();
    match.join(match.token({.client_id = 2, .timeout = -1s})).host.reset();
    match.run(2s);
    CHECK_FALSE(match.server.host->connection(1));
    match.run(30s);
    CHECK(match.server.host->connection(2));
}

TEST_CASE("a server behind a forwarded port takes tokens for its public address") {
    const Address outside = Address::ipv4({192, 0, 2, 1}, 7777);
    for (const SecureServerOptions& options :
         {SecureServerOptions{.public_addresses = {outside}}, SecureServerOptions{.check_address = false}}) {
        Match match(options);
        CHECK(match.join(match.token({.servers = {outside}}), {.via = match.server.address()}).connected());
    }
}

TEST_CASE("an open server says that it keeps nobody out and works through a relay") {
    Rig rig;
    std::string log;
    rig.server.host = make_open_server(
        rig.server.tap, {.log = {[&](LogLevel, std::string_view line) { log += line; }, LogLevel::warning}});
    CHECK(log.find("keeps nobody out") != std::string::npos);

    Node& relay = rig.add();
    Node& client = rig.add();
    client.host = make_open_client(client.tap, relay.address(), 5);
    for (int tick = 0; tick < 10; ++tick) {
        rig.run(10ms);
        while (const auto datagram = relay.tap.receive()) {
            relay.tap.send(datagram->from == client.address() ? rig.server.address() : client.address(),
                           datagram->bytes);
        }
    }
    CHECK(client.connected());
}

TEST_CASE("a server that could not judge tokens is misuse") {
    Match match;
    CHECK_MISUSE(make_secure_server(match.server.tap, match.key, {}), "wall_clock");
    CHECK_MISUSE(make_secure_server(match.server.tap, detail::zero_key(), {.wall_clock = match.clock()}),
                 "all zeros");
    CHECK_MISUSE(Match({.public_addresses = {Address::ipv4({}, 7777)}}), "No token can name 0.0.0.0:7777");
}

} // namespace
} // namespace timewarp::test
