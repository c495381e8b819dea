#include "session/arena.hpp"

#include <timewarp/math/random.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace matches_test {

using namespace yard;

namespace {

constexpr int seeds = 12;

tw::Duration up_to(tw::Random& random, int milliseconds) {
    return 1ms * random.between(0, milliseconds);
}

tw::LinkOptions random_link(tw::Random& random) {
    tw::LinkOptions link{.round_trip = up_to(random, 350)};
    link.jitter = up_to(random, 40);
    link.loss_percent = random.between(0, 25);
    link.duplicate_percent = random.between(0, 20);
    link.corrupt_percent = random.between(0, 2);
    return link;
}

/// One match in which links change, clients come, go and stall, and so does the server. In a lean one the
/// server also edits its world, and the fickle() clients corrupt theirs and drift for a while.
class Turmoil {
public:
    Turmoil(std::uint64_t seed, const Options& clients_game,
            tw::Replication replication = tw::Replication::state)
        : random_(seed), game_(clients_game), lean_(replication == tw::Replication::lean),
          gusty_(lean_ && !tight_budget(seed)), arena(random_options(seed)) {
        add_guest();
        add_guest();
        for (int i = 0; i < 30; ++i) {
            arena.run(up_to(random_, 800));
            disturb(arena.guests[random_.below(arena.guests.size())]);
            if (lean_) stray(arena.guests[random_.below(arena.guests.size())]);
        }
        // Then all is well, and everybody who had a reason to go comes back.
        drifting_until_.clear();
        for (Guest& guest : arena.guests) arena.set_link(guest, {});
        arena.run(4s);
        for (Guest& guest : arena.guests) {
            if (guest->state() == tw::ClientState::ended) arena.reconnect(guest);
        }
        arena.run(3s);
    }

    /// Whether the match gave the guest cause to end so.
    [[nodiscard]] bool caused(const Guest& guest, tw::EndReason reason) const {
        return reason == tw::EndReason::none || causes_.contains({guest.id, reason});
    }

    [[nodiscard]] static bool tight_budget(std::uint64_t seed) { return seed % 3 == 0; }
    [[nodiscard]] static bool fickle(const Guest& guest) { return guest.id % 3 != 1; }

private:
    ArenaOptions random_options(std::uint64_t seed) {
        ArenaOptions options{.game = server_game(),
                             .config = random_config(),
                             .hosts = {.timeout = 30s},
                             .seed = seed,
                             .steps_per_second = 100,
                             .compared = tw::Coverage::all_but({door})};
        options.server.snapshot_rate = random_.between(10, 60);
        if (tight_budget(seed)) options.server.bytes_per_second = 8000;
        if (lean_) {
            options.server.replication = tw::Replication::lean;
            options.compared = {};
            return options;
        }
        options.server.relevant = [this](const tw::World&, tw::Entity entity, tw::ClientId client, auto) {
            return entity != door || (arena.frame() / 40 + client) % 3 != 0;
        };
        return options;
    }

    tw::Game server_game() {
        game_.game = {.tick_rate = random_.chance(0.5) ? 60 : 90, .max_players = 12};
        return make_game({.game = game_.game});
    }

    Config random_config() {
        return {.movers = random_.between(0, 6),
                .rocks = random_.between(0, 40),
                .gusts = gusty_ && random_.chance(0.3)};
    }

    tw::Game game_of(tw::ClientId client) {
        tw::Game game = make_game(game_);
        game.system("drift", [this, client](tw::World& world, const tw::Step&) {
            if (arena.now() < drifting_until_[client]) ++world.modify_resource<Ledger>().decreed;
        });
        return game;
    }

    void add_guest() {
        tw::ClientOptions options{.player_count = random_.between(0, 2)};
        options.input_delay = tw::InputDelay::automatic(random_.between(0, 6), 4);
        Guest& guest = arena.add({random_link(random_), options, game_of(arena.guests.size() + 1), restless});
        guest.period = up_to(random_, 30);
        guest.after_update = [&guest, rollbacks = std::uint64_t{0}]() mutable {
            REQUIRE(guest->stats().rollbacks - std::exchange(rollbacks, guest->stats().rollbacks) <= 1);
        };
    }

    void stray(Guest& guest) {
        const tw::Entity entity = prop(random_.between(0, 20));
        switch (random_.below(5)) {
        case 0: return arena.server->timeline().edit().set(entity, Scroll{noise(random_.below(400), 2)});
        case 1: return arena.server->timeline().edit().despawn(entity);
        case 2:
            return fickle(guest) && guest->has_timeline() ? guest->timeline().edit().despawn(entity) : void();
        case 3: // longer than the server keeps frames
            guest.next_update = arena.now() + 2s + up_to(random_, 1000);
            return;
        default:
            if (fickle(guest)) drifting_until_[guest.id] = arena.now() + up_to(random_, 8000);
        }
    }

    void disturb(Guest& guest) {
        tw::LinkOptions link = random_link(random_);
        switch (random_.below(10)) {
        case 0: return arena.guests.size() < 6 ? add_guest() : void();
        case 1: causes_.insert({guest.id, tw::EndReason::left}); return guest->close();
        case 2:
            // Its last connection may not yet have been silent for long enough to give way.
            causes_.insert({guest.id, tw::EndReason::connection_lost});
            return arena.reconnect(guest, link);
        case 3: guest.next_update = arena.now() + up_to(random_, 2500); return;
        case 4: arena.next_server_update = arena.now() + up_to(random_, 1000); return;
        case 5:
            link.outages = {{arena.now().time_since_epoch(), up_to(random_, 3000)}};
            return arena.set_link(guest, link);
        case 6:
            REQUIRE_OK(
                arena.server->timeline().command(arena.frame() + 1, Decree{noise(random_.below(500), 1)}));
            return;
        case 7:
            if (random_.chance(0.7) || arena.server->kick(guest.id) != tw::Status::ok) return;
            // In an outage, only the end of the connection may get through.
            return causes_.insert(
                {{guest.id, tw::EndReason::kicked}, {guest.id, tw::EndReason::server_closed}});
        case 8:
            return random_.chance(0.3) ? arena.server->start_match({++matches_, tw::encode(random_config())})
                                       : void();
        default: return arena.set_link(guest, link);
        }
    }

    tw::Random random_;
    Options game_;
    bool lean_;
    bool gusty_; ///< Whether the budget can carry edits in every frame.
    std::map<tw::ClientId, tw::Time> drifting_until_;
    std::uint64_t matches_ = 0;
    std::set<std::pair<tw::ClientId, tw::EndReason>> causes_;

public:
    Arena arena;
};

Comparisons total(const Arena& arena, Comparisons Guest::* which) {
    Comparisons sum;
    for (const Guest& guest : arena.guests) {
        sum.made += (guest.*which).made;
        sum.mismatched += (guest.*which).mismatched;
    }
    return sum;
}

void check_everybody_plays_on(Turmoil& match) {
    Arena& arena = match.arena;
    CHECK(arena.server->stats().malformed == 0);
    for (Guest& guest : arena.guests) {
        CAPTURE(guest.id);
        CHECK(guest->stats().link.malformed == 0);
        for (const tw::ClientEvent& event : guest.events) CHECK(match.caused(guest, event.reason));
        REQUIRE(guest->state() == tw::ClientState::playing);
        CHECK(arena.frame() - guest->timeline().confirmed_frame() < guest->timeline().clock().tick_rate);
    }
}

} // namespace

TEST_CASE("whole matches with random links and joins and leaves and stalls end in the server's state") {
    int compared = 0;
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
        CAPTURE(seed);
        Turmoil match(seed, {});
        Arena& arena = match.arena;
        compared += total(arena, &Guest::finals).made;
        CHECK(total(arena, &Guest::finals).mismatched == 0);
        // On a tight budget, a client may have to start from a world that is partly out of date.
        if (!Turmoil::tight_budget(seed)) CHECK(total(arena, &Guest::replays).mismatched == 0);
        check_everybody_plays_on(match);
    }
    CHECK(compared > 200 * seeds);
}

TEST_CASE("whole lean matches with edits and corruption and drift as well end lean in the server's state") {
    using Kind = tw::ClientEvent::Kind;
    std::map<Kind, int> seen;
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
        CAPTURE(seed);
        Turmoil match(seed, {}, tw::Replication::lean);
        Arena& arena = match.arena;
        const auto lean = [](Guest& guest) { return guest->stats().replication == tw::Replication::lean; };
        arena.run_until([&] { return std::ranges::all_of(arena.guests, lean); }, 35s);
        arena.run(1s);
        check_everybody_plays_on(match);

        for (Guest& guest : arena.guests) {
            CAPTURE(guest.id);
            const int finals = guest.finals.made;
            arena.run(500ms);
            guest.check_agrees(finals + 4);
            CHECK(lean(guest));
            for (const tw::ClientEvent& event : guest.events) ++seen[event.kind];
            if (Turmoil::fickle(guest)) continue;
            CHECK(guest.count(Kind::desync) == 0);
            // Between the snapshots of state replication, a client lacks the edits.
            if (!Turmoil::tight_budget(seed) && guest.count(Kind::drifting) == 0)
                CHECK(guest.replays.mismatched == 0);
        }
    }
    for (const Kind kind : {Kind::desync, Kind::drifting, Kind::steadied, Kind::resynchronised})
        CHECK_MESSAGE(seen[kind] >= 4, to_string(kind));
}

TEST_CASE("the same matches catch a client whose replay is wrong and one that ignores the server") {
    const Turmoil wrong_replay(1, {.stride = 2});
    CHECK(total(wrong_replay.arena, &Guest::replays).mismatched > 0);
    CHECK(total(wrong_replay.arena, &Guest::finals).mismatched == 0);

    const Turmoil deaf(1, {.stride = 2, .never_corrects = true});
    CHECK(total(deaf.arena, &Guest::finals).mismatched > 0);

    const Turmoil lean(1, {.stride = 2, .never_corrects = true}, tw::Replication::lean);
    CHECK(lean.arena.guests[0].count(tw::ClientEvent::Kind::desync) > 0);
    CHECK(total(lean.arena, &Guest::finals).mismatched == 0); // It ignores tolerances.
}

TEST_CASE("on a link that reorders heavily a client still compares four fifths of its snapshots") {
    Arena arena({.game = make_game({.game = {.tick_rate = 120}})});
    const tw::LinkOptions link{
        .round_trip = 250ms, .jitter = 40ms, .loss_percent = 20, .duplicate_percent = 10};
    for (int i = 0; i < 2; ++i) arena.add({.link = link, .pad = restless});
    arena.run(3s);
    for (Guest& guest : arena.guests) CHECK(guest->state() == tw::ClientState::playing);
    arena.run(12s);
    for (Guest& guest : arena.guests) {
        CHECK(guest.finals.made >= guest->stats().snapshots * 9 / 10);
        CHECK(guest.replays.mismatched == 0);
        guest.check_agrees(500);
    }
}

TEST_CASE("damaged packets that pass the host never crash either end") {
    for (std::uint64_t seed = 1; seed <= 20; ++seed) {
        tw::Random random(seed);
        const auto damage = [&](tw::ClientId, tw::Bytes& packet) {
            if (random.chance(0.1)) packet[random.below(packet.size())] ^= std::byte{1} << random.below(8);
            if (random.chance(0.05)) packet.resize(1 + random.below(packet.size()));
            return true;
        };
        const tw::Replication replication = seed > 10 ? tw::Replication::lean : tw::Replication::state;
        Arena arena({.config = Config{.movers = 2, .gusts = seed > 15},
                     .server = {.replication = replication},
                     .seed = seed});
        Guest& bystander = arena.join({.pad = restless});
        Guest& victim = arena.join({.link = {.round_trip = 50ms}, .pad = restless});
        if (seed % 2 == 0) victim.host->tap = damage;
        if (seed % 2 == 1)
            arena.host.tap = [&](tw::ClientId to, tw::Bytes& packet) {
                return to != victim.id || damage(to, packet);
            };
        arena.run(4s);

        CHECK(arena.server->stats().malformed + victim->stats().link.malformed > 0);
        CHECK(bystander->stats().late_inputs == 0);
        bystander.check_agrees(200);
    }
}

} // namespace matches_test
