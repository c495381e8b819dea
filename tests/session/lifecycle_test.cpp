#include "session/arena.hpp"

#include <algorithm>

namespace lifecycle_test {

using namespace yard;
using tw::EndReason;
using Event = tw::ServerEvent::Kind;

namespace {

/// Runs until the guest's connection has ended, and gives the event that said why.
tw::ClientEvent ending(Arena& arena, Guest& guest) {
    arena.run_until(
        [&] { return !guest.events.empty() && guest.events.back().kind == tw::ClientEvent::Kind::ended; });
    CHECK(guest->state() == tw::ClientState::ended);
    return guest.events.back();
}

bool says(const tw::ClientEvent& event, std::string_view words) {
    INFO(event.text);
    return event.text.find(words) != std::string::npos;
}

tw::Game doors_and_teams(bool reversed) {
    tw::Game game;
    for (const bool doors : {!reversed, reversed})
        doors ? game.component<Door>("Door") : game.component<Team>("Team");
    game.setup([](tw::World& world) { world.spawn_as(door, Door{}, Team{}); });
    return game;
}

const tw::LinkOptions lossy{.round_trip = 80ms, .jitter = 20ms, .loss_percent = 20, .duplicate_percent = 10};

} // namespace

TEST_CASE("types registered in another order are read as themselves and another type is refused by name") {
    Arena arena({.game = doors_and_teams(false)});
    arena.server->timeline().edit().set(door, Team{3});
    arena.server->timeline().edit().set(door, Door{.value = 9});
    Guest& reversed = arena.join({.game = doors_and_teams(true)});
    CHECK(reversed.world().get<Team>(door).number == 3);
    CHECK(reversed.world().get<Door>(door).value == 9);

    tw::Game larger = doors_and_teams(false);
    larger.component<Bullet>("Ammo");
    const tw::ClientEvent end = ending(arena, arena.add({.link = lossy, .game = larger}));
    CHECK(end.reason == EndReason::game_differs);
    CHECK(end.text ==
          "the game differs from that of the server: component \"Ammo\" is unknown to the server");

    tw::Game other({.tick_rate = 30});
    other.component<Bullet>("Door");
    const tw::ClientEvent second = ending(arena, arena.add({.game = other}));
    CHECK(says(second, "component \"Door\" is "));
    CHECK(says(second, "component \"Team\" is missing here"));
    CHECK(says(second, "the tick rate is 30 here but 60 at the server"));
    CHECK(arena.count(Event::refused) == 2);
    arena.run_until([&] { return arena.host.stats().connections == 1; });
}

TEST_CASE("other content or another protocol version is refused and says so") {
    Arena arena({.server = {.content_hash = 11}});
    const tw::ClientEvent content = ending(arena, arena.add({.client = {.content_hash = 12}}));
    CHECK(content.reason == EndReason::content_differs);
    CHECK(says(content, "11 at the server and 12 at the client"));

    // Each end's version is changed on its way, so each takes the other for a later build.
    Guest& guest = arena.add({.client = {.content_hash = 11}});
    arena.host.tap = guest.host->tap = [](tw::ClientId, tw::Bytes& packet) {
        packet[0] ^= std::byte{0b110};
        return true;
    };
    const tw::ClientEvent version = ending(arena, guest);
    CHECK(version.reason == EndReason::protocol_differs);
    CHECK(version.text == "the server speaks version 2 of the protocol, and this build version 1");
    CHECK(arena.events.back().reason == EndReason::protocol_differs);
}

TEST_CASE("a client can take its tick rate and number of players from the server") {
    Arena arena(
        {.game = make_game({.game = {.tick_rate = 30, .max_players = 7}}), .config = Config{.rocks = 3}});
    const auto adapt = [](const tw::GameOptions& terms) { return make_game({.game = terms}); };
    Guest& guest =
        arena.join({.link = lossy, .client = {.game_for = adapt}, .game = make_game(), .pad = restless});
    arena.run(2s);
    CHECK(guest->timeline().clock().tick_rate == 30);
    CHECK(guest.world().resource<Config>().rocks == 3);
    guest.check_agrees();

    const auto decline = [](const tw::GameOptions&) { return make_game(); };
    CHECK(ending(arena, arena.add({.client = {.game_for = decline}, .game = make_game()})).reason ==
          EndReason::game_differs);
}

TEST_CASE("the game refuses a join or picks its seat and data") {
    const auto admit = [](const tw::JoinRequest& request, tw::Admission& admission) {
        const int team = tw::decode<Team>(request.join_data).value_or(Team{}).number;
        admission.accept = team != 13;
        admission.reason = "unlucky\nnumber";
        admission.watch = team == 0;
        admission.players = {request.free_seats.back()};
        admission.join_data = tw::encode(Team{team * 2});
    };
    Arena arena({.server = {.admit = admit}});
    Guest& guest = arena.join({.client = {.join_data = tw::encode(Team{4})}});
    CHECK(guest->players()[0] == 3);
    CHECK(guest.world().get<Runner>(runner(3)).team == 8);
    CHECK(arena.server->client_of(3) == guest.id);
    CHECK(!arena.server->client_of(0));
    CHECK(arena.join()->players().empty());

    const tw::ClientEvent end =
        ending(arena, arena.add({.link = lossy, .client = {.join_data = tw::encode(Team{13})}}));
    CHECK(end.reason == EndReason::refused);
    CHECK(end.text == "unlucky number");
    CHECK(arena.server->clients() == std::vector<tw::ClientId>{1, 2});
}

TEST_CASE("a full server refuses players and still takes a watcher who need never roll back") {
    Arena arena({.server = {.max_players_per_client = 3}});
    CHECK(ending(arena, arena.add({.client = {.player_count = 4}})).reason == EndReason::refused);
    CHECK(ending(arena, arena.add({.client = {.join_data = tw::encode(Rock{})}})).reason ==
          EndReason::refused);
    arena.join({.client = {.player_count = 3}, .pad = restless});
    CHECK(ending(arena, arena.add({.client = {.player_count = 2}})).reason == EndReason::full);

    Guest& watcher = arena.join({.link = {.round_trip = 100ms},
                                 .client = {.player_count = 0, .input_delay = tw::InputDelay::fixed(20)}});
    CHECK(watcher->set_input(3, Pad{}) == tw::Status::no_such_player);
    arena.run(3s);
    CHECK(watcher->stats().rollbacks == 0);
    CHECK(watcher.world().column<Runner>().size() == 3);
    CHECK(arena.server->stats(watcher.id)->synchronised);
    watcher.check_agrees(150);
}

TEST_CASE("joins and leaves reach the systems in the same frame everywhere") {
    Arena arena({.server = {.snapshot_rate = 5}});
    Guest& witness = arena.join({.link = lossy, .pad = restless});
    Guest& visitor = arena.join({.link = lossy, .pad = restless});
    arena.run(1s);
    visitor->close();
    CHECK(ending(arena, visitor).reason == EndReason::left);
    arena.run(2s);

    CHECK(arena.events.back().kind == Event::left);
    CHECK(arena.events.back().reason == EndReason::left);
    CHECK(arena.world().resource<Ledger>().left > 0);
    CHECK(witness.world().resource<Ledger>().left == arena.world().resource<Ledger>().left);
    CHECK(witness.replays.made > 5 * witness.finals.made);
    CHECK(witness.replays.mismatched == 0);
}

TEST_CASE("a client that reconnects has its seat and only what survived") {
    Arena arena({.config = Config{.rocks = 5}, .hosts = {.timeout = 2s}});
    arena.server->add_local_player();
    Guest& guest = arena.join({.link = {.round_trip = 60ms}});
    REQUIRE_OK(arena.server->remove_local_player(0));
    arena.run_until([&] { return arena.frame() == 300; });
    arena.set_link(guest, {.loss_percent = 100});
    arena.server->timeline().edit().despawn(prop(1));
    arena.server->timeline().edit().despawn(prop(3));
    CHECK(ending(arena, guest).reason == EndReason::connection_lost);
    arena.run_until([&] { return arena.frame() == 600; });
    CHECK(arena.count(Event::lost) == 1);
    CHECK(arena.server->client_of(1) == guest.id);

    arena.reconnect(guest, {.round_trip = 60ms});
    REQUIRE_OK(guest->set_input(1, Pad{.x = 1}));
    arena.run(2s);
    CHECK(arena.count(Event::rejoined) == 1);
    CHECK(arena.count(Event::left) == 0);
    CHECK(std::ranges::equal(guest.world().entities<Rock>(), std::array{prop(0), prop(2), prop(4)}));
    CHECK(arena.world().get<Runner>(runner(1)).x > 60);
    CHECK(guest.count(tw::ClientEvent::Kind::match_started) == 2);
    guest.check_agrees();
}

TEST_CASE("a held seat is freed when its time is up or its client is kicked") {
    Arena arena({.server = {.hold_seats_for = 3s}, .hosts = {.timeout = 1s}});
    for (int i = 0; i < 2; ++i) arena.join();
    for (Guest& guest : arena.guests) guest.client.reset();
    arena.run_until([&] { return arena.count(Event::lost) == 2; });
    REQUIRE_OK(arena.server->kick(2));
    arena.run(2900ms);
    CHECK(arena.world().alive(runner(0)));
    CHECK(!arena.world().alive(runner(1)));
    arena.run(200ms);
    CHECK(!arena.world().alive(runner(0)));
    CHECK(arena.server->kick(1) == tw::Status::not_connected);
}

TEST_CASE("a kicked client hears why and closing the server tells the rest") {
    Arena arena;
    Guest& kicked = arena.join({.link = lossy});
    Guest& other = arena.join();
    REQUIRE_OK(arena.server->send(kicked.id, Chat{"last warning"}));
    REQUIRE_OK(arena.server->kick(kicked.id, "rude"));
    CHECK(arena.server->send(kicked.id, Chat{}) == tw::Status::not_connected);
    const tw::ClientEvent end = ending(arena, kicked);
    CHECK(end.reason == EndReason::kicked);
    CHECK(end.text == "rude");
    CHECK(kicked.chat == std::vector<std::string>{"last warning"});
    CHECK(!arena.world().alive(runner(0)));

    arena.server->close();
    arena.next_server_update = tw::Time::max();
    CHECK(ending(arena, other).reason == EndReason::server_closed);
    CHECK(other->has_timeline());
}

TEST_CASE("a rematch gives everybody a new timeline without a new connection") {
    Arena arena({.config = Config{.rocks = 2}});
    Guest& guest = arena.join({.link = lossy, .client = {.join_data = tw::encode(Team{6})}, .pad = restless});
    arena.run(2s);
    arena.server->start_match({.seed = 5, .config = tw::encode(Config{.rocks = 90})});
    arena.run(20ms);
    arena.server->start_match({.seed = 6, .config = tw::encode(Config{.movers = 3})});
    arena.run_until(
        [&] { return guest->timeline().options().seed == 6 && guest->state() == tw::ClientState::playing; });
    const int compared = guest.finals.made;
    arena.run(2s);

    CHECK(guest.world().column<Rock>().empty());
    CHECK(guest.world().column<Mover>().size() == 3);
    CHECK(guest.world().get<Runner>(runner(0)).team == 6);
    CHECK(guest.world().resource<Ledger>().joined == 1);
    CHECK(arena.count(Event::joined) == 1);
    CHECK(guest->stats().link.malformed + arena.server->stats().malformed == 0);
    guest.check_agrees(compared + 60);
}

TEST_CASE("messages arrive once and in order both ways and their limits are refused") {
    Arena arena;
    Guest& guest = arena.add({.link = lossy, .pad = restless});
    CHECK(guest->send(Chat{"too soon"}) == tw::Status::not_connected);
    arena.run_until([&] { return guest->state() == tw::ClientState::playing; });

    std::vector<std::string> lines;
    for (int i = 0; i < 40; ++i) {
        const Chat chat{lines.emplace_back(i == 20 ? 15'990 : i * 7, static_cast<char>('a' + i % 26))};
        REQUIRE_OK(guest->send(chat));
        REQUIRE_OK(arena.server->broadcast(chat));
        arena.step();
    }
    arena.run(4s);
    CHECK(arena.chat == lines);
    CHECK(guest.chat == lines);

    CHECK(guest->send(Chat{std::string(16'000, 'x')}) == tw::Status::too_large);
    for (int i = 0; i < 16; ++i) REQUIRE_OK(guest->send(Chat{std::string(15'990, 'x')}));
    CHECK(guest->send(Chat{std::string(15'990, 'x')}) == tw::Status::full);
    CHECK_MISUSE(guest->send(Team{}), "message");
    guest.check_agrees();
}

TEST_CASE("a connection that never says hello is ended") {
    Arena arena;
    Guest& mute = arena.add();
    mute.host->tap = [](tw::ClientId, tw::Bytes& packet) { return (packet = {std::byte{0}}, true); };
    CHECK(ending(arena, mute).reason == EndReason::server_closed);
    CHECK(arena.server->stats().malformed > 100);
    CHECK(arena.events.empty());
}

TEST_CASE("options and calls that make no sense name their cure") {
    Arena arena;
    const tw::Game game = make_game();
    CHECK_MISUSE(tw::Server(game, arena.host, {.snapshot_rate = 0}), "snapshot_rate");
    CHECK_MISUSE(tw::Server(game, arena.host, {.bytes_per_second = 10}), "bytes_per_second");
    CHECK_MISUSE(tw::Server(game, arena.host, {.match = {.config = tw::encode(Rock{})}}),
                 "MatchOptions::config");
    const auto dialled = arena.dial(9, arena.network.add_endpoint());
    CHECK_MISUSE(tw::Client(game, *dialled, {.player_count = 9}), "player_count");
    CHECK_MISUSE(tw::Client(game, *dialled).timeline(), "has_timeline");
    CHECK_MISUSE(arena.server->set_input(0, Team{}), "input type");

    Guest& guest = arena.join();
    guest.pad = [&](tw::Frame, tw::Player) { return (guest->close(), Pad{}); };
    CHECK_MISUSE(arena.run(1s), "callbacks");
}

} // namespace lifecycle_test
