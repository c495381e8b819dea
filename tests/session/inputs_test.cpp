#include "session/arena.hpp"
#include "sync/input_sender.hpp"
#include "sync/link.hpp"

#include <timewarp/game/predictors.hpp>
#include <timewarp/present/presenter.hpp>

#include <algorithm>

namespace inputs_test {

using namespace yard;

namespace {

/// What the server's systems were given for a frame that it has lately run.
tw::PlayerInput given(const Arena& arena, tw::Frame frame, tw::Player player = 0) {
    return arena.server->timeline().inputs(frame)->players[player];
}

Pad pad_of(const tw::PlayerInput& input) {
    return tw::decode<Pad>(input.value.bytes()).value();
}

std::size_t bullets(const tw::World& world) {
    return world.column<Bullet>().size();
}

/// Puts inputs of the test's own making in place of those in the guest's next packet.
void forge_next_packet(Guest& guest, tw::Frame frame, std::size_t columns) {
    guest.host->tap = [&guest, frame, columns, done = false](tw::ClientId, tw::Bytes& packet) mutable {
        if (std::exchange(done, true)) return true;
        tw::detail::InputSender forged(*tw::detail::rules_of(guest->timeline()), columns);
        for (tw::PlayerInput& input : forged.add(frame)) input.value = tw::encode(Pad{.jump = true});

        const std::uint64_t sequence = tw::detail::BitReader(packet).get(16) >> 1;
        packet.clear();
        tw::detail::BitWriter out(packet);
        out.put_bool(false);
        out.put(sequence, 15);
        out.put(63, 6); // acknowledges nothing
        out.put_bool(true);
        out.put_varint(0);
        forged.write(out, SIZE_MAX);
        out.put_bool(false);
        out.finish();
        return true;
    };
}

} // namespace

TEST_CASE("the packet after two that were lost supplies their inputs in time") {
    Arena arena;
    Guest& guest = arena.join({.link = {.round_trip = 50ms}, .client = {.lead = {.margin = 50ms}}});
    arena.run(5s);
    const tw::Frame release = guest.frame() + 40;
    tw::Frame ticked = 0;
    int lost = 0;
    guest.pad = [&](tw::Frame frame, tw::Player) {
        return Pad{.x = (ticked = frame) < release ? std::int8_t{1} : std::int8_t{0}};
    };
    guest.host->tap = [&](tw::ClientId, tw::Bytes&) {
        const bool lose = ticked == release || ticked == release + 1;
        lost += lose ? 1 : 0;
        return !lose;
    };
    const tw::TimelineStats before = guest->timeline().stats();
    arena.run(2s);

    CHECK(lost == 2);
    CHECK(arena.world().get<Runner>(runner(0)).x == 39);
    CHECK(guest->timeline().stats().corrections == before.corrections);
    CHECK(guest->timeline().stats().rollbacks == before.rollbacks);
}

TEST_CASE("a tap is one jump whether its drawn frame runs three ticks or none") {
    Arena arena({.steps_per_second = 240});
    Guest& guest = arena.join({.link = {.round_trip = 40ms}, .client = {.lead = {.margin = 60ms}}});
    arena.run(3s);
    const auto draw = [&](const Pad& pad, tw::Duration after) {
        const tw::Frame before = guest.frame();
        REQUIRE_OK(guest->set_input(0, pad));
        guest.next_update = arena.now() + after;
        arena.run(after);
        return guest.frame() - before;
    };
    const auto check_jumps = [&](int jumps) {
        arena.run(500ms);
        CHECK(guest.world().get<Runner>(runner(0)).jumps == jumps);
        CHECK(arena.world().get<Runner>(runner(0)).jumps == jumps);
    };

    REQUIRE(draw({.jump = true}, 49ms) == 3);
    check_jumps(1);

    while (draw({}, 1ms) == 0) continue;
    REQUIRE(draw({.jump = true}, 1ms) == 0);
    draw({}, 1ms);
    check_jumps(2);
}

TEST_CASE("the server's systems tell a neutral input from a missing one and fill that by the game's policy") {
    Arena arena(
        {.game = make_game({.predict = tw::fade_to_neutral({.hold_frames = 1, .fade_frames = 4}, &Pad::x)})});
    Guest& guest = arena.join({.link = {.round_trip = 50ms}});
    const tw::Frame neutral = guest.frame() + 10;
    tw::Frame ticked = 0;
    guest.pad = [&](tw::Frame frame, tw::Player) {
        return (ticked = frame) <= neutral ? Pad{} : Pad{.x = 100, .jump = true};
    };
    guest.host->tap = [&](tw::ClientId, tw::Bytes&) { return ticked <= neutral + 1; };
    arena.run_until([&] { return arena.frame() == neutral + 8; });

    CHECK(!given(arena, neutral).guessed);
    CHECK(!given(arena, neutral + 1).guessed);
    CHECK(given(arena, neutral + 2).guessed);
    CHECK(pad_of(given(arena, neutral + 2)).x == 100);
    CHECK(pad_of(given(arena, neutral + 4)).x == 50);
    CHECK(pad_of(given(arena, neutral + 8)).x == 0);
    CHECK(arena.world().get<Runner>(runner(0)).jumps == 1);
    CHECK(arena.server->stats(guest.id)->inputs.late == 7);
}

TEST_CASE("a player whose inputs all come late still moves and one who falls silent stops") {
    Arena arena;
    Guest& guest = arena.join({.client = {.lead = {.max_steering = 0.001, .snap_beyond = 5s}}});
    arena.set_link(guest, {.round_trip = 400ms});
    arena.run(1s);
    REQUIRE_OK(guest->set_input(0, Pad{.x = 1}));
    arena.run(1s);
    CHECK(given(arena, arena.frame()).guessed);
    CHECK(pad_of(given(arena, arena.frame())).x == 1);

    arena.set_link(guest, {.loss_percent = 100});
    arena.run(1s);
    CHECK(pad_of(given(arena, arena.frame())).x == 0);
}

TEST_CASE("inputs for another's player or for the far future are not applied and end the connection") {
    struct Forgery {
        tw::Frame ahead;
        std::size_t columns;
        bool lawful;
    };
    for (const auto [ahead, columns, lawful] : {Forgery{5, 2, false}, {10'000, 1, false}, {5, 1, true}}) {
        Arena arena;
        Guest& first = arena.join({.client = {.lead = {.margin = 50ms}}});
        arena.join();
        CHECK(first->set_input(1, Pad{.jump = true}) == tw::Status::no_such_player);
        arena.run(1s);

        forge_next_packet(first, first.frame() + ahead, columns);
        arena.run(1s);
        CHECK(arena.world().get<Runner>(runner(1)).jumps == 0);
        if (lawful) {
            CHECK(arena.world().get<Runner>(runner(0)).jumps == 1);
        } else {
            CHECK(first.events.back().reason == tw::EndReason::limit_broken);
            CHECK(first.events.back().text.starts_with("the client sent inputs that break a limit"));
        }
    }
}

TEST_CASE("the game can change or reject an input and everybody learns what was used") {
    Arena arena;
    arena.server->validate_inputs<Pad>([](tw::Player, Pad& pad) {
        pad.x = std::clamp<std::int8_t>(pad.x, -1, 1);
        return !pad.jump;
    });
    Guest& cheat = arena.join({.link = {.round_trip = 60ms}, .pad = restless});
    Guest& other = arena.join({.link = {.round_trip = 60ms}});
    arena.run(5s);

    CHECK(std::abs(arena.world().get<Runner>(runner(0)).x) <= arena.frame());
    CHECK(arena.world().get<Runner>(runner(0)).jumps == 0);
    CHECK(arena.server->stats().inputs.rejected > 5);
    for (const Guest* guest : {&cheat, &other}) {
        const tw::Frame frame = guest->client->timeline().confirmed_frame();
        for (tw::Frame at = frame - 40; at <= frame; ++at) {
            REQUIRE(*guest->client->timeline().inputs(at) == *arena.server->timeline().inputs(at));
        }
    }
}

TEST_CASE("an input is relayed before the server has run its frame unless inputs are not shared") {
    for (const bool shared : {true, false}) {
        Arena arena({.server = {.share_inputs = shared}});
        Guest& early = arena.join({.client = {.lead = {.margin = 200ms}}});
        Guest& other = arena.join();
        arena.run(4s);
        const tw::Frame frame = early.frame() + 1;
        REQUIRE_OK(early->set_input(0, Pad{.jump = true}));
        const std::uint64_t rollbacks = other->stats().rollbacks;
        arena.run_until([&] { return other.frame() == frame; });
        CHECK(arena.frame() < frame);
        CHECK(other.world().get<Runner>(runner(0)).jumps == (shared ? 1 : 0));

        arena.run(300ms);
        CHECK(other.world().get<Runner>(runner(0)).jumps == 1);
        CHECK(pad_of(other->timeline().inputs(frame)->players[0]).jump == shared);
        CHECK(other->stats().rollbacks - rollbacks == (shared ? 0 : 1));
        other.check_agrees();
    }
}

TEST_CASE("another's bullet is never doubled whether it or its input comes first") {
    // Unshared, the input never comes; shared by a client that runs far ahead, it comes well before the
    // bullet.
    for (const tw::Duration margin : {0ms, 100ms}) {
        for (const bool shared : {true, false}) {
            Arena arena({.server = {.snapshot_rate = 30, .share_inputs = shared}});
            const auto fires = [](tw::Frame frame, tw::Player) {
                return Pad{.fire = frame % 60 == 40 ? std::uint8_t{30} : std::uint8_t{0}};
            };
            arena.join({.link = {.round_trip = 60ms}, .client = {.lead = {.margin = margin}}, .pad = fires});
            Guest& other = arena.join({.link = {.round_trip = 60ms, .jitter = 25ms, .loss_percent = 10}});
            int seen = 0;
            other.after_update = [&] {
                // Predicting a remote press as held is the game's choice; here each press lasts one frame.
                const tw::Frame frame = other->timeline().confirmed_frame();
                const auto confirmed = other->timeline().snapshot(frame);
                const auto is_bullet = [&](tw::Entity entity) {
                    return confirmed->find<Bullet>(entity) != nullptr;
                };
                REQUIRE(std::ranges::count_if(confirmed->entities(), is_bullet) <= 1);
                REQUIRE(bullets(other.world()) <= 1);
                seen += static_cast<int>(bullets(other.world()));
            };
            arena.run(5s);
            CHECK(seen > 100);
        }
    }
}

TEST_CASE("bullets that die before they are confirmed cause no rollback and never come back") {
    Arena arena({.server = {.snapshot_rate = 20}});
    Guest& guest = arena.join({.link = {.round_trip = 133ms}});
    const tw::Frame start = (guest.frame() / 30 + 1) * 30;
    const auto life_at = [&](tw::Frame frame) {
        return std::array<std::uint8_t, 3>{1, 4, 20}[frame / 30 % 3];
    };
    guest.pad = [&](tw::Frame frame, tw::Player) {
        return frame % 30 == 0 ? Pad{.fire = life_at(frame)} : Pad{};
    };
    guest.after_update = [&] {
        const bool alive = guest.frame() >= start && guest.frame() % 30 < life_at(guest.frame());
        REQUIRE(bullets(guest.world()) == (alive ? 1 : 0));
    };
    const std::uint64_t rollbacks = guest->stats().rollbacks;
    arena.run(6s);
    CHECK(guest->stats().rollbacks == rollbacks);
    CHECK(guest->stats().link.malformed == 0);
    guest.check_agrees(100);
}

TEST_CASE("two players on one connection and a bot and a person at the server all play") {
    Arena* current = nullptr;
    Arena arena(
        {.server = {.on_tick = [&](tw::Frame frame) { current->server->set_input(3, restless(frame, 3)); }}});
    current = &arena;
    CHECK(arena.server->add_local_player(tw::encode(Team{5})) == 0);
    CHECK(arena.server->add_local_player({}, 3) == 3);
    CHECK(!arena.server->add_local_player({}, 3));
    Guest& pair =
        arena.join({.link = {.round_trip = 80ms, .loss_percent = 5}, .client = {.player_count = 2}});
    REQUIRE(std::ranges::equal(pair->players(), std::array{1, 2}));
    CHECK(!arena.server->add_local_player());
    CHECK(arena.server->set_input(1, Pad{}) == tw::Status::no_such_player);

    REQUIRE_OK(arena.server->set_input(0, Pad{.jump = true}));
    REQUIRE_OK(pair->set_input(1, Pad{.x = 1}));
    REQUIRE_OK(pair->set_input(2, Pad{.x = -1}));
    arena.run(3s);
    CHECK(pair.world().get<Runner>(runner(0)).jumps == 1);
    CHECK(pair.world().get<Runner>(runner(0)).team == 5);
    CHECK(arena.world().get<Runner>(runner(1)).x == -arena.world().get<Runner>(runner(2)).x);
    CHECK(arena.world().get<Runner>(runner(1)).x > 150);
    CHECK(arena.world().get<Runner>(runner(3)).jumps > 0);

    REQUIRE_OK(arena.server->remove_local_player(3));
    CHECK(arena.server->remove_local_player(1) == tw::Status::no_such_player);
    arena.run(1s);
    CHECK(!pair.world().alive(runner(3)));
    CHECK(pair.replays.mismatched == 0);
    pair.check_agrees();
}

TEST_CASE("an input carries the time that its player saw up to the game's limit") {
    Arena arena({.game = make_game({.game = {.max_view_lag = 12}})});
    Guest& guest = arena.join({.link = {.round_trip = 60ms}});
    Guest& other = arena.join();
    for (const double behind : {5.25, 40.0}) {
        guest.pad = [&](tw::Frame frame, tw::Player) {
            guest->set_view_time(static_cast<double>(frame) - behind);
            return Pad{};
        };
        arena.run(500ms);
        const int lag = static_cast<int>(std::min(behind, 12.0) * tw::view_lag_per_frame);
        CHECK(given(arena, arena.frame()).view_lag == lag);
        CHECK(other->timeline().inputs(other->timeline().confirmed_frame())->players[0].view_lag == lag);
    }
}

TEST_CASE("commands of any size and the effects that only the server emits reach a client in their frame") {
    Arena arena;
    Guest& guest = arena.join({.link = {.round_trip = 80ms, .jitter = 20ms, .loss_percent = 15}});
    tw::Presenter presenter;
    std::vector<tw::Frame> heard;
    guest.after_update = [&] {
        presenter.update(*guest.client, arena.now());
        presenter.each_effect<Horn>([&](const tw::Effect<Horn>& horn) {
            if (horn.phase == tw::EffectPhase::started) heard.push_back(horn.frame);
        });
    };
    std::vector<tw::Frame> sounded;
    for (const std::size_t words : {0, 3, 2000, 1}) {
        REQUIRE_OK(arena.server->timeline().command(sounded.emplace_back(arena.frame() + 1),
                                                    Decree{noise(words, 1)}));
        arena.run(1500ms);
        CHECK(guest.world().resource<Ledger>().commanded == sounded.back());
    }
    CHECK(heard == sounded);
    CHECK(guest.replays.made > 300);
    CHECK(guest.replays.mismatched == 0);
}

} // namespace inputs_test
