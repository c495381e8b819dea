#include "party.hpp"

#include <timewarp/math/random.hpp>

#include <algorithm>

namespace membership_test {

using namespace party;

namespace {

std::size_t company(const Machine& machine) {
    return machine.peer ? machine.peer->stats().peers : 0;
}

/// The frame in which the machine saw the player leave, which it must have seen just once.
tw::Frame leave_of(const Machine& machine, tw::Player player) {
    std::vector<tw::PeerEvent> events = machine.seen(Kind::left);
    std::erase_if(events, [&](const tw::PeerEvent& event) { return event.players != std::vector{player}; });
    REQUIRE(events.size() == 1);
    return events.front().frame;
}

/// Has `from`'s inputs reach `to` up to `frame` and no further, on a link that takes no time.
void cut_after(Party& party, int from, int to, tw::Frame frame) {
    party.run_until(
        [&] { return party[from].peer->has_timeline() && party[from].timeline().frame() >= frame; });
    party[from].relay.cut.insert(to);
}

/// One mishap, to a machine and perhaps its link to another.
void strike(Party& party, tw::Random& random, int peers, const tw::PeerOptions& options) {
    const auto any = [&] { return static_cast<int>(random.below(static_cast<std::uint32_t>(peers))); };
    const int index = any();
    const int other = any();
    Machine& machine = party[index];
    CHECK(machine.seen(Kind::desync).empty());
    if (!machine.peer) return void(party.start_peer(index, Party::options_for(index, peers, options)));
    switch (random.below(9)) {
    case 0: return party.crash(index);
    case 1: return void(party.start_peer(index, Party::options_for(index, peers, options)));
    case 2: return void(machine.relay.cut.insert(other));
    case 3: return party.isolate(index);
    case 4: return void(machine.peer->kick(other));
    case 5: return machine.peer->rejoin();
    case 6: return void(machine.frozen = !machine.frozen);
    default: return party.isolate(index, false);
    }
}

/// Mends everything, and has all who are not playing with the best connected machine join it.
void gather(Party& party, int peers, const tw::PeerOptions& options) {
    int best = 0;
    for (int index = 0; index < peers; ++index) {
        party.isolate(index, false);
        party[index].frozen = false;
    }
    party.run_for(9s);
    for (int index = 0; index < peers; ++index) {
        CHECK(party[index].seen(Kind::desync).empty());
        if (company(party[index]) > company(party[best])) best = index;
    }
    if (company(party[best]) == 0) party.start_peer(best, Party::options_for(best, 0, options));
    for (int index = 0; index < peers; ++index) {
        if (index == best || party[best].peer->stats(index)) continue;
        tw::PeerOptions late = Party::options_for(index, 0, options);
        late.peers = {{tw::Address::from_id(best), {best}}};
        party.start_peer(index, late);
    }
    party.run_until([&] {
        return std::ranges::count(party.machines, static_cast<std::size_t>(peers - 1), company) == peers;
    });
    party.check_agreed_at(party[best].confirmed() + 90);
}

} // namespace

TEST_CASE("a silent peer is interrupted and resumes and is dropped at the given times") {
    for (const auto& [interrupted, disconnected] : {std::pair{500ms, 2000ms}, {200ms, 700ms}}) {
        Party party;
        party.start_founders(2, {.interrupted_after = interrupted, .timeout = disconnected});
        party.run_to(30);
        CHECK(party[0].only(Kind::answered).players == std::vector{1});
        const auto time_until = [&](Kind kind) {
            const tw::Time start = party.network.now();
            party.run_until([&] { return !party[0].seen(kind).empty(); });
            return party.network.now() - start;
        };
        party.isolate(1);
        CHECK(std::chrono::abs(time_until(Kind::interrupted) - interrupted) < 40ms);
        party.isolate(1, false);
        CHECK(time_until(Kind::resumed) < 60ms);
        party.isolate(1);
        CHECK(std::chrono::abs(time_until(Kind::left) - disconnected) < 40ms);
        CHECK(party[0].only(Kind::left).reason == tw::EndReason::connection_lost);

        party.run_to(200);
        CHECK_FALSE(party[0].timeline().world().alive(body_of(1)));
    }
}

TEST_CASE("survivors and a spectator agree on the frame of a peer that reached them unevenly") {
    Party party;
    party.start_founders(3);
    party.start_spectator(3, 0);
    cut_after(party, 2, 1, 47);
    cut_after(party, 2, 0, 50);
    party.crash(2);
    party.run_for(1s);
    REQUIRE(party[0].peer->stats(2)->last_input == 50);
    REQUIRE(party[1].peer->stats(2)->last_input == 47);

    party.check_agreed_at(100);
    for (const int index : {0, 1, 3}) CHECK(leave_of(party[index], 2) == 51);
}

TEST_CASE("survivors agree when the one who had more of a dropped peer drops too") {
    // At some of these times, it has relayed what it had to one survivor and not to the other.
    for (tw::Duration wait = 1900ms; wait < 2300ms; wait += 50ms) {
        Party party;
        party.set_link(0, 1, {.round_trip = 120ms});
        party.start_founders(4, {.prediction_limit = 12});
        for (const int to : {0, 1}) cut_after(party, 3, to, 47);
        cut_after(party, 3, 2, 50);
        party.crash(3);
        party.run_for(wait - 100ms);
        party[2].relay.cut = {1};
        party.run_for(100ms);
        party.crash(2);

        party.check_agreed_at(200);
        for (const tw::Player gone : {2, 3}) CHECK(leave_of(party[0], gone) == leave_of(party[1], gone));
    }
}

TEST_CASE("two peers that drop at once leave in the same frames for all") {
    for (std::uint64_t seed = 1; seed <= 6; ++seed) {
        Party party({.round_trip = 80ms, .jitter = 30ms, .loss_percent = 25}, seed);
        party.start_founders(5);
        party.run_to(40);
        party.crash(1);
        party.crash(3);
        party.check_agreed_at(150);
        for (const int index : {2, 4}) {
            for (const tw::Player gone : {1, 3})
                CHECK(leave_of(party[index], gone) == leave_of(party[0], gone));
        }
    }
}

TEST_CASE("a peer that pauses while another times out is not dropped with it") {
    for (const int paused : {0, 1}) {
        Party party({.round_trip = 20ms});
        party.start_founders(3);
        party.run_to(40);
        party.crash(2);
        party.run_for(800ms);
        party[paused].frozen = true;
        party.run_for(1350ms);
        party[paused].frozen = false;
        party.check_agreed_at(200);
        for (const int index : {0, 1}) CHECK(party[index].only(Kind::left).players == std::vector{2});
    }
}

TEST_CASE("two peers that lost each other meet again if only one calls rejoin") {
    Party party({.round_trip = 100ms});
    party.start_founders(2, {.connect_timeout = 5s});
    party.run_to(60);
    party.isolate(1);
    party.run_until([&] { return company(party[0]) + company(party[1]) == 0; });
    party[1].peer->rejoin();
    party.run_for(1s);
    party.isolate(1, false);
    SUBCASE("one") {
        party.run_until([&] { return company(party[1]) == 1; });
        party.check_agreed_at(party[0].confirmed() + 90);
    }
    SUBCASE("both") {
        party[0].peer->rejoin();
        party.run_for(6s);
        CHECK(party[1].only(Kind::ended).text.ends_with("not call rejoin()"));
    }
}

TEST_CASE("a link that fails costs the match only one peer") {
    Party party({.round_trip = 60ms, .jitter = 20ms});
    party.start_founders(4);
    party.run_to(40);
    int lost = 3;
    SUBCASE("one hears nobody") {
        for (const int from : {0, 1, 2}) party[from].relay.cut = {3};
    }
    SUBCASE("nobody hears one") {
        party[3].relay.cut = {0, 1, 2};
    }
    SUBCASE("one does not hear another") {
        party[lost = 1].relay.cut = {2};
    }
    SUBCASE("two do not hear each other") {
        party[0].relay.cut = {3};
        party[3].relay.cut = {0};
    }
    party.run_for(6s);
    CHECK(company(party[lost]) == 0);
    party.crash(lost);
    party.check_agreed_at(300);
    CHECK(company(party[0]) == 2);
    CHECK(leave_of(party[0], lost) == leave_of(party[2], lost));
}

TEST_CASE("a peer that closes or is kicked goes without a timeout") {
    Party party({.round_trip = 60ms});
    party.start_founders(4);
    party.run_to(40);
    party[3].peer->close();
    party.run_for(200ms);
    CHECK(party[0].only(Kind::left).reason == tw::EndReason::left);
    CHECK(party[0].peer->kick(3) == tw::Status::not_connected);

    REQUIRE_OK(party[0].peer->kick(2));
    party.run_for(300ms);
    CHECK(party[1].seen(Kind::left).at(1).reason == tw::EndReason::kicked);
    CHECK(party[2].only(Kind::ended).reason == tw::EndReason::kicked);
    party.crash(2);
    party.crash(3);
    party.check_agreed_at(100);
}

TEST_CASE("a dropped peer comes back and all resume its inputs in the same frame") {
    Party party({.round_trip = 80ms, .jitter = 10ms, .loss_percent = 10});
    party.start_founders(3);
    party.run_to(200);
    party.isolate(2);
    party.run_until([&] { return party[0].confirmed() >= 500; });
    party.isolate(2, false);
    SUBCASE("by rejoin") {
        party[2].peer->rejoin();
    }
    SUBCASE("by a restart") {
        party.start_peer(2, Party::options_for(2, 3));
    }
    party.run_until([&] { return company(party[2]) == 2; });

    party.check_agreed_at(700);
    const tw::Frame back = party[2].seen(Kind::synchronised).back().frame;
    CHECK(back > 500);
    CHECK(back < 600);
    for (const int index : {0, 1}) CHECK(party[index].only(Kind::joined).frame == back);
    CHECK(party[0].timeline().world().get<Body>(body_of(2)).jumps >= 20);
}

TEST_CASE("a peer that restarts at once waits for its former self to be dropped") {
    Party party({.round_trip = 80ms});
    party.start_founders(2);
    party.run_to(60);
    party.start_peer(1, Party::options_for(1, 2));
    party.check_agreed_at(300);
    CHECK(party[0].only(Kind::joined).frame > leave_of(party[0], 1));
    CHECK(party[1].peer->state() == tw::PeerState::playing);
}

TEST_CASE("a new peer that knows one address joins a large match without holding it up") {
    const tw::Game game = make_game({.ballast = 5000});
    Party party({.round_trip = 60ms, .loss_percent = 5, .bytes_per_second = 50'000});
    party.start_founders(2, {.match = {.seed = 5}, .checksum_interval = 60}, game);
    party.run_to(60);
    const double waited = party[1].peer->stats().waited_frames;

    tw::Peer& late = party.start_peer(
        2, Party::options_for(2, 1, {.join_data = tw::encode(Shirt{7}), .checksum_interval = 60}), game);
    party.run_until([&] { return late.load_progress() > 0.5; });
    CHECK(late.state() == tw::PeerState::loading);
    party.run_until([&] { return late.state() == tw::PeerState::playing; });
    party.check_agreed_at(party[2].only(Kind::synchronised).frame + 90);
    CHECK(party[1].timeline().world().get<Body>(body_of(2)).shirt == 7);
    CHECK(party[1].peer->stats().waited_frames - waited < 1);
}

TEST_CASE("of two who want one seat through different peers only one gets it") {
    Party party({.round_trip = 60ms});
    party.start_founders(2);
    party.run_to(30);
    party.start_peer(2, {.players = {4}, .peers = {{tw::Address::from_id(0), {0}}}});
    party.start_peer(3, {.players = {4}, .peers = {{tw::Address::from_id(1), {1}}}});
    party.run_for(8s);
    CHECK(party[0].only(Kind::joined).address == party[1].only(Kind::joined).address);
    CHECK(party[2].peer->state() == tw::PeerState::playing);
    CHECK(party[3].only(Kind::ended).reason == tw::EndReason::full);
    party.crash(3);
    party.check_agreed_at(500);
}

TEST_CASE("eight peers can gather round one that started alone and a ninth cannot") {
    const tw::Game game = make_game({.players = 9});
    Party party({.round_trip = 40ms});
    for (int index = 0; index < 8; ++index) party.start_peer(index, Party::options_for(index, 1), game);
    party.run_for(1s);
    party.start_peer(8, Party::options_for(8, 1, {.timeout = 1s}), game);
    party.run_until([&] { return party[8].peer->state() == tw::PeerState::ended; });
    CHECK(party[8].only(Kind::ended).reason == tw::EndReason::full);
    party.crash(8);
    CHECK(company(party[7]) == 7);
    party.check_agreed_at(400);
}

TEST_CASE("a newcomer that cannot reach every member pushes nobody out") {
    Party party({.round_trip = 60ms});
    party.start_founders(2);
    party[1].relay.cut = {2};
    party.start_peer(2, Party::options_for(2, 1));
    party.run_for(8s);
    CHECK(party[2].only(Kind::ended).text.ends_with("never heard from the peer at #1"));
    CHECK(party[0].only(Kind::left).players == std::vector{2});
    party.crash(2);
    party.check_agreed_at(400);
}

TEST_CASE("the game may refuse a newcomer") {
    Party party;
    const auto admit = [](const tw::Address&, std::span<const tw::Player> players) {
        return players.empty();
    };
    party.start_founders(2, {.admit = admit});
    party.start_peer(2, Party::options_for(2, 1));
    party.start_spectator(3, 0);
    party.run_for(1s);
    CHECK(party[2].only(Kind::ended).reason == tw::EndReason::refused);
    CHECK(party[3].spectator->state() == tw::PeerState::playing);
}

TEST_CASE("peers who play together never disagree whatever befalls them") {
    const tw::PeerOptions options{.interrupted_after = 300ms, .timeout = 1s, .checksum_interval = 1};
    for (std::uint64_t seed = 1; seed <= 16; ++seed) {
        CAPTURE(seed);
        tw::Random random(seed);
        const int peers = random.between(3, 5);
        Party party({.round_trip = 1ms * random.between(0, 150), .jitter = 20ms, .loss_percent = 15}, seed);
        party.start_founders(peers, options);
        party.run_for(1ms * random.between(0, 1500));
        for (int mishap = 0; mishap < 16; ++mishap) {
            strike(party, random, peers, options);
            party.run_for(1ms * random.between(0, random.chance(0.5F) ? 100 : 1500));
        }
        gather(party, peers, options);
    }
}

} // namespace membership_test
