#include "session/lean_arena.hpp"
#include "session/mailbox.hpp"
#include "support/limits.hpp"

#include <timewarp/codec/encode.hpp>

/// The limits that take a whole session to reach. Those of the readers are in sync/limits_test.cpp.
namespace limits_test {

using namespace lean_arena;

namespace {

/// 16 KiB that are hashed in place.
struct Slab {
    std::array<std::uint64_t, 2048> words{};
    template <class A> void serialize(A& a) { a(words); }
};

bool playing(Guest& guest) {
    return guest->state() == tw::ClientState::playing;
}

} // namespace

TEST_CASE("a client may bring as many players as the server allows and that is at most eight") {
    const tw::Game game = make_game({.game = {.max_players = 16}});
    Arena usual({.game = game});
    CHECK(usual.join({.client = {.player_count = 4}})->players().size() == 4);
    Guest& crowd = usual.add({.client = {.player_count = 5}});
    usual.run_until([&] { return crowd.count(Kind::ended) == 1; });
    CHECK(crowd.events.back().reason == tw::EndReason::refused);
    CHECK(crowd.events.back().text == "4 players are the most that one client may bring");

    Arena generous({.game = game, .server = {.max_players_per_client = 8}});
    CHECK(generous.join({.client = {.player_count = 8}})->players().size() == 8);
    CHECK_MISUSE(tw::Server(game, generous.host, {.max_players_per_client = 9}), "from 0 to 8");
}

TEST_CASE("a client follows 100 new matches in a second and leaves a server that starts one more") {
    Arena arena;
    Guest& guest = arena.join();
    const auto start = [&](int matches) {
        arena.run(2s);
        while (matches-- > 0) arena.server->start_match({});
        arena.run(2s);
    };
    start(100);
    start(100);
    CHECK(playing(guest));
    start(101);
    CHECK(guest.events.back().reason == tw::EndReason::limit_broken);
    CHECK(guest.events.back().text == "the server started more than 100 matches in a second");
}

TEST_CASE("join data of 512 bytes and a configuration of 64 KiB arrive and a byte more of either is misuse") {
    tw::Game game;
    game.join_data<Chat>();
    game.config<Chat>("Config");
    std::size_t brought = 0;
    const auto admit = [&](const tw::JoinRequest& request, tw::Admission&) {
        brought = request.join_data.size();
    };
    Arena arena({.game = game, .server = {.match = {.config = chat_of(64 << 10)}, .admit = admit}});
    Guest& guest = arena.join({.client = {.join_data = chat_of(512)}});
    CHECK(brought == 512);
    CHECK(tw::encode(guest.world().resource<Chat>()).bytes().size() == 64 << 10);

    CHECK_MISUSE(tw::Client(game, *guest.host, {.join_data = chat_of(513)}), "at most 512 bytes");
    CHECK_MISUSE(tw::Server(game, arena.host, {.match = {.config = chat_of((64 << 10) + 1)}}),
                 "at most 64 KiB");
}

TEST_CASE("a client may send 4000 datagrams at once and is dropped for one more") {
    for (const int datagrams : {4000, 4001}) {
        Arena arena;
        Guest& guest = arena.join();
        guest.next_update = tw::Time::max();
        arena.run(100ms);
        arena.events.clear();
        for (int i = 0; i < datagrams; ++i) REQUIRE_OK(guest.host->send(tw::the_server, tw::Bytes(1)));
        arena.step();
        REQUIRE(arena.events.size() == (datagrams == 4000 ? 0 : 1));
        if (arena.events.empty()) continue;
        CHECK(arena.events[0].reason == tw::EndReason::limit_broken);
        CHECK(arena.events[0].text == describe(tw::DisconnectReason::flooding));
    }
}

TEST_CASE("a server takes 256 commands for a frame and all of them reach a client") {
    Arena arena;
    Guest& guest = arena.join();
    const auto command = [&] { return arena.server->timeline().command(arena.frame() + 1, Decree{{7}}); };
    for (int i = 0; i < 256; ++i) REQUIRE_OK(command());
    CHECK(command() == tw::Status::full);
    arena.run(1s);
    CHECK(guest.world().resource<Ledger>().decreed == 256);
    CHECK(guest.replays.mismatched == 0);
}

TEST_CASE("a message of the last of 1024 types may have 16000 bytes and a longer one takes no memory") {
    using namespace tw::detail;
    Rules rules = *rules_of(make_game());
    const TypeInfo chat = rules.messages.all()[0].info;
    std::deque<std::string> names;
    while (names.size() < 1023) {
        TypeInfo other = chat;
        other.key = tw::TypeKey::named(names.emplace_back(std::to_string(names.size())));
        rules.messages.add({names.back(), other});
    }
    Mailbox mailbox(rules);
    EventQueue<tw::Message> inbox;
    support::check_limit(
        "message", 16'000,
        [&](BitWriter& out, auto n) {
            out.put_varint(1023);
            put_blob(out, chat_of(n).bytes());
        },
        [&](BitReader& in) { std::ignore = mailbox.read(in, 1, inbox); });
    inbox.publish_after([] {});
    REQUIRE(inbox.published().size() == 1);
    CHECK(inbox.published()[0].as<Chat>().has_value());
}

TEST_CASE("a snapshot that needs more than 64 parts leaves the rest for the next") {
    for (const int movers : {2000, 4000}) {
        ArenaOptions options{.game = make_game({.game = {.tick_rate = 4}}),
                             .config = Config{.movers = movers}};
        options.server.bytes_per_second = 4 << 20;
        Arena arena(options);
        Guest& guest = arena.join();
        arena.run(4s);
        int parts = 0;
        arena.host.tap = [&](tw::ClientId, tw::Bytes&) { return ++parts, true; };
        const std::uint64_t partial = arena.server->stats(guest.id)->partial_snapshots;
        arena.run(250ms);
        CHECK(parts > 40);
        CHECK(parts <= 64);
        CHECK((parts == 64) == (movers == 4000));
        CHECK(arena.server->stats(guest.id)->partial_snapshots - partial == (movers == 4000 ? 1 : 0));
        CHECK(guest->stats().link.malformed == 0);
    }
}

TEST_CASE(
    "a repair just under 16 MiB reaches a lean client and one just over moves it to state replication") {
    for (const bool over : {false, true}) {
        tw::Game game({.tick_rate = 2}); // Few frames, since each one copies all of that.
        game.component<Slab>("Slab");
        ArenaOptions options{.game = game, .server = {.replication = lean}};
        options.compare = false;
        options.server.bulk_bytes_per_second = 64 << 20;
        Arena arena(options);
        const int slabs = over ? 1023 : 1022; // Each counts for 22 bytes more.
        for (int i = 0; i < slabs; ++i) arena.server->timeline().edit().spawn_as(prop(i), Slab{{7}});
        arena.run(1s);

        Guest& guest = arena.add();
        const auto moved = [&] {
            const auto stats = arena.server->stats(guest.id);
            return stats && stats->replication != lean;
        };
        arena.run_until([&] { return playing(guest) || moved(); });
        CHECK(moved() == over);
        if (over) {
            CHECK(bytes_down(arena, guest) < 10'000);
        } else {
            CHECK(guest.world().get<Slab>(prop(slabs - 1)).words[0] == 7);
        }
    }
}

} // namespace limits_test
