#include "session/arena.hpp"

#include <stdexcept>

/// What becomes of a session when one of the game's systems throws.
namespace exceptions_test {

using namespace yard;

namespace {

constexpr std::array modes{tw::Replication::state, tw::Replication::lean};

/// Its last system, which runs when the others have written, throws whenever `fails` says so.
tw::Game failing(const std::function<bool()>& fails) {
    tw::Game game = make_game();
    game.system("fails", [fails](tw::World&, const tw::Step&) {
        if (fails()) throw std::runtime_error("as planned");
    });
    return game;
}

bool throws(const std::function<void()>& work) {
    try {
        work();
        return false;
    } catch (const std::runtime_error&) {
        return true;
    }
}

} // namespace

TEST_CASE("a server or a client whose system throws stands at a whole frame and then goes on") {
    for (const tw::Replication mode : modes) {
        tw::Random luck(1);
        Arena arena({.game = failing([&] { return luck.chance(0.02); }), .server = {.replication = mode}});
        const tw::LinkOptions link{.round_trip = 100ms};
        Guest& unlucky = arena.add({.link = link, .pad = restless});
        Guest& lucky = arena.add({.link = link, .game = make_game(), .pad = restless});
        int thrown = 0;
        while (arena.now() < tw::Time(10s)) {
            if (!throws([&] { arena.step(); })) continue;
            ++thrown;
            const tw::Snapshot whole = arena.server->timeline().snapshot(arena.frame()).value();
            arena.world().each<const Runner>(
                [&](tw::Entity entity, const Runner& now) { CHECK(now.x == whole.find<Runner>(entity)->x); });
        }
        CHECK(thrown > 30);
        for (Guest* guest : {&unlucky, &lucky}) {
            guest->check_agrees(400);
            CHECK(guest->replays.mismatched == 0);
            CHECK((*guest)->stats().repairs == 0);
        }
    }
}

TEST_CASE("a client is synchronised once, whichever of its first frames throws") {
    for (const tw::Replication mode : modes) {
        for (int failing_call = 1; failing_call <= 100; failing_call += 3) {
            CAPTURE(failing_call);
            Arena arena({.server = {.replication = mode}, .compare = false});
            arena.join({.pad = restless}); // Another player, so that there are replays.
            int calls = 0;
            Guest& guest = arena.add({.link = {.round_trip = 100ms},
                                      .game = failing([&] { return ++calls == failing_call; }),
                                      .pad = restless});
            int thrown = 0;
            for (int step = 0; step < 150; ++step) thrown += throws([&] { arena.step(); }) ? 1 : 0;
            CHECK(thrown == 1);
            CHECK(guest->state() == tw::ClientState::playing);
            CHECK(guest.count(tw::ClientEvent::Kind::synchronised) == 1);
        }
    }
}

TEST_CASE("an update that throws shows no message, and the next shows what it received") {
    bool armed = false;
    tw::Random luck(2);
    Arena arena({.game = failing([&] { return armed && luck.chance(0.2); })});
    Guest& guest = arena.join();
    tw::Server& server = *arena.server;
    std::vector<std::string> sent;
    int thrown = 0;
    const auto update = [&](auto& session, std::vector<std::string>& chat) {
        if (throws([&] { session.update(arena.now()); })) {
            ++thrown;
            CHECK(session.messages().empty());
            CHECK(session.events().empty());
        }
        for (const tw::Message& message : session.messages()) chat.push_back(message.as<Chat>()->text);
    };
    for (int step = 0; step < 200; ++step) {
        armed = step < 150;
        if (armed) {
            sent.push_back(std::to_string(step));
            REQUIRE_OK(guest->send(Chat{sent.back()}));
            REQUIRE_OK(server.send(guest.id, Chat{sent.back()}));
        }
        arena.network.advance_to(arena.now() + 17ms);
        update(server, arena.chat);
        update(*guest.client, guest.chat);
    }
    CHECK(thrown > 30);
    CHECK(arena.chat == sent);
    CHECK(guest.chat == sent);
}

} // namespace exceptions_test
