#pragma once

#include <timewarp/timewarp.hpp>

#include <algorithm>
#include <cmath>

namespace tw = timewarp;
using namespace std::chrono_literals;

struct Pad {
    bool left = false, right = false;
    template <class A> void serialize(A& a) { a(CEREAL_NVP(left), CEREAL_NVP(right)); }
};

struct Position {
    float x = 0;
    template <class A> void serialize(A& a) { a(CEREAL_NVP(x)); }
};

struct Runner {
    tw::Player player = 0;
    tw::Frame rests_until = 0;
    template <class A> void serialize(A& a) { a(CEREAL_NVP(player), CEREAL_NVP(rests_until)); }
};

struct Chime {
    tw::Player player = 0;
    template <class A> void serialize(A& a) { a(CEREAL_NVP(player)); }
};

constexpr float track_length = 40, speed = 20;
constexpr tw::Entity coin = tw::Entity::from_id(100);

inline tw::Entity runner_of(tw::Player player) {
    return tw::Entity::from_id(player);
}

inline void seat(tw::World& world, const tw::Step& step) {
    for (tw::Player player = 0; player < step.max_players(); ++player) {
        if (step.left(player)) world.despawn(runner_of(player));
        if (step.joined(player)) world.spawn_as(runner_of(player), Runner{player}, Position{});
    }
}

inline void run(tw::World& world, const tw::Step& step) {
    world.each<const Runner, Position>([&](const Runner& runner, Position& position) {
        if (step.frame() < runner.rests_until) return;
        const Pad pad = step.input<Pad>(runner.player);
        const float velocity = speed * static_cast<float>(pad.right - pad.left);
        position.x = std::clamp(position.x + velocity * step.dt(), 0.0F, track_length);
    });
}

inline void collect(tw::World& world, const tw::Step& step) {
    world.each<Runner, const Position>([&](tw::Entity entity, Runner& runner, const Position& position) {
        if (std::abs(position.x - world.get<Position>(coin).x) > 1) return;
        runner.rests_until = step.frame() + 20;
        world.modify<Position>(coin).x = world.random().between(0.0F, track_length);
        world.teleported(coin);
        step.emit(entity, Chime{runner.player});
    });
}

inline tw::Game make_game() {
    tw::Game game({.tick_rate = 60, .max_players = 4});
    game.input<Pad>();
    game.component<Position>("Position");
    game.component<Runner>("Runner");
    game.effect<Chime>("Chime", {.replicated = true});
    game.setup([](tw::World& world) { world.spawn_as(coin, Position{track_length / 2}); });
    game.system("seat", seat);
    game.system("run", run);
    game.system("collect", collect);
    return game;
}

// Heads for the coin. Your game reads a keyboard or a gamepad here.
inline void steer(tw::Client& client) {
    for (const tw::Player player : client.players()) {
        const tw::World& world = client.timeline().world();
        if (!world.alive(runner_of(player))) continue;
        const float gap = world.get<Position>(coin).x - world.get<Position>(runner_of(player)).x;
        client.set_input(player, Pad{.left = (gap < 0), .right = (gap > 0)});
    }
}
