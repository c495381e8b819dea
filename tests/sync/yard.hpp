#pragma once

#include <timewarp/game/game.hpp>
#include <timewarp/rollback/timeline.hpp>

#include <array>
#include <string>
#include <vector>

/// A small game of whole numbers, in which every rule can be checked by counting.
namespace yard {

namespace tw = timewarp;

struct Pad {
    std::int8_t x = 0;
    bool jump = false;     ///< Pressed just now: each frame that sees it jumps.
    std::uint8_t fire = 0; ///< Likewise: each frame that sees it fires a bullet that lives this many frames.
    bool knock = false;    ///< Opens the door, which only the authority knows to be locked.

    template <class A> void serialize(A& a) { a(x, jump, fire, knock); }
};

struct Config {
    int movers = 0; ///< Entities of 24 bytes, all of which change unforeseeably for a delta in each frame.
    int rocks = 0;  ///< Entities of 48 bytes that never change.
    bool gusts = false; ///< The authority alone blows every runner along.

    template <class A> void serialize(A& a) { a(movers, rocks, gusts); }
};

struct Team {
    int number = 0;
    template <class A> void serialize(A& a) { a(number); }
};

struct Runner {
    int x = 0;
    int jumps = 0;
    int team = 0;

    template <class A> void serialize(A& a) { a(x, jumps, team); }
};

struct Bullet {
    tw::Frame ends = 0;
    template <class A> void serialize(A& a) { a(ends); }
};

struct Mover {
    std::array<std::uint32_t, 6> words{};
    template <class A> void serialize(A& a) { a(words); }
};

struct Rock {
    std::array<std::uint32_t, 12> words{};
    template <class A> void serialize(A& a) { a(words); }
};

struct Door {
    bool open = false;
    int value = 0;
    float creak = 0;

    template <class A> void serialize(A& a) { a(open, value, creak); }
};

struct Scroll {
    std::vector<std::uint32_t> words;
    template <class A> void serialize(A& a) { a(words); }
};

/// The frames in which the systems last saw each of these.
struct Ledger {
    tw::Frame joined = 0;
    tw::Frame left = 0;
    tw::Frame commanded = 0;
    std::uint32_t decreed = 0; ///< How many words all commands have had.

    template <class A> void serialize(A& a) { a(joined, left, commanded, decreed); }
};

/// A command, at which the authority alone sounds a Horn.
struct Decree {
    std::vector<std::uint32_t> words;
    template <class A> void serialize(A& a) { a(words); }
};

struct Horn {
    int pitch = 0;
    template <class A> void serialize(A& a) { a(pitch); }
};

struct Chat {
    std::string text;
    template <class A> void serialize(A& a) { a(text); }
};

inline constexpr tw::Entity door = tw::Entity::from_id(900);

[[nodiscard]] constexpr tw::Entity runner(tw::Player player) {
    return tw::Entity::from_id(player);
}

/// Movers and then rocks.
[[nodiscard]] constexpr tw::Entity prop(int index) {
    return tw::Entity::from_id(1000 + index);
}

struct Options {
    tw::GameOptions game{.max_players = 4};
    std::function<Pad(const Pad&, tw::Frame)> predict{};
    int stride = 1;              ///< Another on one machine is a planted fault in its replay.
    bool never_corrects = false; ///< A planted fault: runners take no notice of the server.
};

[[nodiscard]] tw::Game make_game(const Options& options = {});

/// Numbers that no delta can shorten.
[[nodiscard]] std::vector<std::uint32_t> noise(std::size_t count, std::uint64_t seed);

/// The encoding of a Chat that takes exactly so many bytes.
[[nodiscard]] tw::Encoded chat_of(std::size_t bytes);

/// A restless player's pad, which depends on nothing but the arguments.
[[nodiscard]] Pad restless(tw::Frame frame, tw::Player player);

} // namespace yard
