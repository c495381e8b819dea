#include "party.hpp"

#include <cmath>

namespace desync_test {

using namespace party;

TEST_CASE("rollbacks raise no false alarm and a real fault raises one") {
    Party party({.round_trip = 300ms});
    const tw::PeerOptions options{.prediction_limit = 12, .checksum_interval = 1};
    party.start_peer(0, Party::options_for(0, 2, options));
    party.start_peer(1, Party::options_for(1, 2, options), make_game({.wrong_sine_at = 1001}));
    party.run_until([&] { return party[0].peer->stats().compared_checksums >= 1000; });
    CHECK(party[0].peer->stats().rollbacks > 900);
    CHECK(party[0].peer->stats().mismatched_checksums == 0);
    CHECK(party[0].seen(Kind::desync).empty());

    party.run_to(1300);
    for (const int index : {0, 1}) CHECK(party[index].only(Kind::desync).frame == 1001);
    CHECK(party.agreement(0, 1) == -1);
}

TEST_CASE("portable maths gives peers the checksum that every build gives") {
    Party party({.round_trip = 100ms});
    party.start_founders(2);
    party.check_agreed_at(1000);
    CHECK(party[0].checksums.at(1000) == 0x6d2cac8098922991);
}

TEST_CASE("a sine that is wrong by one bit is named at the first checked frame") {
    for (const auto& [interval, first] : {std::pair{10, 400}, {7, 406}}) {
        Party party({.round_trip = 100ms, .loss_percent = 25});
        const tw::PeerOptions options{.checksum_interval = interval};
        party.start_founders(3, options);
        party.start_peer(2, Party::options_for(2, 3, options), make_game({.wrong_sine_at = 400}));
        party.run_to(600);

        const tw::Desync desync = party[0].only(Kind::desync).desync.value();
        CHECK(desync.against == tw::Desync::Against::peer);
        CHECK(desync.player == 2);
        CHECK(desync.frame >= first);
        CHECK(desync.mismatches.at(0) ==
              tw::ChecksumMismatch{first, party[0].checksums.at(first), party[2].checksums.at(first)});
        CHECK(desync.compared_frame == first);
        REQUIRE(desync.differences.size() == 1);
        CHECK(place_of(desync.differences[0]) == "Body.sine of entity 1");
        CHECK(desync.differences[0].ours != desync.differences[0].theirs);
        CHECK(desync.cause == tw::LikelyCause::float_rounding);
        // The faulty one disagrees with both others, which is how to tell that it is the faulty one.
        CHECK(party[2].seen(Kind::desync).size() == 2);
    }
}

TEST_CASE("a desync is reported even if the other peer goes before it can send its state") {
    Party party({.round_trip = 200ms});
    party.start_peer(0, Party::options_for(0, 2));
    party.start_peer(1, Party::options_for(1, 2), make_game({.wrong_sine_at = 50}));
    party.run_until([&] { return party[0].peer->stats().mismatched_checksums > 0; });
    party.crash(1);
    party.run_for(3s);
    const tw::Desync desync = party[0].only(Kind::desync).desync.value();
    CHECK(desync.mismatches.at(0).frame == 50);
    CHECK(desync.compared_frame == -1);
}

TEST_CASE("a desync is reported even if we leave before the other state has come") {
    Party party({.round_trip = 200ms});
    party.start_peer(0, Party::options_for(0, 2));
    party.start_peer(1, Party::options_for(1, 2), make_game({.wrong_sine_at = 50}));
    party.run_until([&] { return party[0].peer->stats().mismatched_checksums > 0; });
    REQUIRE(party[0].seen(Kind::desync).empty());
    SUBCASE("by close") {
        party[0].peer->close();
    }
    SUBCASE("by rejoin") {
        party[0].peer->rejoin();
    }
    SUBCASE("by being kicked") {
        REQUIRE_OK(party[1].peer->kick(0));
    }
    party.run_for(300ms);
    CHECK(party[0].only(Kind::desync).frame == 50);
}

TEST_CASE("a spectator that closes reports the desync that it had found") {
    Party party({.round_trip = 200ms});
    party.start_founders(2);
    tw::Spectator& spectator = party.start_spectator(2, 0, {}, make_game({.wrong_sine_at = 200}));
    party.run_until([&] { return spectator.stats().mismatched_checksums > 0; });
    REQUIRE(party[2].seen(Kind::desync).empty());
    spectator.close();
    party.step();
    CHECK(party[2].only(Kind::desync).frame == 200);
}

TEST_CASE("a peer with another checksum interval is refused by name") {
    for (const int interval : {0, 7, 65'536}) {
        Party party({.round_trip = 60ms});
        party.start_peer(0, Party::options_for(0, 2));
        party.start_peer(1, Party::options_for(1, 2, {.checksum_interval = interval}));
        party.run_for(2s);
        CHECK(party[0].only(Kind::ended).text == "the peer at #1 has another checksum_interval than our 10");
        CHECK(party[1].only(Kind::ended).text.ends_with("than our " + std::to_string(interval)));

        party.start_peer(0, {.checksum_interval = interval});
        party.start_peer(1, Party::options_for(1, 1));
        party.run_for(2s);
        CHECK(party[1].only(Kind::ended).reason == tw::EndReason::game_differs);
        CHECK(party[1].only(Kind::ended).text ==
              "the match has a checksum_interval of " + std::to_string(interval) + ", and ours is 10");
        CHECK(party[0].seen(Kind::joined).empty());
    }
}

TEST_CASE("without checksums nothing is compared") {
    Party party;
    party.start_peer(0, Party::options_for(0, 2, {.checksum_interval = 0}));
    party.start_peer(1, Party::options_for(1, 2, {.checksum_interval = 0}), make_game({.wrong_sine_at = 5}));
    party.run_to(100);
    for (const int index : {0, 1}) CHECK(party[index].peer->stats().compared_checksums == 0);
}

TEST_CASE("a peer recovers by adopting the designated peer's state") {
    for (const int limit : {8, 0}) {
        Party party({.round_trip = 80ms, .loss_percent = 10});
        party.start_founders(3, {.input_delay = 2, .prediction_limit = limit, .recover_from = 0});
        for (const std::size_t times : {1U, 2U}) {
            party.run_to(party[0].confirmed() + 60);
            party[2].peer->timeline().edit().set(body_of(1), Body{.x = 99});
            party[2].peer->timeline().edit().spawn(Body{});
            party.run_until([&] { return party[2].seen(Kind::recovered).size() == times; });
            const tw::Frame healed = party[2].seen(Kind::recovered).back().frame;

            party.run_to(healed + 100);
            CHECK(party[2].checksums.at(healed - 1) != party[0].checksums.at(healed - 1));
            for (const tw::Frame frame : {healed, healed + 100}) {
                CHECK(party[2].checksums.at(frame) == party[0].checksums.at(frame));
            }
            CHECK(party[0].seen(Kind::desync).size() == times);
        }
        CHECK(party.agreement(0, 1) > 300);
        CHECK(party[0].seen(Kind::recovered).empty());
    }
}

TEST_CASE("a peer recovers from a state that is long on its way") {
    Party party({.round_trip = 60ms, .bytes_per_second = 8000});
    // The match keeps its pace through the link's full queue, so that the state is old when it has come.
    for (const int index : {0, 1}) party[index].play = [](tw::Player, tw::Frame) { return Stick{}; };
    party.start_founders(2, {.prediction_limit = 120, .checksum_interval = 60, .recover_from = 0},
                         make_game({.ballast = 8000}));
    party.run_to(30);
    party[1].peer->timeline().edit().set(body_of(1), Body{.x = 99});
    party.run_until([&] { return party[1].peer->stats().mismatched_checksums > 0; });
    const tw::Time found = party.network.now();
    party.run_until([&] { return !party[1].seen(Kind::recovered).empty(); });
    CHECK(party.network.now() - found > 11s);

    const tw::Frame healed = party[1].only(Kind::recovered).frame;
    CHECK(healed - party[1].only(Kind::desync).frame > 11 * 60);
    party.run_to(healed + 10);
    CHECK(party[1].checksums.at(healed + 10) == party[0].checksums.at(healed + 10));
}

TEST_CASE("a NaN is named but never adopted") {
    Party party({.round_trip = 60ms});
    party.start_founders(2, {.recover_from = 0});
    party.start_peer(0, Party::options_for(0, 2, {.recover_from = 0}), make_game({.nan_at = 30}));
    party.run_to(200);
    CHECK(party[1].only(Kind::desync).desync->differences.at(0).field == "x");
    CHECK(party[1].seen(Kind::recovered).empty());
    CHECK(std::isfinite(party[1].timeline().world().get<Body>(body_of(0)).x));
}

TEST_CASE("a spectator whose game differs learns in which field") {
    for (const tw::Duration delay : {200ms, 4000ms}) {
        Party party({.round_trip = 60ms});
        party.start_founders(2);
        party.start_spectator(2, 0, {.delay = delay}, make_game({.wrong_sine_at = 600}));
        party.run_to(1100);
        const tw::Desync desync = party[2].only(Kind::desync).desync.value();
        CHECK(desync.mismatches.at(0).frame == 600);
        // Its peer no longer holds a frame of four seconds ago, and sends a later one.
        CHECK((desync.compared_frame == 600) == (delay < 1s));
        CHECK(desync.differences.at(0).field == "sine");
        CHECK(party[0].seen(Kind::desync).empty());
    }
}

} // namespace desync_test
