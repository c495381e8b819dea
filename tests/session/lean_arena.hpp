#pragma once

#include "session/arena.hpp"

#include <algorithm>

/// What the tests of lean replication share.
namespace lean_arena {

using namespace yard;

using Kind = tw::ClientEvent::Kind;
inline constexpr tw::Replication lean = tw::Replication::lean;

inline tw::LinkOptions lossy() {
    return {.round_trip = 100ms, .jitter = 10ms, .loss_percent = 5};
}

inline ArenaOptions lean_match(const Config& config = {}, const tw::Game& game = make_game()) {
    return {.game = game, .config = config, .server = {.replication = lean}};
}

inline std::uint64_t bytes_down(const Arena& arena, const Guest& guest) {
    return arena.network.traffic(guest.socket->local_address()).down.bytes;
}

inline std::uint64_t bytes_down_in(Arena& arena, const Guest& guest, tw::Duration time) {
    const std::uint64_t before = bytes_down(arena, guest);
    arena.run(time);
    return bytes_down(arena, guest) - before;
}

inline const tw::Desync& only_desync(const Guest& guest) {
    REQUIRE(guest.count(Kind::desync) == 1);
    return std::ranges::find(guest.events, Kind::desync, &tw::ClientEvent::kind)->desync.value();
}

/// It is lean, and every frame that it confirmed was right without a repair.
inline void check_exact(Guest& guest) {
    guest.check_agrees(50);
    CHECK(guest.replays.mismatched == 0);
    CHECK(guest->stats().repairs == 0);
    CHECK(guest->stats().replication == lean);
    CHECK(guest->stats().link.malformed == 0);
}

/// The game on a machine on which runners slide while `sliding` is set.
inline tw::Game slippery(const bool& sliding) {
    tw::Game game = make_game();
    game.system("slide", [&sliding](tw::World& world, const tw::Step&) {
        if (sliding) world.each<Runner>([](Runner& state) { ++state.x; });
    });
    return game;
}

} // namespace lean_arena
