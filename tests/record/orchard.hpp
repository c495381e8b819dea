#pragma once

#include "support/check.hpp"

#include <timewarp/timewarp.hpp>

#include <map>
#include <string>
#include <vector>

/// A small game with one of everything that a recording holds. The fixtures are of it, so its rules never
/// change.
namespace orchard {

namespace tw = timewarp;

struct Pad {
    std::int8_t x = 0;
    bool pick = false;
    template <class A> void serialize(A& a) { a(CEREAL_NVP(x), CEREAL_NVP(pick)); }
};

struct Place {
    float x = 0;
    template <class A> void serialize(A& a) {
        a(tw::quantised(CEREAL_NVP(x), {.min = -512, .max = 512, .step = 0.125}));
    }
};

struct Basket {
    std::string owner;
    std::vector<std::uint8_t> apples;
    template <class A> void serialize(A& a) { a(CEREAL_NVP(owner), CEREAL_NVP(apples)); }
};

/// The resources, the configuration, the command and the effect are each one number.
template <int> struct Number {
    std::int32_t value = 0;
    template <class A> void serialize(A& a) { a(CEREAL_NVP(value)); }
};
using Weather = Number<0>; ///< Decided by the authority alone.
using Effort = Number<1>;  ///< Rolls back, but is not sent.
using Config = Number<2>;
using Gust = Number<3>;
using Thud = Number<4>;
using Tally = Number<5>; ///< A local with save hooks.

struct Variant {
    tw::GameOptions options{.tick_rate = 20};
    std::string place_name = "Place";
    tw::Frame stumble_at = -1; ///< A fault: in this frame the first picker steps too far.
};

inline constexpr tw::Entity tree = tw::Entity::from_id(9);
[[nodiscard]] tw::Entity picker(tw::Player player);

[[nodiscard]] tw::Game make_game(const Variant& variant = {});

/// The same for a frame and a player whenever it is asked.
[[nodiscard]] Pad pad_at(tw::Frame frame, tw::Player player);

/// The checksum of all that rolls back, for each frame that was noted.
using Checksums = std::map<tw::Frame, std::uint64_t>;
[[nodiscard]] std::uint64_t checksum_of(const tw::Timeline& timeline);

/// Runs an authority up to `last`, with joins, inputs, commands and edits, and confirms each frame.
Checksums play(tw::Timeline& timeline, tw::Frame last);

/// An authority, and a client that learns its inputs and every fourth state `delay` frames late.
struct Pair {
    explicit Pair(const tw::Game& game);
    void play_to(tw::Frame last);

    static constexpr tw::Frame delay = 5;
    tw::Timeline server;
    tw::Timeline client;
    Checksums confirmed; ///< The client's.
};

/// A recorder and the bytes that it has written.
struct Tape {
    explicit Tape(const tw::Timeline& timeline, tw::RecorderOptions options = {});
    [[nodiscard]] tw::Recording finish();

    tw::Bytes bytes;
    tw::Recorder recorder;
};

/// Plays a recording to its end.
[[nodiscard]] Checksums played_back(const tw::Game& game, const tw::Recording& recording);

/// Whether all of `part`, which is not empty, is in `whole`.
[[nodiscard]] bool agrees(const Checksums& part, const Checksums& whole);

[[nodiscard]] inline bool contains(std::string_view text, std::string_view words) {
    return text.find(words) != text.npos;
}

} // namespace orchard
