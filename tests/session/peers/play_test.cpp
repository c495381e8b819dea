#include "party.hpp"

#include <timewarp/math/random.hpp>
#include <timewarp/secure/sealed_transport.hpp>

#include <sstream>

namespace play_test {

using namespace party;

namespace {

tw::Frame depth(const Machine& machine) {
    return machine.timeline().frame() - machine.timeline().confirmed_frame();
}

/// How the first of two peers ends, when the second is started as given.
tw::PeerEvent refusal(const tw::PeerOptions& second, const tw::Game& game = make_game()) {
    Party party({.round_trip = 100ms, .loss_percent = 10});
    party.start_peer(0, Party::options_for(0, 2));
    party.start_peer(1, second, game);
    party.run_for(3s);
    CHECK(party[0].only(Kind::ended).reason == party[1].only(Kind::ended).reason);
    CHECK_FALSE(party[0].peer->has_timeline());
    return party[0].only(Kind::ended);
}

// [loop]
void play_one_frame(tw::Peer& peer, tw::Time now, const Stick& stick, std::ostream& news) {
    peer.set_input(peer.players().front(), stick);
    peer.update(now);
    for (const tw::PeerEvent& event : peer.events()) {
        if (event.kind == tw::PeerEvent::Kind::synchronised) news << "playing from frame " << event.frame;
        if (event.kind == tw::PeerEvent::Kind::desync) news << *event.desync;
        if (event.kind == tw::PeerEvent::Kind::ended) news << event.text;
    }
}
// [/loop]

} // namespace

TEST_CASE("two peers with IP addresses play as the guide shows") {
    tw::SimulatedNetwork network;
    tw::Transport& transport = network.add_endpoint({.round_trip = 80ms});
    tw::Transport& others = network.add_endpoint();
    const tw::Address their_address = others.local_address();
    const tw::Game game = make_game();
    // [start]
    tw::Peer peer(game, transport,
                  {.players = {0}, .peers = {{their_address, {1}}}, .match = {.seed = 7}, .input_delay = 2});
    // [/start]
    tw::Peer other(game, others,
                   {.players = {1}, .peers = {{transport.local_address(), {0}}}, .match = {.seed = 7}});

    std::ostringstream news;
    for (tw::Time now; now < tw::Time(3s); now += 7ms) {
        network.advance_to(now);
        play_one_frame(peer, now, {.turn = 3}, news);
        other.update(now);
    }
    CHECK(news.str() == "playing from frame 1");
    CHECK(other.timeline().world().get<Body>(body_of(0)).angle > 7);
    CHECK(peer.stats().compared_checksums > 10);

    const tw::RemotePeerStats stats = peer.stats(1).value();
    CHECK(stats.address == their_address);
    CHECK(stats.link.round_trip >= 80ms);
    CHECK(stats.link.round_trip <= 95ms);
    CHECK(stats.link.sent.datagrams > 150);
    CHECK(stats.last_input >= peer.timeline().confirmed_frame());
    CHECK_FALSE(peer.stats(0));
}

TEST_CASE("peers agree on links that lose a quarter of all packets") {
    for (const auto& [peers, seeds] : {std::pair{2, 24}, {3, 12}, {4, 8}, {8, 3}}) {
        for (int seed = 1; seed <= seeds; ++seed) {
            CAPTURE(peers);
            CAPTURE(seed);
            Party party({.round_trip = 80ms, .jitter = 20ms, .loss_percent = 25, .duplicate_percent = 5},
                        seed);
            party.start_founders(peers, {.input_delay = seed % 3});
            party.check_agreed_at(400);
            for (int index = 0; index < peers; ++index) {
                CHECK(party.agreement(0, index) > 400);
                CHECK(party[index].deepest <= 8);
                CHECK(party[index].peer->stats().compared_checksums >= 30U * (peers - 1));
                CHECK(party[index].seen(Kind::left).empty());
            }
        }
    }
}

TEST_CASE("three and four peers agree when one has slow and lossy links") {
    for (const int peers : {3, 4}) {
        Party party({.round_trip = 20ms});
        for (int other = 1; other < peers; ++other)
            party.set_link(0, other, {.round_trip = 200ms, .loss_percent = 25});
        party.start_founders(peers);
        party.check_agreed_at(2000);
        for (int index = 0; index < peers; ++index) {
            CHECK(party.agreement(0, index) > 2000);
            CHECK(party[index].deepest == 8);
        }
    }
}

TEST_CASE("the confirmed match is the one that a single timeline makes of the inputs") {
    Party party({.round_trip = 120ms, .jitter = 30ms, .loss_percent = 10, .corrupt_percent = 10});
    party.start_founders(2);
    party.check_agreed_at(300);
    CHECK(party[0].peer->stats().rollbacks > 50);
    CHECK(party[0].peer->stats().strays > 10);

    tw::Timeline straight(make_game());
    for (tw::Frame frame = 1; frame <= 300; ++frame) {
        for (const tw::Player player : {0, 1}) {
            if (frame == 1) REQUIRE_OK(straight.join(frame, player));
            REQUIRE_OK(straight.set_input(frame, player, restless(player, frame)));
        }
        straight.advance();
    }
    CHECK(straight.checksum(300, tw::Coverage::everything()) == party[0].checksums.at(300));
}

TEST_CASE("pacing shares the rollbacks when one peer starts four frames early") {
    Party party({.round_trip = 100ms});
    party.start_founders(2);
    party.run_until([&] { return party[0].peer->has_timeline(); });
    // The second has just started too, and loses the time for which it is not updated.
    tw::Duration lost = 4 * Party::tick;
    party[1].frozen = true;
    const auto mean_gap = [&](int steps) {
        double sum = 0;
        for (int step = 0; step < steps; ++step) {
            party.step();
            if (party.network.now() > tw::Time(lost)) party[1].peer->update(party.network.now() - lost);
            sum += static_cast<double>(depth(party[0]) - depth(party[1]));
        }
        return sum / steps;
    };
    party.run_for(lost - Party::tick);
    mean_gap(8);
    CHECK(mean_gap(10) > 4);
    mean_gap(520);
    CHECK(std::abs(mean_gap(60)) < 1);
    CHECK(std::abs(party[0].peer->stats(1)->lead_frames) <= 0.5);
    CHECK(party[0].timeline().frame() > 590);
}

TEST_CASE("a correction that comes while a peer waits at its limit is not lost") {
    Party party({.round_trip = 20ms});
    party.set_link(0, 1, {.round_trip = 200ms});
    party[1].play = [](tw::Player, tw::Frame frame) { return Stick{.jump = frame == 15}; };
    party[2].play = [](tw::Player, tw::Frame) { return Stick{}; };
    party.start_founders(3);
    party.run_until([&] { return party[0].peer->stats(2) && party[0].peer->stats(2)->last_input >= 9; });
    party[2].relay.cut = {0};
    party[1].relay.cut = {0};
    party.run_for(400ms);
    const tw::Frame stalled_at = party[0].timeline().frame();
    REQUIRE(stalled_at >= 15);
    REQUIRE(party[0].timeline().world().get<Body>(body_of(1)).jumps == 0);

    party[1].relay.cut = {};
    party.run_for(300ms);
    CHECK(depth(party[0]) == 8);
    CHECK(party[0].timeline().world().get<Body>(body_of(1)).jumps == 1);
    party[2].relay.cut = {};
    party.check_agreed_at(30);
}

TEST_CASE("a prediction limit of zero is lockstep") {
    for (const int delay : {0, 5}) {
        Party party({.round_trip = 100ms, .loss_percent = 5});
        party.start_founders(3, {.input_delay = delay, .prediction_limit = 0});
        party.check_agreed_at(120);
        CHECK(party[0].deepest == 0);
        CHECK(party[0].peer->stats().rollbacks == 0);
        // With a delay that covers the way there, it hardly waits.
        CHECK((party.network.now() < tw::Time(2600ms)) == (delay == 5));
    }
}

TEST_CASE("input delay spares rollbacks and can be changed in play") {
    Party party({.round_trip = 60ms});
    party.start_founders(2, {.input_delay = 4});
    party.run_to(60);
    const std::uint64_t rollbacks = party[0].peer->stats().rollbacks;
    party.run_to(180);
    CHECK(party[0].peer->stats().rollbacks == rollbacks);

    party[1].peer->set_input_delay(0);
    party.check_agreed_at(300);
    CHECK(party[0].peer->stats().rollbacks > rollbacks + 100);
}

TEST_CASE("a peer may have several players and bring join data") {
    Party party({.round_trip = 60ms, .loss_percent = 10});
    party.start_peer(
        0,
        {.players = {2, 0}, .peers = {{tw::Address::from_id(1), {1, 5}}}, .join_data = tw::encode(Shirt{9})});
    party.start_peer(1, {.players = {1, 5}, .peers = {{tw::Address::from_id(0), {0, 2}}}});
    party.check_agreed_at(100);
    CHECK(party[1].timeline().world().get<Body>(body_of(2)).shirt == 9);
    CHECK(party[0].timeline().world().get<Body>(body_of(5)).jumps >= 20);
    CHECK(party[0].peer->set_input(1, Stick{}) == tw::Status::no_such_player);
}

TEST_CASE("a tap is one jump whether its update runs three ticks or none") {
    Party party({.round_trip = 60ms});
    party[0].play = {};
    party.start_founders(2);
    party.run_to(30);
    for (const tw::Duration length : {3 * Party::tick, tw::Duration(1ns)}) {
        party[0].peer->set_input(0, Stick{.jump = true});
        party.step(length);
        party[0].peer->set_input(0, Stick{});
        party.run_for(500ms);
    }
    CHECK(party[1].timeline().world().get<Body>(body_of(0)).jumps == 2);
}

TEST_CASE("a slow display rolls back at most once an update and keeps the rate") {
    Party party({.round_trip = 40ms});
    party.start_founders(2, {.prediction_limit = 20});
    party.run_to(30);
    const tw::Frame start = party[0].timeline().frame();
    for (int update = 0; update < 100; ++update) {
        const std::uint64_t rollbacks = party[0].peer->stats().rollbacks;
        party.step(100ms);
        CHECK(party[0].peer->stats().rollbacks <= rollbacks + 1);
        CHECK_FALSE(party[0].timeline().corrections<Body>().empty());
    }
    CHECK(party[0].timeline().frame() - start >= 595);
}

TEST_CASE("each input is confirmed or predicted or disconnected") {
    Party party({.round_trip = 100ms});
    party.start_founders(2);
    party.run_to(50);
    const tw::Peer& peer = *party[0].peer;
    const tw::Frame now = peer.timeline().frame();
    CHECK(peer.input_status(0, now) == tw::InputStatus::confirmed);
    CHECK(peer.input_status(1, now) == tw::InputStatus::predicted);
    CHECK(peer.input_status(1, 50) == tw::InputStatus::confirmed);
    CHECK(peer.input_status(2, now) == tw::InputStatus::vacant);

    party[1].peer->close();
    party.run_for(200ms);
    const tw::Frame left = party[0].only(Kind::left).frame;
    CHECK(peer.input_status(1, left - 1) == tw::InputStatus::confirmed);
    CHECK(peer.input_status(1, left) == tw::InputStatus::vacant);
}

TEST_CASE("sealed peers play and one with another key never gets in") {
    Party party({.round_trip = 60ms, .loss_percent = 10});
    const tw::Key key = tw::Key::generate();
    for (const int index : {0, 1, 2}) {
        party[index].wrapper =
            std::make_unique<tw::SealedTransport>(party[index].relay, index < 2 ? key : tw::Key::generate());
    }
    party.start_founders(2);
    party.start_peer(2, Party::options_for(2, 2, {.connect_timeout = 2s}));
    party.run_for(3s);
    CHECK(party[2].only(Kind::ended).text == "the peer at #0 does not answer");
    party.crash(2);
    party.check_agreed_at(200);
}

TEST_CASE("peers that differ are refused and told how") {
    tw::Game other = make_game();
    other.component<Shirt>("Shirt");
    const tw::PeerEvent game = refusal(Party::options_for(1, 2), other);
    CHECK(game.reason == tw::EndReason::game_differs);
    CHECK(game.text == "the game differs from that of the peer at #1: component \"Shirt\" is missing here");

    CHECK(refusal(Party::options_for(1, 2), make_game({.players = 4}))
              .text.ends_with("8 here but 4 at the peer at #1"));
    CHECK(refusal(Party::options_for(1, 2, {.content_hash = 1})).reason == tw::EndReason::content_differs);
    CHECK(refusal(Party::options_for(1, 2, {.match = {.seed = 1}})).text.find("another seed") !=
          std::string::npos);
}

TEST_CASE("options that make no sense are misuse") {
    Party party;
    const auto make = [&](const tw::PeerOptions& options) {
        return tw::Peer(make_game(), party[0].relay, options);
    };
    CHECK_MISUSE(make({.players = {}}), "use a Spectator");
    CHECK_MISUSE(make({.players = {8}}), "A player in PeerOptions");
    CHECK_MISUSE(make({.peers = {{tw::Address::from_id(1), {0}}}}), "named twice");
    CHECK_MISUSE(make({.join_data = tw::encode(Body{})}), "join_data");
    CHECK_MISUSE(make({.input_delay = 61}), "input_delay");
    CHECK_MISUSE(make({.prediction_limit = 121}), "prediction_limit");
    CHECK_MISUSE(make({.checksum_interval = 65'537}), "checksum_interval");
    CHECK_NOTHROW(make({.max_spectators = 64}));
    CHECK_MISUSE(make({.max_spectators = 65}), "max_spectators");
    CHECK_MISUSE(make({.timeout = 1ms}), "timeout");
    CHECK_MISUSE(make({}).timeline(), "has_timeline()");
    CHECK_MISUSE(tw::Peer(make_game({.players = 33}), party[0].relay), "max_players");
    CHECK_MISUSE(tw::Spectator(make_game(), party[0].relay, {}), "SpectatorOptions::peer");
}

TEST_CASE("a peer whose timeline is moved from outside says so") {
    Party party;
    tw::Peer peer(make_game(), party[0].relay);
    peer.update(tw::Time(0s));
    peer.timeline().advance();
    CHECK_MISUSE(peer.update(tw::Time(1s)), "call only its update()");
}

TEST_CASE("a peer whose time goes back says so") {
    Party party;
    tw::Peer peer(make_game(), party[0].relay);
    peer.update(tw::Time(17ms));
    CHECK_MISUSE(peer.update(tw::Time(16ms)), "an earlier time than before");
}

TEST_CASE("peers agree at the longest delay and prediction limit") {
    Party party({.round_trip = 1500ms, .jitter = 100ms, .loss_percent = 10});
    party.start_founders(3, {.input_delay = 60, .prediction_limit = 120, .timeout = 5s});
    party.run_to(200);
    party.crash(2);
    party.check_agreed_at(900);
}

TEST_CASE("two busy peers 100 ms apart each send at most 3500 bytes a second") {
    Party party({.round_trip = 100ms});
    tw::Random random(1);
    for (const int index : {0, 1}) {
        party[index].play = [&](tw::Player, tw::Frame) {
            return Stick{static_cast<std::int8_t>(random.between(-128, 127)), random.chance(0.5F)};
        };
    }
    party.start_founders(2);
    party.run_for(20s);
    for (const int index : {0, 1}) {
        const tw::Traffic sent = party[index].relay.stats().sent;
        CHECK(sent.bytes / 20 <= 3500);
        CHECK(sent.datagrams / 20 >= 58);
        CHECK(party[index].peer->stats().compared_checksums > 110);
    }
}

TEST_CASE("once warm neither peers nor a spectator allocate") {
    Party party({.round_trip = 100ms});
    party.start_founders(3);
    party.start_spectator(3, 0);
    party.run_to(900);
    for (Machine& machine : party.machines) machine.allocations = 0;
    const std::uint64_t rollbacks = party[0].peer->stats().rollbacks;
    party.run_to(1200);
    for (const Machine& machine : party.machines) CHECK(machine.allocations == 0);
    CHECK(party[0].peer->stats().rollbacks > rollbacks + 200);
}

} // namespace play_test
