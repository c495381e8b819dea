#include "session/arena.hpp"

#include <timewarp/present/presenter.hpp>

#include <algorithm>
#include <cmath>

namespace clock_test {

using namespace yard;
using Event = tw::ClientEvent::Kind;

namespace {

/// How far the guest's clock stands past the server's, on average over `time`.
double mean_lead(Arena& arena, Guest& guest, tw::Duration time) {
    double sum = 0;
    int count = 0;
    for (const tw::Time end = arena.now() + time; arena.now() < end; ++count) {
        arena.step();
        sum +=
            static_cast<double>(guest.frame() - arena.frame()) + guest->fraction() - arena.server->fraction();
    }
    return sum / count;
}

std::uint64_t late(const Arena& arena) {
    return arena.server->stats().inputs.late;
}

} // namespace

TEST_CASE("a lone client on a clean link synchronises in 2 s and then never rolls back") {
    for (const tw::Duration round_trip : {0ms, 30ms, 100ms, 250ms}) {
        CAPTURE(round_trip.count());
        Arena arena({.game = make_game({.game = {.tick_rate = 120}}), .steps_per_second = 250});
        Guest& guest = arena.join({.link = {.round_trip = round_trip}, .pad = restless});
        CHECK(arena.now() < tw::Time(2s));
        const tw::TimelineStats before = guest->timeline().stats();
        arena.run(round_trip == 100ms ? 58s : 10s);

        CHECK(guest->timeline().stats().rollbacks == before.rollbacks);
        CHECK(guest->timeline().stats().corrections == before.corrections);
        CHECK(late(arena) == 0);
        CHECK(guest->stats().clock_snaps + guest->stats().resyncs == 0);
        CHECK(guest.replays.mismatched == 0);
        guest.check_agrees(590);

        const double lead = mean_lead(arena, guest, 1s);
        CHECK(lead < static_cast<double>(round_trip / 2 * 120 / 1s) + 5);
        CHECK(std::abs(guest->stats().lead_frames - lead) < 1.5);
    }
}

TEST_CASE("the lead widens with jitter and loss and narrows again by steering alone") {
    Arena arena;
    Guest& guest = arena.join({.link = {.round_trip = 100ms}});
    guest.after_update = [&] { REQUIRE(std::abs(guest->stats().clock_speed - 1) <= 0.1001); };
    arena.run(5s);
    const double calm = mean_lead(arena, guest, 1s);

    arena.set_link(guest, {.round_trip = 100ms, .jitter = 40ms, .loss_percent = 20});
    arena.run(8s);
    const std::uint64_t late_before = late(arena);
    CHECK(mean_lead(arena, guest, 10s) > calm + 2);
    CHECK(late(arena) - late_before < 12);
    CHECK(guest->stats().link.loss == doctest::Approx(0.2).epsilon(0.08));
    CHECK(guest->stats().link.jitter > 10ms);

    arena.set_link(guest, {.round_trip = 100ms});
    arena.run(12s);
    CHECK(std::abs(mean_lead(arena, guest, 1s) - calm) < 1);
    CHECK(guest->stats().clock_snaps == 0);
    CHECK(guest->stats().late_inputs == late(arena));
}

TEST_CASE("a longer route is followed without overshooting") {
    Arena arena;
    Guest& guest = arena.join({.link = {.round_trip = 100ms}});
    arena.run(5s);
    const double before = mean_lead(arena, guest, 1s);
    arena.set_link(guest, {.round_trip = 400ms});
    for (int i = 0; i < 40; ++i) CHECK(mean_lead(arena, guest, 100ms) < before + 9 + 1);
    const std::uint64_t late_before = late(arena);
    arena.run(5s);
    CHECK(late(arena) == late_before);
}

TEST_CASE("a client slows to match a server that cannot keep pace") {
    Arena arena({.server = {.max_catch_up = 1ms}, .steps_per_second = 300});
    Guest& guest = arena.join({.link = {.round_trip = 80ms}, .pad = restless});
    arena.run(5s);
    const double target = mean_lead(arena, guest, 1s);

    arena.server_period = 20ms;
    arena.run(6s);
    for (int second = 6; second < 30; ++second) CHECK(std::abs(mean_lead(arena, guest, 1s) - target) < 2);
    CHECK(static_cast<double>(arena.server->stats().dropped_frames) == doctest::Approx(300).epsilon(0.02));
    CHECK(guest->stats().clock_snaps == 0);

    arena.server_period = {};
    arena.run(4s);
    const std::uint64_t late_before = late(arena);
    CHECK(std::abs(mean_lead(arena, guest, 2s) - target) < 2);
    CHECK(late(arena) == late_before);
    guest.check_agrees();
}

TEST_CASE("a client at ten frames a second whose every snapshot disagrees does not fall behind") {
    Arena arena({.config = Config{.gusts = true}, .steps_per_second = 60});
    Guest& guest = arena.add({.link = {.round_trip = 60ms}, .pad = restless});
    guest.period = 100ms;
    arena.run(4s);

    tw::ClientStats last = guest->stats();
    std::uint64_t deepest = 0;
    guest.after_update = [&] {
        const tw::ClientStats stats = guest->stats();
        REQUIRE(stats.rollbacks == last.rollbacks + 1);
        REQUIRE(arena.frame() - guest->timeline().confirmed_frame() <= 3);
        deepest = std::max(deepest, stats.resimulated_frames - last.resimulated_frames);
        last = stats;
    };
    arena.run(1s);
    const std::uint64_t early_depth = deepest;
    const tw::Duration early_round_trip = last.link.round_trip;
    arena.run(54s);
    deepest = 0;
    const std::uint64_t late_before = late(arena);
    arena.run(1s);

    CHECK(deepest <= early_depth);
    CHECK(last.link.round_trip <= early_round_trip + 1ms);
    CHECK(late(arena) == late_before);
    guest.check_agrees(3000);
}

TEST_CASE("no input is late from a second after an outage of four") {
    for (const tw::Duration round_trip : {20ms, 100ms, 250ms}) {
        Arena arena({.game = make_game({.game = {.tick_rate = 120}})});
        Guest& guest =
            arena.join({.link = {.round_trip = round_trip, .outages = {{5s, 4s}}}, .pad = restless});
        arena.run(tw::Time(5s) - arena.now());
        const double lead = guest->stats().lead_frames;
        arena.run(5s);
        const std::uint64_t late_before = late(arena);
        const int compared = guest.finals.made;
        arena.run(10s);

        CHECK(late_before > 400);
        CHECK(late(arena) == late_before);
        CHECK(std::abs(guest->stats().lead_frames - lead) < 1.5);
        for (const Event kind : {Event::interrupted, Event::resumed, Event::resynchronised})
            CHECK(guest.count(kind) == 1);
        CHECK(arena.count(tw::ServerEvent::Kind::interrupted) == 1);
        CHECK(arena.count(tw::ServerEvent::Kind::resumed) == 1);
        guest.check_agrees(compared + 590);
    }
}

TEST_CASE("one update does bounded work whatever the hitch") {
    Arena arena({.hosts = {.timeout = 60s}});
    Guest& guest = arena.join({.link = {.round_trip = 50ms}, .pad = restless});
    guest.next_update = arena.now() + 20s;
    arena.run(20s - 10ms);
    const tw::ClientStats before = guest->stats();
    arena.run_until([&] { return guest.count(Event::resynchronised) == 1; }, 20ms);
    CHECK(guest->stats().frames + guest->stats().resimulated_frames - before.frames -
              before.resimulated_frames <=
          15);
    CHECK(guest.frame() > arena.frame());

    arena.next_server_update = arena.now() + 20s;
    const tw::Frame frame = arena.frame();
    arena.run_until([&] { return arena.frame() > frame; }, 21s);
    CHECK(arena.frame() == frame + 15);

    arena.run(3s);
    const std::uint64_t late_before = late(arena);
    CHECK(mean_lead(arena, guest, 2s) < 6);
    CHECK(late(arena) == late_before);
    guest.check_agrees();
}

TEST_CASE("a snap of the clock either way strands no correction and gives no frame two inputs") {
    for (const bool forwards : {true, false}) {
        CAPTURE(forwards);
        Arena arena({.server = {.max_catch_up = 1ms}});
        Guest& guest = arena.join({.client = {.lead = {.snap_beyond = 100ms}, .max_catch_up = 50ms}});
        tw::Presenter presenter;
        const auto x =
            presenter.smooth<Runner>([](const Runner& state) { return static_cast<double>(state.x); });
        tw::Frame last_tick = 0;
        guest.pad = [&](tw::Frame frame, tw::Player) {
            REQUIRE(frame > std::exchange(last_tick, frame));
            return Pad{};
        };
        guest.after_update = [&] {
            presenter.update(*guest.client, arena.now());
            REQUIRE(x.at(runner(0)));
        };
        arena.run(2s);

        arena.server->timeline().edit().set(runner(0), Runner{.x = 10});
        arena.run_until([&] { return x.error(runner(0)) > 0; });
        arena.run(50ms);
        (forwards ? guest.next_update : arena.next_server_update) = arena.now() + (forwards ? 400ms : 200ms);
        arena.run_until([&] { return guest.count(Event::clock_snapped) == 1; });
        const auto snap = std::ranges::find(guest.events, Event::clock_snapped, &tw::ClientEvent::kind);
        CHECK((forwards ? snap->frames >= 20 : snap->frames <= -10));
        CHECK(x.error(runner(0)) < 1);

        arena.server->timeline().edit().set(door, Door{.value = 1});
        arena.run(700ms);
        CHECK(guest.world().get<Door>(door).value == 1);
        CHECK(*x.at(runner(0)) == doctest::Approx(10).epsilon(0.001));
        guest.check_agrees();
    }
}

TEST_CASE("input delay trades itself for depth and changes without a jump") {
    Arena arena;
    Guest& guest = arena.join({.link = {.round_trip = 150ms}, .pad = restless});
    tw::Frame last = guest.frame();
    guest.after_update = [&] { REQUIRE(guest.frame() - std::exchange(last, guest.frame()) <= 1); };
    const auto depth = [&] { return guest.frame() - guest->timeline().confirmed_frame(); };
    arena.run(6s);
    const tw::Frame undelayed = depth();

    guest->set_input_delay(tw::InputDelay::fixed(4));
    arena.run(3s);
    CHECK(guest->stats().input_delay == 4);
    CHECK(std::abs(depth() - (undelayed - 4)) <= 1);

    guest->set_input_delay(tw::InputDelay::automatic(20, 3));
    arena.run(5s);
    CHECK(std::abs(depth() - 3) <= 1);

    guest->set_input_delay({});
    arena.run(5s);
    CHECK(guest->stats().input_delay == 0);
    CHECK(late(arena) == 0);
    CHECK(guest.replays.mismatched == 0);
    CHECK_MISUSE(guest->set_input_delay({.least = 3, .most = 2}), "least <= most");
}

TEST_CASE("a round trip longer than the window holds the picture back and loses no input") {
    Arena arena;
    Guest& guest = arena.join({.link = {.round_trip = 400ms}, .client = {.window = 8}, .pad = restless});
    arena.run(5s);
    CHECK(guest.frame() - guest->timeline().confirmed_frame() <= 8);
    CHECK(late(arena) == 0);
    CHECK(guest->stats().resyncs == 0);
    guest.check_agrees(250);
}

} // namespace clock_test
