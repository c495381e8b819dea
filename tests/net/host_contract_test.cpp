// What every Host promises. This file is built once with the plain hosts and once with the encrypted ones.

#include "net/rig.hpp"
#include "net/split_mix.hpp"
#include "support/allocations.hpp"

#include <set>

namespace timewarp::test::host_contract_test {
namespace {

using enum DisconnectReason;

struct Match : Rig {
    explicit Match(const HostOptions& options = {}, std::uint64_t seed = 1) : Rig(seed) {
        server.host = make_tested_server(server.tap, options);
    }

    Node& join(ClientId id, const LinkOptions& link = {}, const HostOptions& options = {},
               std::string_view data = "") {
        Node& client = add(link);
        client.host = make_tested_client(client.tap, server.address(), id, options, bytes_of(data));
        return client;
    }

    Node& connect(ClientId id, const LinkOptions& link = {}) {
        Node& client = join(id, link);
        run(500ms);
        REQUIRE(client.connected());
        return client;
    }
};

TEST_CASE("a client connects with its id and user data and payloads go both ways") {
    Match match;
    Node& client = match.join(42, {.round_trip = 100ms}, {}, "blue team");
    CHECK(client.host->send(the_server, bytes_of("early")) == Status::not_connected);
    match.run(300ms);
    CHECK(match.server.joined == std::vector<ClientId>{42});
    CHECK(match.server.user_data == "blue team" + std::string(user_data_bytes - 9, '\0'));
    CHECK(client.joined == std::vector{the_server});
    CHECK(match.server.host->connection(42)->address == client.address());

    REQUIRE_OK(client.host->send(the_server, bytes_of("up")));
    REQUIRE_OK(match.server.host->send(42, bytes_of("down")));
    match.run(100ms);
    CHECK(match.server.payloads == Texts{"up"});
    CHECK(client.payloads == Texts{"down"});
    CHECK(match.server.host->stats().dropped() == 0);
    CHECK(client.host->stats().sent == match.network.traffic(client.address()).up);
}

TEST_CASE("the largest payload fits a datagram and one more byte is refused") {
    Match match;
    Host& client = *match.connect(1).host;
    const std::string largest(client.max_payload(), 'x');
    REQUIRE_OK(client.send(the_server, bytes_of(largest)));
    CHECK(client.send(the_server, bytes_of(largest + "x")) == Status::too_large);
    CHECK(client.send(the_server, {}) == Status::malformed);
    match.run(10ms);
    CHECK(match.server.payloads == Texts{largest});
}

TEST_CASE("a payload costs what overhead says and that is at most 19 bytes over UDP") {
    Match match;
    Node& client = match.connect(1);
    for (int i = 0; i < 300; ++i) client.host->send(the_server, bytes_of("x"));
    CHECK(client.tap.sent.back().size() + udp_header_bytes == 1 + client.host->overhead());
    CHECK(client.host->overhead() <= udp_header_bytes + 19);
}

TEST_CASE("an idle connection survives an outage of 4.1 seconds") {
    Match match;
    Node& client = match.connect(1, {.round_trip = 40ms, .outages = {{.start = 2s, .length = 4100ms}}});
    match.run(30s);
    CHECK(client.ends.empty());
    CHECK(match.server.ends.empty());
}

TEST_CASE("silence ends a connection at both ends after the timeout") {
    Match match;
    Node& client = match.connect(1, {.outages = {{.start = 1s, .length = 1h}}});
    match.run(10s);
    CHECK(client.connected());
    match.run(1s);
    CHECK(client.ends == only(timed_out));
    CHECK(match.server.ends == only(timed_out));
}

TEST_CASE("either end can hang up and the other learns of it at once") {
    Match match;
    Node& leaver = match.connect(1);
    Node& kicked = match.connect(2);
    leaver.host->close();
    match.server.host->disconnect(2);
    match.run(20ms);
    CHECK(leaver.ends == only(closed_here));
    CHECK(kicked.ends == only(closed_there));
    CHECK(match.server.ends == std::vector{closed_here, closed_there});
    CHECK(match.server.host->send(2, bytes_of("late")) == Status::not_connected);
    CHECK(match.server.host->stats().dropped() == 0);
}

TEST_CASE("a closed server drops everybody and admits nobody") {
    Match match;
    Node& early = match.connect(1);
    match.server.host->close();
    Node& late = match.join(2);
    match.run(11s);
    CHECK(early.ends == only(closed_there));
    CHECK(late.ends == only(no_answer));
}

TEST_CASE("a full server says so and has room again when somebody leaves") {
    Match match({.max_clients = 1});
    Node& first = match.connect(1);
    Node& second = match.join(2);
    match.run(100ms);
    CHECK(second.ends == only(server_full));
    first.host->close();
    match.connect(3);
}

TEST_CASE("of two clients that race for the last slot one is told that the server is full") {
    Match match({.max_clients = 1});
    Node& first = match.join(1);
    Node& second = match.join(2);
    match.run(100ms);
    CHECK(first.connected());
    CHECK(second.ends == only(server_full));
}

TEST_CASE("another game's client gets no answer") {
    Match match({.protocol_id = 7});
    Node& client = match.join(1, {}, {.protocol_id = 8});
    match.run(11s);
    CHECK(client.ends == only(no_answer));
    CHECK(match.server.dropped(Junk::foreign) == client.tap.sent.size());
    CHECK(match.server.tap.sent.empty());
}

TEST_CASE("a live client is not pushed out by another with its id") {
    Match match;
    Node& first = match.connect(1);
    Node& second = match.join(1);
    match.run(11s);
    CHECK(first.connected());
    CHECK(second.joined.empty());
    CHECK(second.ends.size() == 1);
}

TEST_CASE("a client that crashed comes back within two seconds even to a full server") {
    Match match({.max_clients = 1});
    Node* client = &match.connect(1);
    client->host.reset();
    SUBCASE("from a new address") {
        client = &match.join(1);
    }
    SUBCASE("from the same address") {
        client->host = make_tested_client(client->tap, match.server.address(), 1, {}, {});
    }
    match.run(2s);
    CHECK(client->connected());
    CHECK(match.server.ends == only(replaced));
    CHECK(match.server.joined == std::vector<ClientId>{1, 1});
}

TEST_CASE("late copies of a whole connection do not bring it back") {
    Match match;
    Node& client = match.connect(1);
    client.host->send(the_server, bytes_of("once"));
    client.host->close();
    match.run(100ms);
    for (const std::string& datagram : client.tap.sent) match.inject(client, datagram);
    match.run(100ms);
    CHECK(match.server.joined.size() == 1);
    CHECK(match.server.payloads == Texts{"once"});
}

TEST_CASE("every truncation and every flipped bit of a datagram is dropped and counted") {
    Match match;
    Node& client = match.connect(1);
    client.tap.mute = true;
    client.host->send(the_server, bytes_of("a payload"));
    const std::string whole = client.tap.sent.back();
    for (std::size_t size = 1; size < whole.size(); ++size) match.inject(client, whole.substr(0, size));
    for (std::size_t bit = 0; bit < whole.size() * 8; ++bit) {
        std::string altered = whole;
        altered[bit / 8] = static_cast<char>(altered[bit / 8] ^ (1 << bit % 8));
        match.inject(client, altered);
    }
    match.run(10ms);
    CHECK(match.server.payloads.empty());
    CHECK(match.server.host->stats().dropped() == whole.size() * 9 - 1);

    match.inject(match.add(), whole);
    match.inject(client, whole);
    match.run(10ms);
    CHECK(match.server.dropped(Junk::stranger) == 1);
    CHECK(match.server.payloads == Texts{"a payload"});
}

TEST_CASE("twenty thousand junk datagrams a second get no answer and delay no payload") {
    Texts log;
    Match match({.log = {[&](LogLevel, std::string_view line) { log.emplace_back(line); }, LogLevel::debug}});
    Node& client = match.connect(1);
    Node& stranger = match.add();
    detail::SplitMix random(5);
    for (std::size_t tick = 1; tick <= 100; ++tick) {
        for (int i = 0; i < 200; ++i) {
            std::string junk = client.tap.sent[random.below(3)];
            if (random.chance(50)) junk.resize(1 + random.below(max_datagram_bytes));
            junk.back() = static_cast<char>(junk.back() ^ (1 + random.below(255)));
            match.inject(stranger, junk);
        }
        client.host->send(the_server, bytes_of("input"));
        match.run(10ms);
        REQUIRE(match.server.payloads.size() == tick);
    }
    CHECK(match.server.host->stats().dropped() == 20'000);
    CHECK(drain(stranger.tap).empty());
    CHECK(log.size() <= 2 + junk_kinds);
}

TEST_CASE("one update reads a bounded number of datagrams and the next reads the rest") {
    for (const HostOptions& options : {HostOptions{}, HostOptions{.max_datagrams_per_update = 10}}) {
        const std::size_t most = options.max_datagrams_per_update == 10 ? 10 : 4096;
        Match match(options);
        Node& stranger = match.add();
        for (std::size_t i = 0; i <= most; ++i) match.inject(stranger, "?");
        match.run(10ms);
        CHECK(match.server.dropped(Junk::malformed) == most);
        match.run(10ms);
        CHECK(match.server.dropped(Junk::malformed) == most + 1);
    }
}

TEST_CASE("a client just over the rate limit is dropped and one at the limit stays") {
    Match match({.max_datagrams_per_second = 500});
    Node& steady = match.connect(1);
    Node& flooder = match.connect(2);
    for (int tick = 0; tick < 1100; ++tick) {
        for (int i = 0; i < 5; ++i) steady.host->send(the_server, bytes_of("x"));
        for (int i = 0; i < 6; ++i) flooder.host->send(the_server, bytes_of("x"));
        match.run(10ms);
    }
    CHECK(steady.connected());
    CHECK(match.server.ends == only(flooding));
}

TEST_CASE("a flood takes no memory for what is over the rate limit") {
    const auto memory_for = [](int datagrams) {
        Match match({.max_datagrams_per_second = 100});
        Node& flooder = match.connect(1);
        for (int i = 0; i < datagrams; ++i) flooder.host->send(the_server, Bytes(1000));
        match.network.advance_to(match.network.now() + 10ms);
        const auto bytes =
            support::bytes_allocated_in([&] { match.server.host->update(match.network.now()); });
        CHECK_FALSE(match.server.connected());
        return bytes;
    };
    CHECK(memory_for(4000) <= memory_for(201));
}

TEST_CASE("on dreadful links every client connects and no payload is damaged") {
    const LinkOptions link{.round_trip = 250ms,
                           .jitter = 100ms,
                           .loss_percent = 25,
                           .duplicate_percent = 25,
                           .corrupt_percent = 10};
    for (std::uint64_t seed = 1; seed <= 10; ++seed) {
        CAPTURE(seed);
        Match match({}, seed);
        for (ClientId id = 1; id <= 4; ++id) match.join(id, link);
        match.run(4s);
        for (int tick = 0; tick < 100; ++tick) {
            for (ClientId id = 1; id <= 4; ++id)
                REQUIRE_OK(match.server.host->send(id, bytes_of(std::to_string(id))));
            match.run(10ms);
        }
        CHECK(match.server.joined.size() == 4);
        for (ClientId id = 1; id <= 4; ++id) {
            const Texts& got = match.nodes[id].payloads;
            CHECK(got.size() > 35);
            CHECK(std::set(got.begin(), got.end()) == std::set{std::to_string(id)});
        }
    }
}

TEST_CASE("the same seed gives the same traffic") {
    const auto traffic = [] {
        Match match;
        Node& client = match.join(1, {.round_trip = 80ms, .jitter = 30ms, .loss_percent = 40});
        match.run(5s);
        return std::pair(client.host->stats().sent, client.host->stats().received);
    };
    CHECK(traffic() == traffic());
}

TEST_CASE("options out of range are misuse") {
    CHECK_MISUSE(Match({.max_clients = 0}), "max_clients");
    CHECK_NOTHROW(Match({.max_clients = 4096}));
    CHECK_MISUSE(Match({.max_clients = 4097}), "max_clients");
    CHECK_MISUSE(Match({.timeout = 0s}), "positive");
    CHECK_MISUSE(Match().join(1, {}, {}, std::string(user_data_bytes + 1, 'x')), "256 bytes");
}

} // namespace
} // namespace timewarp::test::host_contract_test
