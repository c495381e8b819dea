#include "party.hpp"

#include <timewarp/present/presenter.hpp>

namespace spectator_test {

using namespace party;

TEST_CASE("a spectator joins late on a lossy link and never rolls back") {
    Party party({.round_trip = 100ms, .jitter = 20ms, .loss_percent = 25});
    party.start_founders(3, {.match = {.seed = 3}}, make_game({.ballast = 100}));
    party.run_to(300);
    const tw::Spectator& spectator = party.start_spectator(3, 1, {}, make_game());
    party.check_agreed_at(900);
    CHECK(party[3].only(Kind::match_started).frame >= 300);
    CHECK(party.agreement(0, 3) > 500);
    CHECK(spectator.timeline().stats().rollbacks == 0);
    CHECK(spectator.stats().compared_checksums > 50);
    CHECK(party[3].deepest == 0);
    CHECK(party[1].only(Kind::spectator_joined).address == tw::Address::from_id(3));
}

TEST_CASE("a silent spectator is dropped with one event and slows nobody") {
    Party party({.round_trip = 60ms});
    party.start_founders(2);
    party.start_spectator(2, 0);
    party.start_spectator(3, 0);
    party.run_to(100);
    party[3].frozen = true;
    const tw::Time start = party.network.now();
    const tw::Frame from = party[0].timeline().frame();

    party.run_for(3s);
    const std::uint64_t sent =
        party.network.traffic(party[0].relay.endpoint(), party[3].relay.endpoint()).up.bytes;
    party.check_agreed_at(1000);
    CHECK(party.network.traffic(party[0].relay.endpoint(), party[3].relay.endpoint()).up.bytes == sent);
    CHECK(party[0].only(Kind::spectator_left).reason == tw::EndReason::connection_lost);
    CHECK(party[0].peer->stats().spectators == 1);
    CHECK(party[0].peer->stats().waited_frames == 0);
    CHECK(party[0].timeline().frame() - from >= (party.network.now() - start) / Party::tick - 1);
}

TEST_CASE("a spectator that has fallen behind catches up no faster than it may") {
    Party party({.round_trip = 60ms});
    party.start_founders(2, {.timeout = 10s});
    // [watch]
    const tw::SpectatorOptions options{.peer = tw::Address::from_id(0), .max_speed = 1.5, .timeout = 10s};
    // [/watch]
    const tw::Spectator& spectator = party.start_spectator(2, 0, options);
    party.run_to(120);
    party.isolate(2);
    party.run_for(4s);
    party.isolate(2, false);
    party.run_until([&] { return spectator.stats().waiting_frames > 200; });
    CHECK(party[2].seen(Kind::interrupted).size() == 1);
    CHECK(party[2].seen(Kind::resumed).size() == 1);

    const tw::Frame from = spectator.timeline().frame();
    party.run_for(2s);
    CHECK(spectator.timeline().frame() - from >= 178);
    CHECK(spectator.timeline().frame() - from <= 181);
    party.run_for(10s);
    CHECK(spectator.stats().waiting_frames <= 14);
    CHECK(spectator.stats().waiting_frames >= 10);
    party.check_agreed_at(1100);
}

TEST_CASE("a spectator plays all that its peer confirmed before it ends") {
    Party party({.round_trip = 60ms});
    party.start_founders(2);
    party.start_spectator(2, 0, {.delay = 1s});
    party.run_to(200);
    party[0].peer->close();
    party.run_for(2s);
    CHECK(party[2].only(Kind::ended).reason == tw::EndReason::left);
    CHECK(party[2].confirmed() == party[0].confirmed());
    CHECK(party.agreement(0, 2) > 200);
    CHECK(party[2].spectator->final_frames().empty());
}

TEST_CASE("a spectator sees a peer join in the frame that the players do") {
    Party party({.round_trip = 60ms});
    party.start_founders(2);
    party.start_spectator(3, 1);
    party.run_to(60);
    party.start_peer(2, Party::options_for(2, 1));
    party.check_agreed_at(200);
    CHECK(party[3].seen(Kind::joined).back().frame == party[2].only(Kind::synchronised).frame);
}

TEST_CASE("spectators beyond the limit are refused until one leaves") {
    Party party;
    party.start_founders(2, {.max_spectators = 2});
    for (const int index : {2, 3, 4}) party.start_spectator(index, 0);
    party.run_for(1s);
    CHECK(party[0].peer->stats().spectators == 2);
    CHECK(party[4].only(Kind::ended).reason == tw::EndReason::full);

    party[2].spectator->close();
    party.start_spectator(4, 0);
    party.run_for(1s);
    CHECK(party[0].only(Kind::spectator_left).reason == tw::EndReason::left);
    CHECK(party[4].spectator->state() == tw::PeerState::playing);
}

TEST_CASE("a state that is not finite never enters a spectator's world") {
    Party party;
    party.start_founders(2, {}, make_game({.nan_at = 5}));
    party.run_to(20);
    party.start_spectator(2, 0);
    party.run_for(1s);
    CHECK(party[2].only(Kind::ended).reason == tw::EndReason::limit_broken);
    CHECK_FALSE(party[2].spectator->has_timeline());
}

TEST_CASE("a spectator may be a minute and 1024 frames behind") {
    Party party;
    party.start_peer(0, {.checksum_interval = 60});
    tw::Spectator& spectator = party.start_spectator(1, 0, {.max_catch_up = Party::tick});
    // At one frame an update, it runs a sixth as fast as the match.
    tw::Frame most_waiting = 0;
    while (spectator.state() != tw::PeerState::ended && party.network.now() < tw::Time(2min)) {
        most_waiting = std::max<tw::Frame>(most_waiting, spectator.stats().waiting_frames);
        party.step(100ms);
    }
    CHECK(most_waiting <= 3600 + 1024);
    CHECK(most_waiting >= 3600 + 1024 - 6);
    party.run_for(1s);
    CHECK(party[0].only(Kind::spectator_left).reason == tw::EndReason::limit_broken);
}

TEST_CASE("a presenter follows a peer and a spectator as it does a client") {
    Party party({.round_trip = 100ms});
    party.start_founders(2);
    const tw::Spectator& spectator = party.start_spectator(2, 0);
    tw::Presenter for_peer;
    tw::Presenter for_spectator;
    double drawn = 0;
    while (party.network.now() < tw::Time(3s)) {
        party.step(7ms);
        for_peer.update(*party[0].peer, party.network.now());
        for_spectator.update(spectator, party.network.now());
        if (!spectator.has_timeline()) continue;
        const double moment = static_cast<double>(spectator.timeline().frame()) + spectator.fraction();
        if (party.network.now() > tw::Time(2s)) CHECK(std::abs(moment - drawn - 0.42) < 0.05);
        drawn = moment;
    }
    CHECK(drawn > 120);
}

} // namespace spectator_test
