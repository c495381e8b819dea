#include "pitch/rules/parts.hpp"

namespace pitch {
namespace {

constexpr float dart_speed = 20;
constexpr float flight_seconds = 0.6F;
constexpr float throw_cooldown_seconds = 2;
constexpr float knock_back = 0.3F; ///< The share of a dart's velocity that its victim takes on.

void throw_darts(tw::World& world, const tw::Step& step) {
    world.each<const Footballer, const Body>(
        [&](tw::Entity entity, const Footballer& thrower, const Body& body) {
            if (!pressed(&Pad::throw_dart, thrower.player, step) || !can_act(world, entity)) return;
            if (!try_use(world.modify<Cooldowns>(entity).throw_dart, throw_cooldown_seconds, step)) return;

            // The dart's id follows from its thrower's, so the one that a client predicts is the server's
            // own.
            const Vec2 aim = heading(thrower);
            world.spawn_by(entity, Body{body.position + aim * field::footballer_radius, aim * dart_speed},
                           Dart{team_of(thrower.player), step.frame() + frames_in(flight_seconds, step)});
            step.emit(entity, Thrown{body.position});
        });
}

tw::Entity opponent_at(const tw::World& world, Vec2 place, Team team) {
    tw::Entity found;
    world.each<Footballer, Body>([&](tw::Entity entity, const Footballer& footballer, const Body& body) {
        if (found || team_of(footballer.player) == team) return;
        if (within(place, body.position, field::footballer_radius + field::dart_radius)) found = entity;
    });
    return found;
}

void strike(tw::World& world, const tw::Step& step, tw::Entity victim, const Body& dart) {
    if (world.has<Shielded>(victim)) {
        world.remove<Shielded>(victim);
        step.emit(victim, ShieldBroken{dart.position});
        return;
    }
    world.modify<Body>(victim).velocity = dart.velocity * knock_back;
    tw::set_state(world, victim, Condition::stunned);
    step.emit(victim, Hit{dart.position});
}

void fly_darts(tw::World& world, const tw::Step& step) {
    world.each<const Dart, Body>([&](tw::Entity entity, const Dart& dart, Body& body) {
        body.position += body.velocity * step.dt();
        const tw::Entity victim = opponent_at(world, body.position, dart.team);
        if (victim) strike(world, step, victim, body);
        const bool out =
            std::abs(body.position.x) > field::half_length || std::abs(body.position.y) > field::half_width;
        if (victim || out || step.frame() >= dart.expires) world.despawn(entity);
    });
}

} // namespace

void add_darts(tw::Game& game) {
    game.component<Dart>("Dart");
    game.effect<Thrown>("Thrown");
    game.effect<Hit>("Hit");
    game.effect<ShieldBroken>("ShieldBroken");
    game.system("fly darts", fly_darts);
    // A dash, a goal or a stun lands in its own frame, and the stunned throw nothing back.
    game.system("states after hits", tw::update_states);
    game.system("throw darts", throw_darts);
}

} // namespace pitch
