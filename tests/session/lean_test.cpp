#include "session/lean_arena.hpp"
#include "support/allocations.hpp"

#include <timewarp/record/playback.hpp>
#include <timewarp/record/recorder.hpp>

#include <algorithm>
#include <limits>

namespace lean_test {

using namespace lean_arena;

TEST_CASE("a lean client is sent no more for a large world than for a small one") {
    const auto bytes_with = [](int movers) {
        Arena arena(lean_match({.movers = movers}));
        Guest& guest = arena.join({.link = lossy(), .pad = restless});
        arena.run(1s);
        const std::uint64_t bytes = bytes_down_in(arena, guest, 3s);
        check_exact(guest);
        return bytes;
    };
    CHECK(bytes_with(1000) < bytes_with(0) * 21 / 20);
}

TEST_CASE("lean replication cannot keep secrets and says so at set-up") {
    ArenaOptions filtered = lean_match();
    filtered.server.relevant = [](const tw::World&, tw::Entity, tw::ClientId, auto) { return true; };
    CHECK_MISUSE(Arena{filtered}, "relevant");
    ArenaOptions discreet = lean_match();
    discreet.server.share_inputs = false;
    CHECK_MISUSE(Arena{discreet}, "share_inputs");
}

TEST_CASE("a corrupted entity is named by one desync and repaired with a small part of the world") {
    Arena arena(lean_match({.movers = 1000}));
    Guest& victim = arena.join({.link = {.round_trip = 100ms}});
    Guest& bystander = arena.join({.link = {.round_trip = 100ms}});
    arena.run(1s);
    const std::uint64_t usual = bytes_down_in(arena, victim, 1s);

    victim->timeline().edit().set(prop(617), Mover{});
    const tw::Frame corrupted = victim.frame() + 1;
    const std::uint64_t before = bytes_down(arena, victim);
    arena.run(300ms);
    CHECK(victim->timeline().confirmed_frame() >= corrupted);
    arena.run(700ms);
    CHECK(bytes_down(arena, victim) - before < usual + 600);

    const tw::Desync& desync = only_desync(victim);
    CHECK(desync.against == tw::Desync::Against::server);
    CHECK(desync.mismatches.front().frame == corrupted);
    CHECK(desync.mismatches.front().theirs == arena.server->timeline().checksum(corrupted));
    REQUIRE(!desync.differences.empty());
    for (const tw::StateDifference& difference : desync.differences) CHECK(difference.entity == prop(617));
    CHECK(victim->stats().repairs == 1);
    CHECK(arena.server->stats(victim.id)->repairs == 1);
    CHECK(victim->stats().resyncs == 0);
    victim.check_agrees();
    check_exact(bystander);
}

TEST_CASE("a repair brings back what a client lost and takes away what it made up") {
    Arena arena(lean_match({.rocks = 50}));
    Guest& guest = arena.join({.link = lossy()});
    arena.run(500ms);
    tw::Editor edit = guest->timeline().edit();
    edit.despawn(prop(3));
    edit.remove<Rock>(prop(4));
    edit.spawn_as(prop(99), Door{});
    edit.set_resource(Ledger{.decreed = 5});
    const tw::Entity own = edit.spawn(Door{});
    arena.run(1s);

    CHECK(guest.world().has<Rock>(prop(3)));
    CHECK(guest.world().has<Rock>(prop(4)));
    CHECK(!guest.world().alive(prop(99)));
    CHECK(guest.world().resource<Ledger>().decreed == 0);
    CHECK(guest.world().alive(own));
    CHECK(only_desync(guest).differences.front().entity == prop(3));
    CHECK(guest->stats().repairs == 1);
}

TEST_CASE("no frame whose checksum differed is confirmed before its repair") {
    Arena arena(lean_match({.movers = 3}));
    Guest& guest = arena.join({.link = lossy()});
    guest.period = 100ms; // so that several checksums come at once
    arena.run(1s);
    guest->timeline().edit().set(prop(0), Mover{});
    arena.run(2s);
    CHECK(only_desync(guest).mismatches.size() > 1);
    CHECK(only_desync(guest).compared_frame == only_desync(guest).mismatches.front().frame);
    CHECK(guest->stats().repairs == 1);
}

TEST_CASE("a client that keeps drifting is moved to state replication and back when it stops") {
    bool sliding = false;
    Arena arena(lean_match({.movers = 20}));
    Guest& guest = arena.join({.link = lossy(), .game = slippery(sliding), .pad = restless});
    Guest& bystander = arena.join({.link = lossy(), .pad = restless});
    for (int round = 1; round <= 2; ++round) {
        sliding = true;
        arena.run(2s);
        CHECK(arena.server->stats(guest.id)->replication == tw::Replication::state);
        const int finals = guest.finals.made;
        arena.run(6s);
        CHECK(guest.finals.made > finals + 300);
        CHECK(guest.count(Kind::drifting) == round);
        CHECK(guest.count(Kind::steadied) == round - 1);
        CHECK(guest.count(Kind::desync) == round);

        sliding = false;
        arena.run_until([&] { return guest->stats().replication == lean; }, 6s);
        arena.server->timeline().edit().despawn(prop(round)); // which the next stint must not bring back
        arena.run(1s);
        CHECK(arena.count(tw::ServerEvent::Kind::drifting) == round);
        CHECK(arena.count(tw::ServerEvent::Kind::steadied) == round);
    }
    guest.check_agrees();
    CHECK(guest->stats().resyncs == 0);
    check_exact(bystander);
}

TEST_CASE("a client comes back to lean from state replication that never fitted its budget") {
    bool sliding = true;
    ArenaOptions options = lean_match({.movers = 200});
    options.server.bytes_per_second = 16'000;
    Arena arena(options);
    Guest& guest = arena.join({.link = lossy(), .game = slippery(sliding)});
    arena.run_until([&] { return guest.count(Kind::drifting) == 1; });
    sliding = false;
    arena.run(4s);
    const int finals = guest.finals.made;
    arena.run(2s);
    CHECK(guest.finals.made > finals + 100);
    CHECK(guest.count(Kind::drifting) == 1);
    CHECK(guest.count(Kind::desync) == 1);
    guest.check_agrees();
}

TEST_CASE("joining and coming back from an outage cost only what differs") {
    Arena arena(lean_match({.movers = 2, .rocks = 2000}));
    arena.run(1s);
    Guest& guest = arena.join({.link = lossy(), .pad = restless});
    CHECK(bytes_down(arena, guest) < 10'000); // The rocks take 96,000.

    tw::LinkOptions broken = lossy();
    broken.outages = {{arena.now().time_since_epoch(), 4s}};
    arena.set_link(guest, broken);
    arena.run(4s);
    CHECK(bytes_down_in(arena, guest, 2s) < 25'000);
    CHECK(guest->stats().resyncs == 1);
    CHECK(arena.frame() - guest->timeline().confirmed_frame() < 12);
    check_exact(guest);
}

TEST_CASE("a client catches up with a moving world that took longer than the history to arrive") {
    ArenaOptions options = lean_match({.movers = 500});
    options.server.bulk_bytes_per_second = 2500;
    Arena arena(options);
    arena.server->add_local_player();
    Guest& guest = arena.join({.link = lossy(), .pad = restless});
    CHECK(arena.now() > tw::Time(5s));
    arena.run(2s);
    CHECK(guest->stats().resyncs == 0);
    CHECK(arena.frame() - guest->timeline().confirmed_frame() < 12);
    check_exact(guest);
}

TEST_CASE("lag compensation stays exact and a late joiner's missing past raises no desync") {
    tw::Game game = make_game({.game = {.max_players = 2, .max_view_lag = 20}});
    game.system("aim", [](tw::World& world, const tw::Step& step) {
        if (const auto seen = step.as_seen_by<Mover>(0, prop(0)))
            world.modify<Door>(door).value ^= static_cast<int>(seen->from.words[0] >> 8);
    });
    Arena arena(lean_match({.movers = 1}, game));
    Guest& shooter = arena.join({.link = lossy(), .pad = restless});
    shooter.after_update = [&] { shooter->set_view_time(static_cast<double>(shooter.frame()) - 6.5); };
    arena.run(2s);
    Guest& late = arena.join({.link = lossy()});
    arena.run(3s);

    check_exact(shooter);
    CHECK(late->stats().repairs > 0);
    CHECK(late.count(Kind::desync) == 0);
    CHECK(late.count(Kind::drifting) == 0);
    late.check_agrees(100);
}

TEST_CASE("the effects that a server lists reach a lean client") {
    struct Horns final : tw::TimelineListener {
        std::size_t heard = 0;
        void on_authority_effects(const tw::Timeline&, tw::Frame,
                                  std::span<const tw::EmittedEffect> effects) override {
            heard += effects.size();
        }
    } horns;
    Arena arena(lean_match());
    Guest& guest = arena.join({.link = lossy()});
    guest->timeline().listen(horns);
    REQUIRE_OK(arena.server->timeline().command(arena.frame() + 1, Decree{}));
    arena.run(2s);
    CHECK(horns.heard == 1);
    check_exact(guest);
}

TEST_CASE("recordings of a lean match verify at both ends with its edits and repairs") {
    Arena arena(lean_match({.movers = 3}));
    Guest& guest = arena.join({.link = lossy(), .pad = restless});
    for (const tw::Timeline* timeline : {&arena.server->timeline(), &guest->timeline()}) {
        tw::Bytes bytes;
        tw::Recorder recorder([&](tw::ByteView more) {
            bytes.insert(bytes.end(), more.begin(), more.end());
            return true;
        });
        recorder.follow(*timeline);
        arena.run(500ms);
        arena.server->timeline().edit().set(prop(0), Mover{});
        guest->timeline().edit().set(prop(1), Mover{});
        arena.run(1s);
        REQUIRE(recorder.finish());
        CHECK(verify(make_game(), *tw::Recording::parse(bytes)));
    }
    CHECK(guest->stats().repairs == 2);
}

TEST_CASE("a world that is not finite sends a lean client to state replication") {
    Arena arena(lean_match());
    Guest& guest = arena.join();
    arena.server->timeline().edit().set(door, Door{.creak = std::numeric_limits<float>::infinity()});
    arena.run(1s);
    CHECK(guest.count(Kind::drifting) == 1);
    CHECK(only_desync(guest).compared_frame == -1);
    CHECK(arena.frame() - guest->timeline().confirmed_frame() < 12);

    arena.server->timeline().edit().set(door, Door{.value = 4});
    arena.run(5s);
    CHECK(guest->stats().replication == lean);
    CHECK(guest.world().get<Door>(door).value == 4);
}

TEST_CASE("once warm a lean match allocates nothing") {
    tw::Game game = make_game();
    const auto stir = [](tw::World& world, const tw::Step& step) {
        if (step.frame() % 37 != 0) return;
        for (int i = 0; i < 5; ++i) world.set(prop(i), Mover{});
    };
    game.system("stir now and then", stir, {.authority_only = true});
    ArenaOptions options = lean_match({.movers = 20, .gusts = true}, game);
    options.compare = false;
    Arena arena(options);
    const auto pad = [](tw::Frame frame, tw::Player player) { return Pad{.x = restless(frame, player).x}; };
    for (int i = 0; i < 2; ++i) arena.join({.link = lossy(), .pad = pad});
    arena.run(10s);
    const std::uint64_t finals = arena.guests[0]->stats().final_frames;
    CHECK(support::allocations_in([&] { arena.run(20s); }) == 0);
    CHECK(arena.guests[0]->stats().final_frames > finals + 1000);
}

} // namespace lean_test
