#include "party.hpp"
#include "support/check.hpp"
#include "support/limits.hpp"
#include "sync/peers/dispute.hpp"
#include "sync/peers/feed.hpp"
#include "sync/peers/greeting.hpp"

#include <timewarp/codec/encode.hpp>
#include <timewarp/math/random.hpp>

#include <algorithm>
#include <array>
#include <stdexcept>

namespace limits_test {

using namespace party;
using namespace tw::detail;
using namespace tw::detail::peers;

namespace {

/// Takes two bytes more than its text, from 128 characters to 255.
struct Speech {
    std::string text;
    template <class A> void serialize(A& a) { a(text); }
};

struct Cargo {
    std::vector<std::uint64_t> words;
    template <class A> void serialize(A& a) { a(words); }
};

/// One whose encoding has `bytes`, and which a delta only makes longer.
Speech speech_of(std::size_t bytes, tw::Frame frame) {
    return {std::string(bytes - 2, frame % 2 == 0 ? '\x70' : '\xe0')};
}

tw::Game game_of_speeches() {
    tw::Game game({.max_players = 4});
    game.input<Speech>();
    return game;
}

tw::Game laden_game(int cargoes, std::size_t words_each) {
    tw::Game game({.max_players = 8});
    game.input<Stick>();
    game.component<Cargo>("Cargo");
    game.setup([=](tw::World& world) {
        for (int i = 0; i < cargoes; ++i) world.spawn(Cargo{std::vector<std::uint64_t>(words_each)});
    });
    return game;
}

/// The least that peers accept, or a byte less. It keeps the last call that it has sent.
class Narrow final : public tw::Transport {
public:
    Narrow(tw::Transport& inner, std::size_t most) : inner_(&inner), most_(most) {}

    [[nodiscard]] tw::Address local_address() const override { return inner_->local_address(); }
    [[nodiscard]] std::size_t max_datagram() const override { return most_; }

    Call call;

private:
    bool try_send(const tw::Address& to, tw::ByteView bytes) override {
        if (const auto said = read_greeting(bytes); std::holds_alternative<Call>(said))
            call = std::get<Call>(said);
        return inner_->send(to, bytes);
    }

    Arrival try_receive(std::span<std::byte> buffer) override {
        const std::optional<tw::Datagram> datagram = inner_->receive();
        if (!datagram) return {};
        std::ranges::copy(datagram->bytes, buffer.begin());
        return {Arrival::Kind::datagram, datagram->from, datagram->bytes.size()};
    }

    tw::Transport* inner_;
    std::size_t most_;
};

Narrow& narrow(Machine& machine, std::size_t most = 1100) {
    machine.wrapper = std::make_unique<Narrow>(machine.relay, most);
    return static_cast<Narrow&>(*machine.wrapper);
}

/// Machine 0's players each say so many bytes in every step.
void speak(Party& party, const std::vector<std::size_t>& sizes, int steps) {
    party[0].play = {};
    for (int step = 0; step < steps; ++step) {
        for (tw::Player player = 0; player < std::ssize(sizes); ++player) {
            party[0].peer->set_input(
                player, speech_of(sizes[player], party.network.now().time_since_epoch() / Party::tick));
        }
        party.step();
    }
}

} // namespace

TEST_CASE("one frame of a peer's inputs may take 600 bytes and one input 256 on the narrowest transport") {
    const auto play = [](const std::vector<std::size_t>& sizes) {
        Party party;
        narrow(party[0]);
        party[1].play = {};
        const std::vector<tw::Player> three{0, 1, 2};
        party.start_peer(0, {.players = three, .peers = {{tw::Address::from_id(1), {3}}}},
                         game_of_speeches());
        party.start_peer(1, {.players = {3}, .peers = {{tw::Address::from_id(0), three}}},
                         game_of_speeches());
        speak(party, sizes, 40);
        return party.agreement(0, 1);
    };
    CHECK(play({256, 172, 172}) > 20);
    CHECK_MISUSE(play({256, 172, 173}), "600 bytes");
    CHECK_MISUSE(play({257, 130, 130}), "256 bytes");

    Party party;
    CHECK_MISUSE(tw::Peer(make_game(), narrow(party[0], 1099)), "at least 1,100");
}

TEST_CASE("a peer's join data may take 512 bytes and its configuration 64 KiB") {
    const auto encoding_of = [](std::size_t bytes) {
        Speech speech{std::string(bytes, 'x')};
        while (tw::encode(speech).bytes().size() > bytes) speech.text.pop_back();
        return tw::encode(speech);
    };
    tw::Game game;
    game.input<Stick>();
    game.join_data<Speech>();
    game.config<Speech>("Config");
    const auto options = [&](std::size_t join_data, std::size_t config) {
        tw::PeerOptions chosen{.join_data = encoding_of(join_data)};
        chosen.match.config = encoding_of(config);
        return chosen;
    };
    Party party;
    CHECK_MISUSE(party.start_peer(0, options(513, 64 << 10), game), "512 bytes");
    CHECK_MISUSE(party.start_peer(0, options(512, (64 << 10) + 1), game), "64 KiB");
    for (const int index : {0, 1})
        party.start_peer(index, Party::options_for(index, 2, options(512, 64 << 10)), game);
    party.start_spectator(2, 0, {}, game);
    party.run_until([&] { return party[2].confirmed() >= 0; });
    party.check_agreed_at(party[0].confirmed() + 10);
    CHECK(party[2].timeline().options().config.bytes().size() == 64 << 10);
}

TEST_CASE("peers play a game of 32 players from its first and last seats") {
    const tw::Game game = make_game({.players = 32});
    Party party;
    party.start_peer(0, {.players = {0}, .peers = {{tw::Address::from_id(1), {31}}}}, game);
    party.start_peer(1, {.players = {31}, .peers = {{tw::Address::from_id(0), {0}}}}, game);
    party.check_agreed_at(60);
    CHECK(party[0].timeline().world().alive(body_of(31)));
}

TEST_CASE("a state just under 16 MiB reaches a spectator and one just over ends its link") {
    for (const bool over : {false, true}) {
        const tw::Game game = laden_game(2, (1 << 20) - (over ? 0 : 8));
        // Not a Party, which would checksum all of that in every frame.
        tw::SimulatedNetwork network;
        tw::Transport& socket = network.add_endpoint();
        tw::Peer peer(game, socket, {.checksum_interval = 0});
        tw::Spectator spectator(game, network.add_endpoint(), {.peer = socket.local_address()});
        while (!spectator.has_timeline() && spectator.state() != tw::PeerState::ended &&
               network.now() < tw::Time(1min)) {
            network.advance_to(network.now() + Party::tick);
            peer.update(network.now());
            spectator.update(network.now());
        }
        CHECK(spectator.has_timeline() == !over);
        CHECK(peer.state() == tw::PeerState::playing);
        if (!over) continue;
        CHECK(spectator.events().back().reason == tw::EndReason::limit_broken);
        CHECK(socket.stats().sent.bytes < 1000);
    }
}

TEST_CASE(
    "a disputed state just under 16 MiB is sent and one over breaks the link with no memory for the excess") {
    tw::SimulatedNetwork network;
    tw::Transport& socket = network.add_endpoint();
    const auto bytes_to_answer = [&](int cargoes, std::size_t words, bool sent) {
        const tw::Game game = laden_game(cargoes, words);
        SharedMatch match(game, {.window = 2, .checksum_interval = 1});
        REQUIRE_OK(match.seal({std::vector<tw::PlayerInput>(8)}));
        match.run_frame();
        PeerLink link(socket, tw::Address::from_id(1), {}, {}, network.now());
        Dispute dispute(Lane::prompt);
        const tw::Bytes ask =
            support::written([](BitWriter& out, std::int64_t frame) { put_frame(out, frame); }, 1);
        BitReader in(ask);
        REQUIRE(dispute.read(PeerNote::ask_state, in, match));

        const std::uint64_t bytes =
            support::bytes_allocated_in([&] { dispute.tell(link, match, network.now()); });
        CHECK((link.bulk().queued_bytes() > 15 << 20) == sent);
        CHECK((link.parting() == Parting::limit_broken) == !sent);
        return bytes;
    };
    const std::uint64_t fitting = bytes_to_answer(2, (1 << 20) - 8, true);
    const std::uint64_t just_over = bytes_to_answer(2, 1 << 20, false);
    CHECK(just_over < fitting);
    CHECK(bytes_to_answer(4, 1 << 20, false) == just_over);
}

TEST_CASE("a state is adopted until it is 64 seconds old") {
    const tw::Game game = make_game();
    const tw::FrameInputs idle{std::vector<tw::PlayerInput>(8)};
    constexpr tw::Frame limit = tw::Frame{64} * 60;
    for (const tw::Frame age : {limit - 1, limit}) {
        SharedMatch match(game, {.window = 30, .checksum_interval = 600, .recoverable = true});
        tw::Snapshot state = *match.timeline().snapshot(0, tw::Coverage::everything());
        for (tw::Frame frame = 1; frame < age; ++frame) {
            std::ignore = match.seal(idle);
            match.run_frame();
        }
        match.adopt(std::move(state));
        REQUIRE_OK(match.seal(idle));
        CHECK(match.take_recovery().has_value() == (age < limit));
    }
}

TEST_CASE("up to 256 KiB and twice its first state may wait for a spectator") {
    tw::Game game = game_of_speeches();
    game.component<Cargo>("Cargo");
    game.setup([](tw::World& world) { world.spawn(Cargo{std::vector<std::uint64_t>(1 << 10)}); });
    // A frame's note takes 354 or 355 bytes, so 786 of them are 256 KiB and twice the 8 of the state.
    constexpr int most_frames = 786;
    for (const int frames : {most_frames - 5, most_frames + 5}) {
        Party party;
        party.start_peer(0, {.timeout = 1min, .checksum_interval = 0}, game);
        party.start_spectator(1, 0, {.timeout = 1min}, game);
        speak(party, {256}, 30);
        party[1].frozen = true;
        speak(party, {256}, frames);
        if (frames < most_frames) {
            party[1].frozen = false;
            party.check_agreed_at(frames);
        } else {
            CHECK(party[0].only(Kind::spectator_left).reason == tw::EndReason::limit_broken);
            CHECK(party[0].confirmed() > frames);
        }
    }
}

TEST_CASE("one update of a peer reads 4096 datagrams and the next reads the rest") {
    Party party;
    const tw::Peer& peer = party.start_peer(0, {});
    for (int i = 0; i < 4097; ++i) party[1].relay.send(tw::Address::from_id(0), tw::Bytes(1));
    party.step();
    CHECK(peer.stats().strays == 4096);
    party.step();
    CHECK(peer.stats().strays == 4097);
}

TEST_CASE("a peer that breaks a limit is dropped by all at once and the rest play on") {
    Party party;
    const std::array taps{&narrow(party[0]), &narrow(party[1]), &narrow(party[2])};
    party.start_founders(3);
    party.run_to(30);
    Roster roster{.lineage = taps[0]->call.plan};
    for (const Narrow* tap : taps) roster.lineage = peers::mix(roster.lineage, tap->call.nonce);
    for (const Narrow* tap : taps) roster.admit({tap->call.nonce, tap->call.seats}, 1);

    tw::Bytes buffer;
    KeyedDatagram datagram(buffer);
    BitWriter& out = datagram.out();
    out.put_bool(false);
    out.put(1000, 15); // A header that acknowledges nothing.
    out.put(63, 6);
    out.put_bool(true);
    put_short_frame(out, 0);
    out.put_varint(0);
    out.put(0, 12);
    put_short_frame(out, 0);
    out.put_varint(party[0].confirmed() + stream_reach + 2);
    const PeerLink::Keys keys = PeerLink::Keys::between(roster.members[2].key, roster.members[0].key);
    party[2].relay.send(tw::Address::from_id(0), datagram.finish(keys.sending));

    party.run_for(200ms);
    for (const int survivor : {0, 1}) {
        const tw::PeerEvent event = party[survivor].only(Kind::left);
        CHECK(event.players == std::vector{2});
        CHECK(event.reason == tw::EndReason::limit_broken);
    }
    party.crash(2);
    party.check_agreed_at(100);
}

TEST_CASE("a newcomer takes seats up to a minute ahead of its clock and leaves a sponsor who offers more") {
    const tw::Game game = make_game();
    for (const tw::Frame ahead : {3600, 3601, 4624}) {
        Party party;
        const tw::Address newcomer = tw::Address::from_id(1);
        const Narrow& tap = narrow(party[1]);
        const tw::Peer& peer = party.start_peer(1, Party::options_for(1, 1));
        party.step();
        send_answer(party[0].relay, newcomer, tap.call,
                    {.verdict = Verdict::running, .seats = 1, .cookie = 1});
        party.step();

        PeerLink link(party[0].relay, newcomer, feed_keys(1, false), {10ms, 1s, 2s}, {});
        const auto deliver = [&] {
            for (const tw::Duration later : {0ms, 100ms})
                std::ignore = link.update(party.network.now() + later);
            link.flush(party.network.now());
            party.step();
        };
        InputCoder coder(*rules_of(game));
        SharedMatch match(game, {.checksum_interval = 10});
        match.reconcile();
        const FeedSender feed(link, coder, match);
        deliver();
        for (tw::Frame left = ahead; left > 0; left -= 32) {
            link.post(Lane::bulk, PeerNote::frames, [&](BitWriter& out) {
                out.put_varint(std::min<tw::Frame>(left, 32) - 1);
                out.put(0, 8); // No change in any column.
            });
        }
        Roster roster{.frame = ahead};
        roster.admit({0, seat_of(1)}, ahead + 30);
        link.post(Lane::bulk, PeerNote::seated,
                  [&](BitWriter& out) { roster.write(out), out.put_varint(0); });
        deliver();

        CHECK(peer.state() == (ahead == 3600 ? tw::PeerState::playing : tw::PeerState::ended));
        if (ahead > 3600) CHECK(party[1].only(Kind::ended).reason == tw::EndReason::limit_broken);
    }
}

TEST_CASE("a peer or spectator whose system throws stands at a whole frame and then goes on") {
    tw::Random luck(1);
    tw::Game game = make_game();
    game.system("fails", [&](tw::World&, const tw::Step&) {
        if (luck.chance(0.02)) throw std::runtime_error("now and then");
    });
    Party party({.round_trip = 100ms});
    party.start_peer(0, Party::options_for(0, 2));
    party.start_peer(1, Party::options_for(1, 2), game);
    party.start_spectator(2, 0, {}, game);
    int thrown = 0;
    while (party[0].confirmed() < 600 && party.network.now() < tw::Time(20s)) {
        try {
            party.step();
        } catch (const std::runtime_error&) {
            ++thrown;
        }
    }
    CHECK(thrown > 30);
    for (const int index : {1, 2}) {
        CHECK(party.agreement(0, index) > 500);
        CHECK(party[index].seen(Kind::desync).empty());
    }
}

TEST_CASE("a peer's or a spectator's update that throws does not show the last one's events again") {
    for (const int index : {1, 2}) {
        bool armed = false;
        tw::Game game = make_game();
        game.system("fails", [&](tw::World&, const tw::Step&) {
            if (armed) throw std::runtime_error("as planned");
        });
        Party party({.round_trip = 100ms});
        party.start_peer(0, Party::options_for(0, 2));
        party.start_peer(1, Party::options_for(1, 2), game);
        party.start_spectator(2, 0, {}, game);
        const auto check = [&](auto& session) {
            party.run_until([&] { return session.has_timeline() && !session.events().empty(); });
            armed = true;
            CHECK_THROWS_AS(session.update(party.network.now() + 100ms), std::runtime_error);
            CHECK(session.events().empty());
        };
        index == 1 ? check(*party[1].peer) : check(*party[2].spectator);
    }
}

} // namespace limits_test
