#pragma once

#include "fuzz/script.hpp"

#include <timewarp/codec/quantised.hpp>
#include <timewarp/game/game.hpp>
#include <timewarp/rollback/timeline.hpp>

#include <string>
#include <vector>

/// A game that uses every kind of type that travels. Its systems assume nothing of the world, so whatever
/// goes wrong is the library's fault.
namespace fuzz {

enum class Stance : std::uint8_t { standing, crouching, prone };

} // namespace fuzz

template <> struct timewarp::EnumRange<fuzz::Stance> {
    static constexpr fuzz::Stance min = fuzz::Stance::standing, max = fuzz::Stance::prone;
};

namespace fuzz {

/// Slow, so that a short script reaches the end of every history and timeout.
inline constexpr int tick_rate = 20;
inline constexpr tw::Duration tick = tw::Duration(std::chrono::seconds(1)) / tick_rate;

struct Pad {
    float push = 0;
    Stance stance = Stance::standing;
    bool fire = false;
    std::string word{};

    template <class A> void serialize(A& a) { a(push, stance, fire, word); }
};

struct Quat {
    float x = 0, y = 0, z = 0, w = 1;
};

struct Body {
    static constexpr double reach = 50;

    float x = 0;
    float speed = 0;
    Quat facing{};
    Stance stance = Stance::standing;

    template <class A> void serialize(A& a) {
        a(tw::quantised(CEREAL_NVP(x), {.min = -reach, .max = reach, .step = 1.0 / 16}), CEREAL_NVP(speed),
          tw::quantised_rotation(CEREAL_NVP(facing), {.bits = 6}), CEREAL_NVP(stance));
    }
};

/// A component, a command, a message and the join data.
struct Label {
    std::string text{};
    float size = 0;

    template <class A> void serialize(A& a) { a(CEREAL_NVP(text), CEREAL_NVP(size)); }
};

struct Config {
    std::uint8_t rocks = 0;
    template <class A> void serialize(A& a) { a(rocks); }
};

struct Variant {
    int players = 4;
    tw::Frame max_view_lag = 0;
    tw::Frame faulty_from = 0; ///< The frames in which this machine goes wrong, if any.
    tw::Frame faulty_to = 0;
    bool finite = true; ///< Whether a NaN or an infinity in a world or an input is a finding.
};

[[nodiscard]] tw::Game make_game(const Variant& variant = {});

[[nodiscard]] Pad pad_for(tw::Player player, tw::Frame frame);

/// Gives an authority's timeline, now and then, an edit or a command for its next frame.
void meddle(tw::Timeline& timeline);

/// Requires every number of the present state to be finite and within its range.
void check_state(const tw::Timeline& timeline);

/// How long the update of a session comes after the last, by the tag of its item.
[[nodiscard]] inline tw::Duration gap_for(std::uint8_t tag) {
    return tag < 192 ? tick : tick * (tag - 192);
}

} // namespace fuzz
