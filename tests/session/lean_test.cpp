#include "session/arena.hpp"
#include "support/allocations.hpp"

#include <timewarp/record/playback.hpp>
#include <timewarp/record/recorder.hpp>

#include <algorithm>
#include <limits>
#include <set>

namespace lean_test {

using namespace yard;

namespace {

using Kind = tw::ClientEvent::Kind;
constexpr tw::Replication lean = tw::Replication::lean;

tw::LinkOptions lossy() {
    return {.round_trip = 100ms, .jitter = 10ms, .loss_percent = 5};
}

ArenaOptions lean_match(const Config& config = {}, const tw::Game& game = make_game()) {
    return {.game = game, .config = config, .server = {.replication = lean}};
}

std::uint64_t bytes_down(const Arena& arena, const Guest& guest) {
    return arena.network.traffic(guest.socket->local_address()).down.bytes;
}

std::uint64_t bytes_down_in(Arena& arena, const Guest& guest, tw::Duration time) {
    const std::uint64_t before = bytes_down(arena, guest);
    arena.run(time);
    return bytes_down(arena, guest) - before;
}

const tw::Desync& only_desync(const Guest& guest) {
    REQUIRE(guest.count(Kind::desync) == 1);
    return std::ranges::find(guest.events, Kind::desync, &tw::ClientEvent::kind)->desync.value();
}

/// It is lean, and every frame that it confirmed was right without a repair.
void check_exact(Guest& guest) {
    guest.check_agrees(50);
    CHECK(guest.replays.mismatched == 0);
    CHECK(guest->stats().repairs == 0);
    CHECK(guest->stats().replication == lean);
    CHECK(guest->stats().link.malformed == 0);
}

/// The game on a machine on which runners slide while `sliding` is set.
tw::Game slippery(const bool& sliding) {
    tw::Game game = make_game();
    game.system("slide", [&sliding](tw::World& world, const tw::Step&) {
        if (sliding) world.each<Runner>([](Runner& state) { ++state.x; });
    });
    return game;
}

/// The game in which the authority alone jogs the first `count` rocks in every frame.
tw::Game jogged(const int& count, tw::Game game = make_game()) {
    const auto jog = [&count](tw::World& world, const tw::Step&) {
        for (int i = 0; i < count; ++i) ++world.modify<Rock>(prop(i)).words[0];
    };
    game.system("jog", jog, {.authority_only = true});
    return game;
}

} // namespace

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

TEST_CASE("the server's edits reach a lean client with all that follows from them") {
    Arena arena(lean_match({.movers = 3, .rocks = 3}));
    Guest& guest = arena.join({.link = lossy(), .pad = restless});
    tw::Editor edit = arena.server->timeline().edit();
    const tw::Entity made = edit.spawn(Mover{{1, 2, 3}}, Scroll{noise(2000, 1)});
    edit.set_owner(prop(4), made);
    edit.set(prop(0), Mover{{7}});
    edit.remove<Mover>(prop(1));
    edit.set_resource(Ledger{.decreed = 9});
    edit.spawn(tw::OutsideRollback{}, Door{});
    arena.run(1s);
    CHECK(guest.world().get<Scroll>(made).words == noise(2000, 1));

    edit.despawn(made);
    edit.teleported(runner(0));
    arena.run(1s);
    CHECK(!guest.world().alive(prop(4)));
    check_exact(guest);
}

TEST_CASE("what an authority-only system changes is made at its place among the systems") {
    const auto game_with = [](bool secret_system) {
        tw::Game game = make_game();
        const auto draw = [](tw::World& world, const tw::Step& step) {
            if (step.frame() % 7 != 0) return;
            world.modify<Door>(door).value = world.random().between(1, 1000);
            world.spawn(Bullet{step.frame() + 3});
        };
        if (secret_system) game.system("draw", draw, {.authority_only = true});
        game.system("follow the draw", [](tw::World& world, const tw::Step&) {
            for (Mover& mover : world.column<Mover>())
                mover.words[0] += static_cast<std::uint32_t>(world.get<Door>(door).value);
        });
        return game;
    };
    Arena arena(lean_match({.movers = 300}, game_with(true)));
    Guest& guest = arena.join({.link = lossy(), .pad = restless});
    Guest& without_the_code = arena.join({.link = lossy(), .game = game_with(false)});
    arena.run(1s);
    CHECK(bytes_down_in(arena, guest, 2s) < 2 * 8000);
    CHECK(guest.world().get<Door>(door).value > 0);
    check_exact(guest);
    check_exact(without_the_code);
}

TEST_CASE("a local hears of what an authority-only system changed before the next system runs") {
    using Index = std::set<tw::Entity>;
    const auto update = [](Index& index, const tw::World& world, std::span<const tw::Entity> entities) {
        for (const tw::Entity entity : entities) {
            index.erase(entity);
            if (world.alive(entity) && world.has<Rock>(entity)) index.insert(entity);
        }
    };
    const auto drop = [](tw::World& world, const tw::Step& step) {
        if (step.frame() % 60 == 0) step.local<Index>().insert(world.spawn(Rock{}));
    };
    tw::Game game = make_game();
    game.local<Index>("Index", [] { return Index(); }, {.changed = update});
    game.system("drop a rock", drop, {.authority_only = true});
    game.system("count rocks", [](tw::World& world, const tw::Step& step) {
        world.modify<Door>(door).value += static_cast<int>(step.local<Index>().size());
    });
    Arena arena(lean_match({}, game));
    Guest& guest = arena.join({.link = lossy()});
    arena.run(3s);
    CHECK(guest.world().get<Door>(door).value > 100);
    check_exact(guest);
}

TEST_CASE("edits that the budget cannot carry move a client to state replication until they stop") {
    for (const int rocks : {20, 400}) {
        CAPTURE(rocks);
        int count = 0;
        int warnings = 0;
        ArenaOptions options = lean_match({.rocks = rocks}, jogged(count));
        options.server.bytes_per_second = 64'000;
        options.server.log = {[&](tw::LogLevel, std::string_view line) {
                                  warnings += line.find("budget") != line.npos ? 1 : 0;
                              },
                              tw::LogLevel::warning};
        Arena arena(options);
        Guest& guest = arena.join({.link = lossy()});
        count = rocks;
        arena.run(4s);
        CHECK(bytes_down_in(arena, guest, 5s) < 5 * 66'000);
        CHECK(arena.frame() - guest->timeline().confirmed_frame() < 12);
        CHECK(guest.count(Kind::drifting) == 1);
        CHECK(guest.count(Kind::steadied) == 0);
        CHECK(warnings == 1);

        count = 0;
        arena.run(5s);
        CHECK(guest->stats().replication == lean);
        CHECK(guest.count(Kind::desync) == 0);
        guest.check_agrees();
    }
}

TEST_CASE("a drifting client is not sent the edits as well as the state and their lack is not drift") {
    const int count = 2;
    bool sliding = true;
    const auto bytes_with = [&](tw::Replication replication) {
        Arena arena({.game = jogged(count),
                     .config = Config{.rocks = count},
                     .server = {.replication = replication}});
        Guest& guest = arena.join({.link = lossy(), .game = slippery(sliding)});
        arena.run_until([&] { return guest->stats().replication != lean; });
        arena.run(500ms);
        const std::uint64_t bytes = bytes_down_in(arena, guest, 1s);
        if (replication == lean) {
            sliding = false;
            arena.run(5s);
            CHECK(guest->stats().replication == lean);
        }
        return bytes;
    };
    const std::uint64_t usual = bytes_with(tw::Replication::state);
    CHECK(bytes_with(lean) * 100 <= usual * 115);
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

TEST_CASE("changes too large to travel as edits come as a repair") {
    Arena arena(lean_match());
    Guest& guest = arena.join();
    for (int i = 0; i < 30; ++i) arena.server->timeline().edit().spawn_as(prop(i), Scroll{noise(2500, i)});
    arena.run(4s);
    CHECK(guest.world().get<Scroll>(prop(29)).words == noise(2500, 29));
    CHECK(guest->stats().repairs == 1);
    guest.check_agrees();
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
    broken.outages = {{arena.now(), 4s}};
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
    CHECK(arena.now() > 5s);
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
