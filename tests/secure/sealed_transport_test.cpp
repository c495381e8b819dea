#include "net/rig.hpp"

#include <timewarp/secure/sealed_transport.hpp>

#include <algorithm>
#include <deque>
#include <set>

namespace timewarp::test::sealed_transport_test {
namespace {

struct Member {
    Member(Transport& endpoint, const Key& key) : tap(endpoint), sealed(tap, key) {}

    void send(const Member& to, std::string_view text) {
        sealed.send(to.tap.local_address(), bytes_of(text));
    }

    /// Sends from this member's address, unsealed.
    void inject(const Member& to, const Texts& datagrams) {
        for (const std::string& datagram : datagrams)
            tap.inner.send(to.tap.local_address(), bytes_of(datagram));
    }

    Tap tap;
    SealedTransport sealed;
    Texts got;
};

struct Group {
    explicit Group(const LinkOptions& link = {}, std::uint64_t seed = 1) : network(seed) {
        network.set_link(b.tap.local_address(), link);
    }

    Member& add() { return members.emplace_back(network.add_endpoint(), key); }

    void run(int ticks = 4) {
        for (; ticks > 0; --ticks) {
            network.advance_to(network.now() + 10ms);
            for (Member& member : members) {
                for (const std::string& text : drain(member.sealed)) member.got.push_back(text);
            }
        }
    }

    void pass(Member& from, const Member& to, std::string_view text) {
        from.send(to, text);
        run();
    }

    SimulatedNetwork network;
    Key key = Key::generate();
    std::deque<Member> members;
    Member& a = add();
    Member& b = add();
};

TEST_CASE("peers who share a key talk in private at a cost of 18 bytes") {
    Group group;
    group.a.send(group.b, "lost while the key is agreed");
    group.b.send(group.a, "secret from b");
    group.pass(group.a, group.b, "secret from a");
    CHECK(group.a.got == Texts{"secret from b"});
    CHECK(group.b.got == Texts{"secret from a"});
    for (const std::string& text : group.a.tap.sent) CHECK(text.find("secret") == std::string::npos);

    group.a.tap.sent.clear();
    const std::string largest(group.a.sealed.max_datagram(), 'x');
    group.pass(group.a, group.b, largest);
    CHECK(group.b.got.back() == largest);
    REQUIRE(group.a.tap.sent.size() == 1);
    CHECK(group.a.tap.sent[0].size() == largest.size() + 18);
}

TEST_CASE("a peer with another key gets no answer") {
    Group group;
    group.a.sealed = SealedTransport(group.a.tap, Key::generate());
    group.pass(group.a, group.b, "hello");
    CHECK(group.b.tap.sent.empty());
    CHECK(group.b.sealed.seal_stats().unopened == 1);
}

TEST_CASE("a recording is of no use and does no harm") {
    Group group;
    group.pass(group.a, group.b, "one");
    group.pass(group.a, group.b, "two");
    const Texts recording = group.a.tap.sent;

    SUBCASE("played again") {}
    SUBCASE("played to a peer that has restarted") {
        group.b.sealed = SealedTransport(group.b.tap, group.key);
    }
    SUBCASE("played after the sender has restarted") {
        group.a.sealed = SealedTransport(group.a.tap, group.key);
        group.pass(group.a, group.b, "back");
    }
    SUBCASE("played to a peer that has forgotten the sender") {
        for (std::size_t i = 0; i < SealedTransport::max_peers; ++i)
            group.b.sealed.send(Address::from_id(i), bytes_of("x"));
    }
    group.b.got.clear();
    Member& c = group.add();
    group.a.inject(group.b, recording);
    group.a.inject(c, recording);
    c.inject(group.b, recording);
    group.b.inject(group.a, recording);
    group.run();
    for (const Member& member : group.members) CHECK(member.got.empty());
    CHECK(group.b.sealed.seal_stats().replayed > 0);

    group.pass(group.a, group.b, "perhaps lost");
    group.pass(group.a, group.b, "three");
    REQUIRE_FALSE(group.b.got.empty());
    CHECK(group.b.got.back() == "three");
}

TEST_CASE("a peer is not fooled by its own echo") {
    Group group;
    group.b.tap.deaf = true;
    for (int i = 0; i < 10; ++i) {
        group.pass(group.a, group.b, "mine");
        group.b.inject(group.a, drain(group.b.tap.inner));
    }
    CHECK(group.a.got.empty());
}

TEST_CASE("a peer that restarts and only listens is reached again") {
    Group group;
    group.pass(group.a, group.b, "before");
    group.b.sealed = SealedTransport(group.b.tap, group.key);
    for (const char* text : {"finds it without a key", "asks for one", "after"})
        group.pass(group.a, group.b, text);
    CHECK(group.b.got == Texts{"before", "after"});
}

TEST_CASE("keys are kept for 256 addresses and the one used longest ago has to agree on another") {
    for (const int others : {255, 256}) {
        Group group;
        group.pass(group.b, group.a, "first");
        for (int i = 0; i < others; ++i) group.a.send(group.add(), "hello");
        group.pass(group.b, group.a, "second");
        group.pass(group.b, group.a, "third");
        group.pass(group.b, group.a, "fourth");
        CHECK(group.a.got.at(0) == "first");
        CHECK((group.a.got.at(1) == "second") == (others == 255));
        CHECK(group.a.got.back() == "fourth");
        CHECK((group.a.sealed.seal_stats().unopened == 0) == (others == 255));
    }
}

TEST_CASE("on dreadful links sealed datagrams arrive intact and at most once") {
    for (std::uint64_t seed = 1; seed <= 20; ++seed) {
        CAPTURE(seed);
        Group group({.round_trip = 100ms,
                     .jitter = 40ms,
                     .loss_percent = 25,
                     .duplicate_percent = 25,
                     .corrupt_percent = 5},
                    seed);
        std::set<std::string> sent;
        for (int tick = 0; tick < 400; ++tick) {
            group.a.send(group.b, *sent.insert(std::to_string(tick)).first);
            group.b.send(group.a, std::to_string(tick));
            group.run(1);
        }
        for (Member& member : group.members) {
            std::ranges::sort(member.got);
            CHECK(std::ranges::includes(sent, member.got));
            CHECK(member.got.size() > 230);
        }
    }
}

} // namespace
} // namespace timewarp::test::sealed_transport_test
