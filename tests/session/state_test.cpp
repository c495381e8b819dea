#include "session/arena.hpp"
#include "support/allocations.hpp"

#include <algorithm>
#include <limits>

namespace state_test {

using namespace yard;

namespace {

/// Bytes a second that go down the guest's link over `time`, with every header.
std::uint64_t rate_down(Arena& arena, const Guest& guest, std::chrono::seconds time) {
    const auto bytes = [&] { return arena.network.traffic(guest.socket->local_address()).down.bytes; };
    const std::uint64_t before = bytes();
    arena.run(time);
    return (bytes() - before) / time.count();
}

/// Counts, for each of the first props, the confirmed frames of which the server gave its value.
void count_updates(Guest& guest, std::vector<int>& updates) {
    guest.listener.visit = [&](const tw::Timeline& timeline, tw::Frame frame) {
        for (int i = 0; i < std::ssize(updates); ++i) {
            updates[i] += timeline.server_snapshot<Mover>().at(frame, prop(i)) ? 1 : 0;
        }
    };
}

} // namespace

TEST_CASE("an entity untouched while every counter wraps is still corrected and inputs keep arriving") {
    Arena arena({.steps_per_second = 60, .compare = false});
    Guest& guest = arena.join({.link = {.round_trip = 50ms}});
    REQUIRE_OK(guest->set_input(0, Pad{.x = 1}));
    arena.run_until([&] { return arena.frame() > 40'000; }, 700s);
    arena.server->timeline().edit().set(door, Door{.value = 7});
    arena.run(200ms);

    CHECK(guest.world().get<Door>(door).value == 7);
    CHECK(arena.server->stats().inputs.late == 0);
    CHECK(arena.world().get<Runner>(runner(0)).x > 39'900);
    CHECK(guest->stats().link.sent.datagrams > 1 << 15);
    CHECK(guest->stats().resyncs + guest->stats().link.malformed == 0);
}

TEST_CASE("a world that grows past a packet keeps every entity updated in datagrams that fit") {
    Arena arena({.config = Config{.movers = 10}, .steps_per_second = 60});
    Guest& guest = arena.join({.link = {.round_trip = 60ms, .loss_percent = 5}});
    for (int i = 10; i < 200; ++i) {
        arena.server->timeline().edit().spawn_as(prop(i), Mover{});
        arena.step();
    }
    arena.run(500ms);
    std::vector<int> updates(200);
    count_updates(guest, updates);
    arena.run(1s);

    CHECK(arena.socket->stats().sent.largest <= 1200);
    CHECK(arena.socket->stats().sent.largest > 1100);
    CHECK(arena.socket->stats().send_errors == 0);
    CHECK(std::ranges::min(updates) >= 10);
    CHECK(guest.world().column<Mover>().size() == 200);
    CHECK(arena.server->stats(guest.id)->partial_snapshots > 0);
    guest.check_agrees();
}

TEST_CASE("a budget is kept and shared by weight and starves nothing") {
    const auto weigh = [](const tw::World&, tw::Entity entity, auto...) {
        return entity == prop(0) ? 8.0F : entity == prop(1) ? 0.25F : 1.0F;
    };
    Arena arena({.config = Config{.movers = 40},
                 .server = {.bytes_per_second = 12'000, .priority = weigh},
                 .steps_per_second = 60});
    Guest& guest = arena.join({.link = {.round_trip = 60ms}, .pad = restless});
    arena.run(1s);
    std::vector<int> updates(40);
    count_updates(guest, updates);

    const std::uint64_t rate = rate_down(arena, guest, 5s);
    CHECK(rate <= 12'100);
    CHECK(rate > 11'000);
    CHECK(updates[0] > 3 * updates[2]);
    CHECK(updates[2] > 2 * updates[1]);
    CHECK(updates[1] >= 3);

    REQUIRE_OK(arena.server->set_budget(guest.id, 3000));
    updates.assign(40, 0);
    CHECK(rate_down(arena, guest, 10s) <= 3100);
    CHECK(std::ranges::min(updates) >= 1);
    CHECK(arena.server->stats().inputs.late == 0);
    CHECK(guest.replays.mismatched == 0);
}

TEST_CASE("the server sends less when a link cannot carry the budget") {
    Arena arena({.config = Config{.movers = 70}, .steps_per_second = 60});
    Guest& guest = arena.join({.link = {.round_trip = 60ms}});
    arena.run(1s);
    CHECK(rate_down(arena, guest, 1s) > 100'000);

    arena.set_link(guest, {.round_trip = 60ms, .bytes_per_second = 50'000});
    arena.run(8s);
    for (int i = 0; i < 12; ++i) {
        CHECK(rate_down(arena, guest, 1s) > 20'000);
        CHECK(guest->stats().link.round_trip < 300ms);
    }
}

TEST_CASE("a client joins a large world over a thin link without stalling another") {
    Arena arena({.config = Config{.movers = 2, .rocks = 2000}, .steps_per_second = 60, .compare = false});
    Guest& first = arena.join({.link = {.round_trip = 40ms}, .pad = restless});
    arena.server->timeline().edit().despawn(prop(500));
    arena.run(1s);

    Guest& late = arena.add({.link = {.round_trip = 80ms, .loss_percent = 5, .bytes_per_second = 50'000}});
    double progress = 0;
    late.after_update = [&] {
        progress =
            late->state() == tw::ClientState::loading ? std::max(progress, late->load_progress()) : progress;
    };
    const tw::ClientStats before = first->stats();
    const tw::Frame start = arena.frame();
    arena.run_until([&] { return !late->final_frames().empty(); }, 6s);

    const tw::Frame frame = late->final_frames().back();
    CHECK(late->timeline().checksum(frame) == arena.server->timeline().checksum(frame));
    CHECK(late.world().column<Rock>().size() == 1999);
    CHECK(progress > 0.5);
    CHECK(first->stats().late_inputs == 0);
    CHECK(first->stats().final_frames - before.final_frames == arena.frame() - start);
    CHECK(rate_down(arena, first, 1s) < 9000);
}

TEST_CASE("an entity larger than a packet arrives and its small changes then travel as deltas") {
    Arena arena;
    Guest& guest = arena.join({.link = {.round_trip = 60ms, .loss_percent = 5}});
    Scroll scroll{noise(3000, 1)};
    arena.server->timeline().edit().set(door, scroll);
    arena.run(2s);
    REQUIRE(guest.world().has<Scroll>(door));
    CHECK(guest.world().get<Scroll>(door).words == scroll.words);

    scroll.words[1234] = 5;
    arena.server->timeline().edit().set(door, scroll);
    CHECK(rate_down(arena, guest, 1s) < 8000);
    CHECK(guest.world().get<Scroll>(door).words == scroll.words);

    for (int i = 0; i < 120; ++i) {
        arena.server->timeline().edit().set(door, Scroll{noise(400, i)});
        arena.step();
    }
    CHECK(guest.world().get<Scroll>(door).words.size() == 400);
    guest.check_agrees();
}

TEST_CASE("what a client must not know is never in its packets and goes and comes with its relevance") {
    bool in_sight = false;
    const auto relevant = [&](const tw::World&, tw::Entity entity, tw::ClientId,
                              std::span<const tw::Player> players) {
        return entity != door || in_sight || players[0] == 0;
    };
    Arena arena({.server = {.relevant = relevant}});
    arena.server->timeline().edit().set(door, Scroll{noise(100, 9)});
    std::size_t largest = 0;
    arena.host.tap = [&](tw::ClientId to, tw::Bytes& packet) {
        if (to == 2) largest = std::max(largest, packet.size());
        return true;
    };
    Guest& owner = arena.join();
    Guest& stranger = arena.join({.link = {.round_trip = 60ms, .loss_percent = 20}});
    arena.run(1s);
    CHECK(owner.world().has<Scroll>(door));
    CHECK(!stranger.world().alive(door));
    CHECK(largest < 400);

    for (const bool visible : {true, false, true}) {
        in_sight = visible;
        arena.run(500ms);
        CHECK(stranger.world().alive(door) == visible);
        CHECK(stranger.world().has<Scroll>(door) == visible);
    }
    CHECK(largest > 400);
    owner.check_agrees();
}

TEST_CASE("a door that only the client opened is shut again though it never changed at the server") {
    Arena arena;
    Guest& guest = arena.join({.link = {.round_trip = 100ms}});
    REQUIRE_OK(guest->set_input(0, Pad{.knock = true}));
    arena.run(50ms);
    CHECK(guest.world().get<Door>(door).open);
    arena.run(200ms);
    CHECK(!guest.world().get<Door>(door).open);
}

TEST_CASE("an entity that is not finite is withheld with a warning while the rest goes on") {
    std::string logged;
    const auto sink = [&](tw::LogLevel, std::string_view line) { logged += line; };
    Arena arena({.server = {.log = {.sink = sink, .level = tw::LogLevel::error}}});
    Guest& guest = arena.join({.pad = restless});
    arena.server->timeline().edit().set(door,
                                        Door{.value = 1, .creak = std::numeric_limits<float>::infinity()});
    arena.run(1s);
    CHECK(logged ==
          "\"Door\" of entity 900 holds a NaN or an infinity. Clients get nothing of it until it is finite.");
    CHECK(guest.world().get<Door>(door).value == 0);
    CHECK(arena.frame() - guest->timeline().confirmed_frame() < 3);

    arena.server->timeline().edit().set(door, Door{.value = 2});
    arena.run(100ms);
    CHECK(guest.world().get<Door>(door).value == 2);
}

TEST_CASE("once warm neither the server's update nor a client's allocates") {
    // Memory follows the peaks, so the warm-up has more bullets, snapshots and datagrams than what follows.
    Arena arena({.config = Config{.movers = 5}, .compare = false});
    const auto volleys = [](tw::Frame frame, tw::Player) {
        return Pad{.fire = static_cast<std::uint8_t>(frame % 6 == 0 ? 60 : 0)};
    };
    for (int i = 0; i < 3; ++i) arena.join({.link = {.round_trip = 200ms, .jitter = 20ms}, .pad = volleys});
    arena.run(5s);
    for (Guest& guest : arena.guests) arena.set_link(guest, {.round_trip = 10ms});
    arena.run(12s);
    for (Guest& guest : arena.guests) {
        arena.set_link(guest, {.round_trip = 100ms, .jitter = 20ms, .loss_percent = 5});
        guest.pad = restless;
    }
    arena.run(3s);
    const std::uint64_t rollbacks = arena.guests[0]->stats().rollbacks;
    CHECK(support::allocations_in([&] { arena.run(30s); }) == 0);
    CHECK(arena.guests[0]->stats().rollbacks > rollbacks + 100);
}

TEST_CASE("entities that die and come back while a large world is on its way end up as the server has them") {
    for (const bool handle_taken : {false, true}) {
        Arena arena({.config = Config{.rocks = 300},
                     .server = {.bulk_bytes_per_second = 2500},
                     .steps_per_second = 60});
        Guest& guest = arena.add({.link = {.round_trip = 60ms}});
        const auto edit = [&] { return arena.server->timeline().edit(); };
        arena.run(500ms);
        for (const int index : {7, 8}) edit().despawn(prop(index));
        arena.run(2500ms);
        for (int i = 0; handle_taken && i < 2; ++i) edit().spawn(Door{});
        arena.run(100ms);
        edit().spawn_as(prop(7), Door{.value = 3});
        REQUIRE(guest->state() == tw::ClientState::loading);
        arena.run(8s);

        CHECK(guest.world().get<Door>(prop(7)).value == 3);
        CHECK(!guest.world().alive(prop(8)));
        CHECK(guest->stats().link.malformed == 0);
        guest.check_agrees(100);
    }
}

TEST_CASE("a backlog of messages takes only what snapshots leave of the budget") {
    for (const std::size_t budget : {128'000, 20'000}) {
        Arena arena({.server = {.bytes_per_second = budget}});
        Guest& guest = arena.join({.link = {.round_trip = 40ms}, .pad = restless});
        for (int i = 0; i < 16; ++i) REQUIRE_OK(arena.server->send(guest.id, Chat{std::string(15'000, 'x')}));
        const int compared = guest.finals.made;
        CHECK(rate_down(arena, guest, 1s) < budget + 5000);
        guest.check_agrees(compared + 58);
        arena.run_until([&] { return guest.chat.size() == 16; }, 30s);
    }
}

} // namespace state_test
