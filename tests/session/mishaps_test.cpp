#include "session/arena.hpp"

namespace mishaps_test {

using namespace yard;

TEST_CASE("a link that fails one way is lost at both ends and not taken for a goodbye") {
    for (const bool upwards : {true, false}) {
        Arena arena({.hosts = {.timeout = 2s}});
        Guest& guest = arena.join();
        const tw::LinkTrace blocked = *tw::LinkTrace::parse("3600000");
        arena.set_link(guest, upwards ? tw::LinkOptions{.trace_up = blocked}
                                      : tw::LinkOptions{.trace_down = blocked});
        arena.run(5s);
        CHECK(guest.events.back().reason == tw::EndReason::connection_lost);
        CHECK(arena.events.back().kind == tw::ServerEvent::Kind::lost);
        CHECK(arena.server->client_of(0) == guest.id);
    }
}

TEST_CASE("the reason for a kick gets through behind a backlog of messages") {
    Arena arena;
    Guest& guest = arena.join({.link = {.round_trip = 80ms, .loss_percent = 10}, .pad = restless});
    for (int i = 0; i < 6; ++i) REQUIRE_OK(arena.server->send(guest.id, Chat{std::string(15'000, 'x')}));
    REQUIRE_OK(arena.server->kick(guest.id, "rude"));
    arena.run(3s);
    CHECK(guest.chat.size() == 6);
    CHECK(guest.events.back().text == "rude");
}

TEST_CASE("the first match's callback can already use the server") {
    Arena arena;
    struct Room {
        tw::Server server;
        Room(const tw::Game& game, tw::Host& host)
            : server(game, host, {.on_match = [this](tw::Timeline&) { server.add_local_player(); }}) {}
    } room(make_game(), arena.host);
    room.server.update(tw::Time(0s));
    room.server.update(tw::Time(100ms));
    CHECK(room.server.timeline().world().alive(runner(0)));
}

TEST_CASE("a frame in which the server's system threw is run again with its join") {
    bool thrown = false;
    tw::Game game = make_game();
    game.system("fails once", [&](tw::World&, const tw::Step& step) {
        if (step.joined(0) && !std::exchange(thrown, true)) throw std::runtime_error("once");
    });
    Arena arena({.game = game});
    arena.server->add_local_player();
    CHECK_THROWS_AS(arena.run(100ms), std::runtime_error);
    arena.run(100ms);
    CHECK(arena.world().alive(runner(0)));
}

TEST_CASE("a session whose timeline is moved from outside says so") {
    Arena arena;
    Guest& guest = arena.join();
    guest->timeline().advance();
    CHECK_MISUSE(guest->update(arena.now()), "call only its update()");

    arena.server->start_match({});
    arena.server->timeline().advance();
    CHECK_MISUSE(arena.server->update(arena.now()), "call only its update()");
    arena.server->start_match({});
    CHECK_NOTHROW(arena.server->update(arena.now()));
}

TEST_CASE("a session whose time goes back says so and can go on") {
    Arena arena;
    Guest& guest = arena.join();
    CHECK_MISUSE(guest->update(tw::Time(16ms)), "an earlier time than before");
    CHECK_MISUSE(arena.server->update(tw::Time(16ms)), "an earlier time than before");

    const tw::Frame before = guest->timeline().frame();
    arena.run(100ms);
    CHECK(guest->timeline().frame() > before);
}

TEST_CASE("a session that is given the wrong end of a host says so") {
    Arena arena;
    CHECK_MISUSE(tw::Client(make_game(), arena.host), "the server end");
    CHECK_MISUSE(tw::Server(make_game(), *arena.dial(1, arena.network.add_endpoint())), "the client end");
}

TEST_CASE("an event prints as one line") {
    Arena arena;
    Guest& guest = arena.join();
    REQUIRE_OK(arena.server->kick(guest.id, "rude"));
    arena.run(1s);
    CHECK(to_string(guest.events.back()) == "ended: rude");
    CHECK(to_string(arena.events.back()) == "client " + std::to_string(guest.id) + " left: rude");
    CHECK(to_string(tw::ClientEvent{.text = "a\nb"}) == "match_started: a?b");
}

} // namespace mishaps_test
