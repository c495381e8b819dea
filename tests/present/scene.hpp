#pragma once

#include "support/check.hpp"

#include <timewarp/game/game.hpp>
#include <timewarp/present/presenter.hpp>
#include <timewarp/rollback/timeline.hpp>

#include <cereal/cereal.hpp>

namespace scene {

namespace tw = timewarp;
using namespace std::chrono_literals;

struct Pad {
    std::int8_t push = 0;  ///< Units to move in this frame.
    bool teleport = false; ///< By 500 units.
    bool die = false;
    bool fire = false;      ///< Spawns a body.
    std::uint8_t sound = 0; ///< A key to emit each of the three effects under, unless 0.
    bool aim = false;       ///< Sets Body::aimed_at to where the player saw the rival.
    template <class A> void serialize(A& a) { a(push, teleport, die, fire, sound, aim); }
};

struct Body {
    double x = 0;
    double speed = 0; ///< In units a frame.
    double aimed_at = 0;
    template <class A> void serialize(A& a) { a(x, speed, aimed_at); }
};

struct Quaternion {
    float w = 1, x = 0, y = 0, z = 0;
    template <class A> void serialize(A& a) { a(w, x, y, z); }
};

struct Position {
    float x = 0, y = 0, z = 0;
    template <class A> void serialize(A& a) { a(x, y, z); }
};

struct Pose {
    float heading = 0;
    Quaternion rotation{};
    template <class A> void serialize(A& a) { a(heading, rotation); }
};

struct Shield {};

/// Shot is an ordinary effect, Goal is replicated, and Horn waits for confirmation.
template <int Kind> struct Sound {
    double x = 0;
    template <class A> void serialize(A& a) { a(x); }
};
using Shot = Sound<0>;
using Goal = Sound<1>;
using Horn = Sound<2>;

/// The bodies of players 0 and 1.
inline constexpr tw::Entity hero = tw::Entity::from_id(0);
inline constexpr tw::Entity rival = tw::Entity::from_id(1);

inline constexpr tw::Duration tick = tw::Duration(1s) / 60;

[[nodiscard]] const tw::Game& game();

/// A timeline and its presenter, on a display that keeps time.
struct Scene {
    explicit Scene(tw::TimelineOptions options = {}, tw::PresenterOptions presenting = {},
                   tw::SmoothingOptions smoothing = {});

    /// Draws once, after some time.
    void draw(tw::Duration after = tick, double fraction = 1);
    /// Runs and draws each frame up to this one.
    void play_to(tw::Frame frame);
    /// Runs one frame and draws it `draws` times, returning each x of the hero's.
    std::vector<double> play_frame(int draws);

    /// Gives a player an input that lasts for one frame.
    void tap(tw::Frame frame, const Pad& pad, tw::Player player = 0);

    tw::Timeline timeline;
    tw::Presenter presenter;
    tw::Smoothed<double> x;
    tw::Time now{};
};

} // namespace scene
