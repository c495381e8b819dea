#pragma once

#include "pitch/rules/field.hpp"

#include <timewarp/base/time.hpp>
#include <timewarp/codec/quantised.hpp>
#include <timewarp/world/entity.hpp>

#include <numbers>

// What the world holds. A snapshot carries only what changed, so times are kept as the frame at which
// something began or will end: a counter that ran down would cost bytes in every packet.

namespace pitch {

inline constexpr int max_players = 64;
inline constexpr int max_balls = 4000;
inline constexpr int max_match_seconds = 3600;

/// 15 bits an axis, in steps of 2 mm. At 120 frames a second, a speed under 0.12 m/s moves nothing.
inline constexpr tw::Grid position_grid{.min = -31, .max = 31, .step = 1.0 / 512};
/// 12 bits an axis. At 120 frames a second, an acceleration under 1 m/s^2 changes nothing.
inline constexpr tw::Grid velocity_grid{.min = -31, .max = 31, .step = 1.0 / 64};
/// 7 bits.
inline constexpr tw::Grid angle_grid{.min = -3.2, .max = 3.2, .step = std::numbers::pi / 48};

/// Chosen by the server, and given to each client as it joins.
struct MatchConfig {
    /// With more than one, play does not stop for a goal and the balls never come to rest.
    int balls = 1;
    /// From the first kick-off to full time. A new match follows by itself.
    int seconds = 180;

    template <class Archive> void serialize(Archive& archive) {
        archive(tw::quantised(CEREAL_NVP(balls), {.min = 1, .max = max_balls}),
                tw::quantised(CEREAL_NVP(seconds), {.min = 1, .max = max_match_seconds}));
    }
};

/// A command: start the match again from nil-nil.
struct Restart {
    template <class Archive> void serialize(Archive&) {}
};

struct Score {
    int red = 0;
    int blue = 0;

    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(red), CEREAL_NVP(blue)); }
};

struct MatchClock {
    tw::Frame started = 0;
    /// The goal horn is silent until then, so that a match with many balls is not one long blast.
    tw::Frame next_horn = 0;

    template <class Archive> void serialize(Archive& archive) {
        archive(CEREAL_NVP(started), CEREAL_NVP(next_horn));
    }
};

/// Of footballers, balls and darts.
struct Body {
    Vec2 position{};
    Vec2 velocity{};

    template <class Archive> void serialize(Archive& archive) {
        archive(tw::quantised(CEREAL_NVP(position), position_grid),
                tw::quantised(CEREAL_NVP(velocity), velocity_grid));
    }
};

struct Ball {};

/// The figure that a player steers.
struct Footballer {
    tw::Player player = 0;
    float facing = 0; ///< In radians from the x axis: where the stick last pointed.

    template <class Archive> void serialize(Archive& archive) {
        archive(tw::quantised(CEREAL_NVP(player), {.min = 0, .max = max_players - 1}),
                tw::quantised(CEREAL_NVP(facing), angle_grid));
    }
};

/// The first frame in which a footballer can do each thing again.
struct Cooldowns {
    tw::Frame kick = 0;
    tw::Frame dash = 0;
    tw::Frame throw_dart = 0;

    template <class Archive> void serialize(Archive& archive) {
        archive(CEREAL_NVP(kick), CEREAL_NVP(dash), CEREAL_NVP(throw_dart));
    }
};

/// On a footballer: the next dart breaks the shield and does not stun.
struct Shielded {};

/// A thrown projectile, which stuns the first opponent that it meets.
struct Dart {
    Team team = Team::red;
    tw::Frame expires = 0;

    template <class Archive> void serialize(Archive& archive) {
        archive(CEREAL_NVP(team), CEREAL_NVP(expires));
    }
};

/// A shield that lies on the field for the taking.
struct ShieldPickup {
    Vec2 position{};

    template <class Archive> void serialize(Archive& archive) {
        archive(tw::quantised(CEREAL_NVP(position), position_grid));
    }
};

// Small ids of our own choosing are short on the wire, and can be looked up without a search.

[[nodiscard]] constexpr tw::Entity footballer_id(tw::Player player) {
    return tw::Entity::from_id(player);
}

[[nodiscard]] constexpr tw::Entity shield_id(int index) {
    return tw::Entity::from_id(max_players + index);
}

[[nodiscard]] constexpr tw::Entity ball_id(int index) {
    return tw::Entity::from_id(100 + index);
}

} // namespace pitch

template <> struct timewarp::EnumRange<pitch::Team> {
    static constexpr pitch::Team min = pitch::Team::red, max = pitch::Team::blue;
};
