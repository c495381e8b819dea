#include "net/bulk_channel.hpp"
#include "net/rig.hpp"
#include "net/split_mix.hpp"

#include <algorithm>
#include <set>

namespace timewarp::test::channel_test {
namespace {

using namespace detail;

/// One end of a connection with both channels, used as a session would use them.
struct End {
    explicit End(Transport& endpoint) : transport(endpoint) {}

    void receive(Time now) {
        while (const auto datagram = transport.receive()) {
            BitReader in(datagram->bytes);
            const auto header = acks.read_header(in);
            REQUIRE(header);
            if (!acks.is_fresh(*header)) continue;
            REQUIRE((messages.read(in) && bulk.read(in) && in.at_end()));
            acks.accept(*header, now);
            REQUIRE(arrived.insert(header->sequence).second);
        }
        while (const auto message = messages.receive()) got.push_back(text_of(*message));
        while (const auto blob = bulk.receive()) blobs.push_back(text_of(*blob));
        for (const PacketReport& report : acks.take_reports(now)) {
            REQUIRE((report.acked ? acked : given_up).insert(report.sequence).second);
            messages.on_report(report);
            bulk.on_report(report);
        }
    }

    void send(const Address& to, Time now) {
        bulk.update(now, acks.path());
        do {
            Bytes packet;
            BitWriter out(packet);
            const Sequence sequence = acks.write_header(out, now);
            REQUIRE(out.bit_count() <= Acknowledger::max_header_bits);
            messages.write(out, message_room * 8, sequence);
            bulk.write(out, max_datagram_bytes * 8 - out.bit_count(), sequence);
            REQUIRE(transport.send(to, out.finish()));
        } while (bulk.wants_to_write());
    }

    Transport& transport;
    std::size_t message_room = 500;
    Acknowledger acks;
    MessageChannel messages;
    BulkChannel bulk;
    std::set<Sequence> arrived, acked, given_up;
    Texts got, blobs;
};

struct Pair {
    explicit Pair(const LinkOptions& link, std::uint64_t seed = 1)
        : network(seed), a(network.add_endpoint()), b(network.add_endpoint(link)) {}

    void run(Duration length) {
        for (const Time end = network.now() + length; network.now() < end;) {
            network.advance_to(network.now() + 10ms);
            a.receive(network.now());
            b.receive(network.now());
            a.send(b.transport.local_address(), network.now());
            b.send(a.transport.local_address(), network.now());
        }
    }

    SimulatedNetwork network;
    End a, b;
};

const LinkOptions dreadful{.round_trip = 250ms, .jitter = 100ms, .loss_percent = 25, .duplicate_percent = 25};

std::string random_text(SplitMix& random, std::size_t size) {
    std::string text(size, '\0');
    for (char& c : text) c = static_cast<char>(random.next());
    return text;
}

double milliseconds(Duration duration) {
    return std::chrono::duration<double, std::milli>(duration).count();
}

TEST_CASE("on a clean link a header is 41 bits and nothing is given up") {
    Pair pair({.round_trip = 100ms});
    pair.run(2s);
    Bytes packet;
    BitWriter out(packet);
    pair.a.acks.write_header(out, pair.network.now());
    CHECK(out.bit_count() == 41);
    CHECK(pair.a.given_up.empty());
    CHECK(pair.a.acks.path().round_trip == 100ms);
    CHECK(pair.a.acks.path().loss == 0);
}

TEST_CASE("the path estimate finds the link's round trip and jitter and loss") {
    Pair pair({.round_trip = 200ms, .jitter = 20ms, .loss_percent = 20});
    pair.run(20s);
    const PathEstimate& path = pair.a.acks.path();
    CHECK(milliseconds(path.round_trip) == doctest::Approx(210).epsilon(0.06)); // Half an update at each end.
    CHECK(milliseconds(path.jitter) == doctest::Approx(13).epsilon(0.4));
    CHECK(path.loss * 100 == doctest::Approx(20).epsilon(0.25));
}

TEST_CASE("acknowledgements are true and messages keep their order across the sequence wrap") {
    Pair pair(dreadful);
    Texts sent;
    while (pair.a.acks.next_sequence() < 34'000) {
        REQUIRE_OK(pair.a.messages.send(bytes_of(sent.emplace_back(std::to_string(sent.size())))));
        pair.run(100ms);
    }
    pair.run(5s);
    CHECK(pair.b.got == sent);
    CHECK(std::ranges::includes(pair.b.arrived, pair.a.acked));
    CHECK(pair.a.acked.size() > pair.b.arrived.size() * 99 / 100);
    pair.a.acked.merge(pair.a.given_up);
    CHECK(*std::next(pair.a.acked.begin(), 34'000) == 34'000); // Every packet was reported on.
}

TEST_CASE("messages and blobs arrive once and in order on random links") {
    for (std::uint64_t seed = 1; seed <= 12; ++seed) {
        CAPTURE(seed);
        SplitMix random(seed);
        Pair pair({.round_trip = 1ms * random.below(400),
                   .jitter = 1ms * random.below(100),
                   .loss_percent = static_cast<double>(random.below(35)),
                   .duplicate_percent = 20,
                   .outages = {{.start = 1ms * random.below(2000), .length = 1ms * random.below(4100)}}},
                  seed);
        Texts messages, blobs;
        for (int i = 0; i < 40; ++i) {
            pair.a.message_room = random.below(2) == 0 ? random.below(12) : 500;
            REQUIRE_OK(pair.a.messages.send(
                bytes_of(messages.emplace_back(random_text(random, random.below(1 << i % 12))))));
            if (i % 10 == 0)
                REQUIRE_OK(pair.b.bulk.send(
                    bytes_of(blobs.emplace_back(random_text(random, random.below(20'000))))));
            pair.run(50ms);
        }
        pair.a.message_room = 500;
        while (pair.a.messages.queued_bytes() + pair.b.bulk.queued_bytes() > 0 &&
               pair.network.now() < Time(60s))
            pair.run(100ms);
        CHECK(pair.b.got == messages);
        CHECK(pair.a.blobs == blobs);
    }
}

TEST_CASE("a stream runs on past the wrap of its offsets") {
    MessageChannel sender;
    MessageChannel receiver;
    SplitMix random(1);
    const std::string message = random_text(random, 16'000);
    std::size_t intact = 0;
    for (Sequence sequence = 0; intact * message.size() < (1U << piece_offset_bits) + 100'000; ++sequence) {
        REQUIRE(sequence < 3000);
        if (sender.queued_bytes() < message.size()) REQUIRE_OK(sender.send(bytes_of(message)));
        Bytes packet;
        BitWriter out(packet);
        sender.write(out, 80'000, sequence);
        BitReader in(out.finish());
        const bool arrives = !random.chance(10);
        if (arrives) REQUIRE(receiver.read(in));
        sender.on_report({sequence, arrives});
        for (; const auto got = receiver.receive(); ++intact) REQUIRE(text_of(*got) == message);
    }
}

TEST_CASE("a large blob crosses a slow lossy link without a long queue") {
    Pair pair({.round_trip = 100ms, .loss_percent = 5, .bytes_per_second = 50'000});
    pair.run(500ms);
    REQUIRE_OK(pair.a.bulk.send(Bytes(400'000)));
    Duration worst{};
    while (pair.b.blobs.empty() && pair.network.now() < Time(20s)) {
        pair.run(10ms);
        worst = std::max(worst, pair.b.acks.path().latest_round_trip);
    }
    CHECK(milliseconds(pair.network.now().time_since_epoch()) < 12'000);
    CHECK(milliseconds(worst) < 250);
}

TEST_CASE("a blob keeps to its rate on a fast link") {
    Pair pair({.round_trip = 20ms});
    pair.a.bulk = BulkChannel({.bytes_per_second = 100'000});
    REQUIRE_OK(pair.a.bulk.send(Bytes(400'000)));
    pair.run(2s);
    CHECK(pair.b.bulk.progress() * 100 == doctest::Approx(48).epsilon(0.06));
}

TEST_CASE("a message or a queue just over its limit is refused") {
    MessageChannel channel({.max_message = 100, .max_queued = 202});
    CHECK(channel.send(Bytes(101)) == Status::too_large);
    REQUIRE_OK(channel.send(Bytes(100)));
    REQUIRE_OK(channel.send(Bytes(100)));
    CHECK(channel.send({}) == Status::full);
}

TEST_CASE("a receiver refuses what is just over its own limits") {
    const auto deliver = [](MessageChannel& receiver, std::size_t size) {
        MessageChannel sender;
        REQUIRE_OK(sender.send(Bytes(size)));
        Bytes packet;
        BitWriter out(packet);
        sender.write(out, 8000, 0);
        BitReader in(out.finish());
        return receiver.read(in) && receiver.receive();
    };
    for (const std::size_t size : {100, 101}) {
        MessageChannel short_messages({.max_message = 100});
        CHECK(deliver(short_messages, size) == (size == 100));
        CHECK(short_messages.broken() == (size == 101));
        MessageChannel small_window({.window = 101});
        CHECK(deliver(small_window, size) == (size == 100));
    }
}

TEST_CASE("random bytes never acknowledge a packet that was not sent") {
    SplitMix random(3);
    Acknowledger acks;
    MessageChannel channel;
    std::size_t reports = 0;
    for (Time now; now < Time(200s); now += 10ms) {
        Bytes packet;
        BitWriter out(packet);
        acks.write_header(out, now);
        const std::string junk = random_text(random, random.below(60));
        BitReader in(bytes_of(junk));
        if (const auto header = acks.read_header(in); header && channel.read(in)) acks.accept(*header, now);
        for (const PacketReport& report : acks.take_reports(now)) {
            reports += report.acked ? 1 : 0;
            REQUIRE((report.sequence >= 0 && report.sequence < acks.next_sequence()));
        }
    }
    CHECK(reports > 0);
}

} // namespace
} // namespace timewarp::test::channel_test
