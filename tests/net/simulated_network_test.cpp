#include "net/rig.hpp"

#include <algorithm>
#include <bit>

namespace timewarp::test::simulated_network_test {
namespace {

using Times = std::vector<Duration>;

/// A server on a perfect link and a client on a given one.
struct Link {
    explicit Link(const LinkOptions& options, std::uint64_t seed = 1)
        : network(seed), server(network.add_endpoint()), client(network.add_endpoint(options)) {}

    void send_up(std::size_t count, std::size_t size = 1) {
        for (std::size_t i = 0; i < count; ++i) client.send(server.local_address(), Bytes(size));
    }

    /// How long after time zero each datagram reaches `receiver`, rounded up to a millisecond.
    Times arrivals(Transport& receiver, Duration until) {
        Times times;
        for (Time now = network.now(); now <= Time(until); now += 1ms) {
            network.advance_to(now);
            while (receiver.receive()) times.push_back(now.time_since_epoch());
        }
        return times;
    }

    SimulatedNetwork network;
    Transport& server;
    Transport& client;
};

TEST_CASE("a perfect link delivers at once and in order and names the sender") {
    Link link({});
    for (const char* text : {"a", "b", "c"}) link.client.send(link.server.local_address(), bytes_of(text));
    CHECK(link.server.receive()->from == link.client.local_address());
    CHECK(drain(link.server) == Texts{"b", "c"});
}

TEST_CASE("each way takes half the round trip") {
    Link link({.round_trip = 100ms});
    link.send_up(1);
    CHECK(link.arrivals(link.server, 60ms) == Times{50ms});
    link.server.send(link.client.local_address(), bytes_of("x"));
    CHECK(link.arrivals(link.client, 200ms) == Times{110ms});
}

TEST_CASE("jitter is uniform on both sides of the delay and never makes it negative") {
    Link link({.round_trip = 100ms, .jitter = 10ms});
    link.send_up(4000);
    const Times times = link.arrivals(link.server, 100ms);
    CHECK(times.front() == 41ms);
    CHECK(times.back() == 60ms);
    CHECK(std::ranges::count_if(times, [](Duration time) { return time <= 45ms; }) ==
          doctest::Approx(1000).epsilon(0.1));

    Link near({.jitter = 10ms});
    near.send_up(4000);
    CHECK(drain(near.server).size() == doctest::Approx(2000).epsilon(0.1));
}

TEST_CASE("loss and duplicates come at their rates and all that was sent is counted once") {
    Link link({.loss_percent = 20, .duplicate_percent = 10});
    link.send_up(8000, 100);
    CHECK(drain(link.server).size() == doctest::Approx(8000 * 0.8 * 1.1).epsilon(0.02));
    const LinkTraffic traffic = link.network.traffic(link.client.local_address());
    CHECK(traffic.up == Traffic{.datagrams = 8000, .bytes = 1'024'000, .largest = 100});
    CHECK(traffic.down == Traffic{});
}

TEST_CASE("corruption flips exactly one bit") {
    Link link({.corrupt_percent = 100});
    link.send_up(100, 5);
    const Texts texts = drain(link.server);
    REQUIRE(texts.size() == 100);
    for (const std::string& text : texts) {
        int flipped = 0;
        for (const char c : text) flipped += std::popcount(static_cast<unsigned char>(c));
        CHECK(flipped == 1);
    }
}

TEST_CASE("a trace lets 1500 bytes with headers through at each timestamp and repeats") {
    Link link({.round_trip = 2ms, .trace_up = *LinkTrace::parse("10\n30\n")});
    link.send_up(4, 972);
    CHECK(link.arrivals(link.server, 95ms) == Times{11ms, 31ms, 31ms, 41ms});
    link.send_up(2, 972); // The chances that nobody took are gone.
    CHECK(link.arrivals(link.server, 200ms) == Times{101ms, 121ms});
}

TEST_CASE("a steady bottleneck spaces datagrams and loses what would wait too long") {
    Link link({.bytes_per_second = 10'000, .max_queue = 30ms});
    link.send_up(5, 72);
    CHECK(link.arrivals(link.server, 100ms) == Times{10ms, 20ms, 30ms});
}

TEST_CASE("an outage and the MTU lose what they should and no more") {
    Link link({.outages = {{.start = 10ms, .length = 5ms}}, .mtu = 100});
    for (const Duration sent : {9ms, 10ms, 14ms, 15ms}) {
        link.network.advance_to(Time(sent));
        link.send_up(1, 100);
        link.send_up(1, 101);
        CHECK(drain(link.server).size() == (sent == 9ms || sent == 15ms ? 1 : 0));
    }
}

TEST_CASE("a link can change while datagrams are under way") {
    Link link({.round_trip = 100ms});
    link.send_up(1);
    link.network.set_link(link.client.local_address(), {.round_trip = 20ms});
    link.send_up(1);
    CHECK(link.arrivals(link.server, 100ms) == Times{10ms, 50ms});
    CHECK(link.network.traffic(link.client.local_address()).up.datagrams == 2);
}

TEST_CASE("a direct link takes the place of both endpoints' own") {
    Link link({.loss_percent = 100});
    link.network.set_link(link.client.local_address(), link.server.local_address(), {.round_trip = 10ms});
    link.send_up(1);
    CHECK(link.arrivals(link.server, 20ms) == Times{5ms});
    CHECK(link.network.traffic(link.server.local_address(), link.client.local_address()).down.datagrams == 1);
}

TEST_CASE("the seed alone decides a link's luck") {
    const auto arrivals = [](std::uint64_t seed, bool with_neighbour) {
        const LinkOptions options{.round_trip = 100ms, .jitter = 40ms, .loss_percent = 30};
        Link link(options, seed);
        if (with_neighbour) link.network.add_endpoint(options).send(Address::from_id(1), bytes_of("x"));
        link.send_up(50);
        return link.arrivals(link.server, 100ms);
    };
    CHECK(arrivals(1, false) == arrivals(1, true));
    CHECK(arrivals(1, false) != arrivals(2, false));
}

TEST_CASE("an endpoint that is never read holds a bounded number of datagrams") {
    Link link({});
    link.send_up(SimulatedNetwork::max_unread + 1);
    CHECK(drain(link.server).size() == SimulatedNetwork::max_unread);
}

TEST_CASE("a loop that never moves the network's clock is told so") {
    const auto poll = [](Link& link) {
        link.send_up(1);
        std::size_t arrived = 0;
        for (int i = 0; i < 1000; ++i) arrived += drain(link.server).size();
        return arrived;
    };
    Link forgotten({.round_trip = 100ms}), paused({.round_trip = 100ms}), perfect({});
    CHECK_MISUSE(poll(forgotten), "Call network.advance_to(now)");
    paused.network.advance_to(Time());
    CHECK(poll(paused) == 0);
    CHECK(poll(perfect) == 1);
}

TEST_CASE("impossible links and unknown endpoints are misuse") {
    CHECK_MISUSE(Link({.loss_percent = 101}), "from 0 to 100");
    CHECK_MISUSE(Link({.jitter = -1ms}), "negative");
    CHECK_MISUSE(SimulatedNetwork().traffic(Address::from_id(3)), "#3 is not on this network");
}

} // namespace
} // namespace timewarp::test::simulated_network_test
