#include "party.hpp"
#include "support/limits.hpp"
#include "sync/peers/feed.hpp"
#include "sync/peers/greeting.hpp"
#include "sync/peers/partner.hpp"

#include <timewarp/math/random.hpp>

namespace bad_bytes_test {

using namespace party;
using namespace tw::detail;
using namespace tw::detail::peers;

namespace {

constexpr LinkTiming timing{10ms, 500ms, 2s};

/// One member of a match of three, with its link to one of the others.
struct End {
    End(Party& party, Serial self, Serial other)
        : transport(party[static_cast<int>(self)].relay), ledger(*rules, coder.idle(), roster(), self),
          partner(ledger, *ledger.find(other), coder, transport, timing, {}) {}

    static Roster roster() {
        Roster roster;
        for (int index = 0; index < 3; ++index)
            roster.admit({0, seat_of(index), tw::Address::from_id(index)}, 1);
        return roster;
    }

    /// Adds frames to a member's stream as that member would.
    static void play(Ledger::Account& account, tw::Frame frames) {
        for (const tw::Frame last = account.stream.last() + frames; account.stream.last() < last;) {
            const tw::Frame frame = account.stream.last() + 1;
            const auto fill = [&](std::size_t, tw::PlayerInput& input) {
                input = {.value = tw::encode(restless(0, frame)), .joined = frame == 1};
            };
            account.stream.append(fill, frame % 4 == 0 ? std::optional(Applicant{1, 8}) : std::nullopt);
        }
    }

    tw::Game game = make_game();
    std::shared_ptr<const tw::detail::Rules> rules = rules_of(game);
    tw::Transport& transport;
    InputCoder coder{*rules};
    SharedMatch match{game, {.window = 30, .checksum_interval = 1}};
    Ledger ledger;
    Partner partner;
};

/// A datagram with a few bits flipped or its end cut off, and the hash that makes it pass for whole.
tw::Bytes spoil(tw::ByteView datagram, std::uint64_t key, tw::Random& random) {
    tw::Bytes body(datagram.begin() + 4, datagram.end());
    const auto size = static_cast<std::uint32_t>(body.size());
    for (int flips = random.between(1, 3); flips > 0; --flips)
        body[random.below(size)] ^= std::byte{1} << random.below(8);
    if (random.chance(0.2F)) body.resize(1 + random.below(size));
    tw::Bytes spoilt;
    KeyedDatagram keyed(spoilt);
    keyed.out().put_bytes(body);
    static_cast<void>(keyed.finish(key));
    return spoilt;
}

} // namespace

TEST_CASE("a member's spoilt packets never reach a timeline as bad inputs") {
    Party party;
    End sender(party, 0, 1);
    End::play(sender.ledger.own(), 6);
    End::play(*sender.ledger.find(2), 10);
    sender.ledger.find(2)->dropped = Parting::lost;
    sender.partner.relay_dropped();
    sender.match.reconcile();
    sender.partner.dispute.tell(sender.partner.link, sender.match, {});
    sender.partner.send({}, 0, 1);
    party.step();
    const tw::Datagram sound = party[1].relay.receive().value();
    const std::uint64_t key =
        PeerLink::Keys::between(sender.ledger.own().member.key, sender.ledger.find(1)->member.key).sending;

    tw::Random random(1);
    int refused = 0;
    int taken = 0;
    for (int trial = 0; trial < 300; ++trial) {
        End reader(party, 1, 0);
        End::play(reader.ledger.own(), 6);
        const tw::Bytes bytes = spoil(sound.bytes, key, random);
        REQUIRE(reader.partner.receive({sound.from, bytes}, {}));
        reader.partner.take_notes(reader.match);
        refused += reader.partner.link.malformed > 0 || reader.partner.link.parting() ? 1 : 0;
        while (const Ledger::Sealed* sealed = reader.ledger.seal_next())
            REQUIRE_OK(reader.match.seal(sealed->inputs));
        taken += reader.ledger.sealed() > 0 ? 1 : 0;
    }
    CHECK(refused > 50);
    CHECK(taken > 50);
}

TEST_CASE("inputs are taken up to the reach of a stream and refused beyond it") {
    Party party;
    End sender(party, 0, 1);
    End::play(sender.ledger.own(), 513);
    for (const tw::Frame count : {512, 513}) {
        tw::Bytes bytes;
        BitWriter out(bytes);
        sender.ledger.own().stream.write(out, sender.coder, 0, count, false);
        BitReader in(out.finish());
        InputStream stream(*sender.rules, sender.ledger.own().member, 0);
        const bool within = count == 512;
        Reading reading{};
        CHECK(support::allocations_in([&] { reading = stream.read(in, sender.coder, 0, 0).reading; }) == 0);
        CHECK(reading == (within ? Reading::sound : Reading::malformed));
        CHECK(stream.last() == (within ? count : 0));
    }
}

TEST_CASE("a roster may name eight peers and a ninth is refused before any is read") {
    support::check_limit(
        "peers", 8,
        [](BitWriter& out, auto n) {
            Roster roster;
            for (int index = 0; index < n; ++index) roster.admit({0, seat_of(index)}, 1);
            roster.write(out);
        },
        [](BitReader& in) { std::ignore = Roster::read(in, 32); });
}

TEST_CASE("a spoilt feed is refused or runs") {
    Party party;
    End host(party, 0, 1);
    PeerLink link(party[0].relay, tw::Address::from_id(1), feed_keys(1, false), timing, {});
    tw::FrameInputs inputs{std::vector(8, host.coder.idle())};
    host.match.reconcile();
    FeedSender feed(link, host.coder, host.match);
    for (tw::Frame frame = 1; frame <= 10; ++frame) {
        inputs.players[0].value = tw::encode(restless(0, frame));
        REQUIRE_OK(host.match.seal(inputs));
        host.match.run_frame();
    }
    feed.post_through(10, link, host.coder, host.match.timeline());
    for (const auto elapsed : {0ms, 100ms}) static_cast<void>(link.update(tw::Time(elapsed)));
    link.flush(tw::Time(100ms));
    party.step();
    const tw::Datagram sound = party[1].relay.receive().value();

    tw::Random random(2);
    int broken = 0;
    int whole = 0;
    for (int trial = 0; trial < 300; ++trial) {
        PeerLink end(party[1].relay, sound.from, feed_keys(1, true), timing, {});
        FeedReceiver receiver(host.game, *host.rules, {.window = 30});
        std::unique_ptr<SharedMatch> match;
        const tw::Bytes bytes = spoil(sound.bytes, feed_keys(1, false).sending, random);
        REQUIRE(end.receive({sound.from, bytes}, {}));
        end.take_notes([&](PeerNote, BitReader& in) {
            return match ? receiver.read_frames(in, *match) == tw::Status::ok
                         : (match = receiver.read_start(in)) != nullptr;
        });
        broken += end.parting() ? 1 : 0;
        whole += match && match->sealed() == 10 ? 1 : 0;
    }
    CHECK(broken > 30);
    CHECK(whole > 30);
}

TEST_CASE("a caller that shows no cookie is sent no more than it sent and disturbs nobody") {
    Party party;
    party.start_founders(2);
    party.run_to(10);
    const tw::Game game = make_game();
    const Build build(*rules_of(game), 0);
    tw::Transport& stranger = party[5].relay;
    const auto answer_to = [&](const Call& call) {
        const tw::TransportStats before = stranger.stats();
        send_call(stranger, tw::Address::from_id(0), call);
        party.run_for(100ms);
        const auto greeting = read_greeting(stranger.receive().value().bytes);
        CHECK_FALSE(stranger.receive());
        CHECK(stranger.stats().received.bytes - before.received.bytes <=
              stranger.stats().sent.bytes - before.sent.bytes);
        return std::get<Answer>(greeting).verdict;
    };
    CHECK(answer_to({.fingerprint = build.fingerprint, .cookie = 5}) == Verdict::running);
    CHECK(answer_to({.version = 2}) == Verdict::protocol_differs);
    CHECK(answer_to({.fingerprint = 1}) == Verdict::game_differs);
    CHECK(answer_to({.fingerprint = 1, .trait_hashes = {1}}) == Verdict::game_differs);
    CHECK(party[0].peer->stats().spectators == 0);

    const std::uint64_t strays = party[0].peer->stats().strays;
    tw::Random random(3);
    for (int junk = 0; junk < 200; ++junk) {
        stranger.send(tw::Address::from_id(0),
                      tw::Bytes(1 + random.below(1200), static_cast<std::byte>(junk)));
    }
    party.check_agreed_at(100);
    CHECK(party[0].peer->stats().strays == strays + 200);
}

} // namespace bad_bytes_test
