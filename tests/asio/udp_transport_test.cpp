#include "net/rig.hpp"

#include <timewarp/asio/udp_transport.hpp>
#include <timewarp/net/plain_host.hpp>

namespace timewarp::test::udp_transport_test {
namespace {

/// Sends one datagram, and returns the address that it was seen to come from.
Address pass(UdpTransport& sender, const Address& to, UdpTransport& receiver) {
    const std::string largest(max_datagram_bytes, 'x');
    REQUIRE(sender.send(to, bytes_of(largest)));
    REQUIRE(receiver.wait(10s));
    const auto datagram = receiver.receive();
    REQUIRE(datagram);
    CHECK(text_of(datagram->bytes) == largest);
    return datagram->from;
}

TEST_CASE("datagrams go both ways over IPv4 and IPv6") {
    for (const std::string bind : {"127.0.0.1", "localhost", "::1", "[::1]"}) {
        CAPTURE(bind);
        auto server = UdpTransport::open({.bind = bind});
        if (!server && bind.find(':') != std::string::npos) {
            MESSAGE("IPv6 is not tested here: ", server.error());
            continue;
        }
        auto client = UdpTransport::open_for(server->local_address());
        CHECK(pass(*client, server->local_address(), *server) == client->local_address());
        CHECK(pass(*server, client->local_address(), *client) == server->local_address());
    }
}

TEST_CASE("an idle socket neither blocks nor claims to be ready") {
    auto socket = UdpTransport::open();
    CHECK_FALSE(socket->receive());
    CHECK_FALSE(socket->wait(0s));
    CHECK_FALSE(socket->wait(1ms));
    CHECK(socket->receive_buffer_bytes() > 0);
    CHECK(socket->stats().receive_errors == 0);
}

TEST_CASE("a socket stays ready for as long as a datagram is unread") {
    auto socket = UdpTransport::open();
    socket->send(socket->local_address(), bytes_of("x"));
    CHECK(socket->wait(10s));
    CHECK(socket->wait(0s));
    CHECK(drain(*socket) == Texts{"x"});
    CHECK_FALSE(socket->wait(0s));
}

TEST_CASE("sending to a client that has gone does not disturb the next one") {
    auto server = UdpTransport::open();
    auto client = UdpTransport::open();
    const Address gone = UdpTransport::open()->local_address();
    for (int i = 0; i < 3; ++i) server->send(gone, bytes_of("anyone there"));
    CHECK(pass(*client, server->local_address(), *server) == client->local_address());
    CHECK_FALSE(server->send(Address::from_id(1), bytes_of("x")));
}

TEST_CASE("hosts connect over a real socket") {
    auto listener = UdpTransport::open();
    const Result<Address> address = resolve("localhost:" + std::to_string(listener->local_address().port()));
    auto socket = UdpTransport::open_for(*address);
    const auto server = make_plain_server(*listener);
    const auto client = make_plain_client(*socket, *address, 1);
    for (Time now; now < Time(5s) && !client->connection(the_server); now += 10ms) {
        client->update(now);
        listener->wait(10ms);
        server->update(now);
    }
    CHECK(server->connection(1).has_value());
}

TEST_CASE("a port in use is named as the cause") {
    const auto first = UdpTransport::open();
    CHECK(UdpTransport::open({.port = first->local_address().port()}).error() ==
          "cannot listen on " + to_string(first->local_address()) + ": the port is already in use");
}

TEST_CASE("a bad host or port gives one line that names the cause") {
    // No name has an empty label, so the system refuses this one without asking the network.
    CHECK_FAILURE(resolve("no..such\nhost:7777"), "cannot find the host \"no..such?host\"");
    CHECK_FAILURE(resolve("localhost"), "has no port");
    CHECK_FAILURE(resolve("[::1]"), "has no port");
    CHECK_FAILURE(resolve("::1:7777"), "goes in brackets");
    CHECK_FAILURE(resolve("localhost:65536"), "from 1 to 65535");
    CHECK_FAILURE(resolve("localhost:0"), "from 1 to 65535");
    CHECK_FAILURE(resolve(":7777"), "the host is empty");
    CHECK_FAILURE(resolve("127.1:7777"), "not a valid IP address");
    CHECK_FAILURE(UdpTransport::open_for(Address::ipv4({}, 7777)), "an address to listen on");
    CHECK_FAILURE(UdpTransport::open_for(Address::from_id(1)), "not an IP address");
    CHECK_MISUSE(*resolve("localhost"), "has no port");
}

} // namespace
} // namespace timewarp::test::udp_transport_test
