#include "pitch/rules/parts.hpp"
#include "pitch/rules/physics.hpp"

#include <timewarp/math/trigonometry.hpp>

namespace pitch {
namespace {

constexpr float run_speed = 8;
constexpr float run_acceleration = 40;
constexpr float dash_speed = 17;
constexpr float dash_cooldown_seconds = 1.5F;
/// A stick that is tilted less does not turn its footballer.
constexpr float turning_tilt = 0.2F;

void line_up(tw::World& world, tw::Player player) {
    const tw::Entity entity = footballer_id(player);
    world.set(entity, Body{.position = kick_off_spot(player)});
    world.set(entity, Footballer{player, team_of(player) == Team::red ? 0 : std::numbers::pi_v<float>});
    if (condition_of(world, entity) != Condition::running) tw::set_state(world, entity, Condition::running);
}

void join_and_leave(tw::World& world, const tw::Step& step) {
    for (tw::Player player = 0; player < step.max_players(); ++player) {
        const tw::Entity entity = footballer_id(player);
        if (step.left(player)) world.despawn(entity);
        if (step.joined(player) && !world.alive(entity)) {
            world.spawn_as(entity, Cooldowns{}, tw::StateData<Condition>{});
            line_up(world, player);
        }
    }
}

void steer(tw::World& world, const tw::Step& step) {
    world.each<Footballer, Body>([&](tw::Entity entity, Footballer& footballer, Body& body) {
        if (condition_of(world, entity) == Condition::dashing) return;
        const Vec2 stick = can_act(world, entity) ? step.input<Pad>(footballer.player).stick() : Vec2{};
        if (length(stick) > turning_tilt) footballer.facing = tw::atan2(stick.y, stick.x);
        body.velocity = approach(body.velocity, stick * run_speed, run_acceleration * step.dt());
    });
}

void dash(tw::World& world, const tw::Step& step) {
    world.each<const Footballer>([&](tw::Entity entity, const Footballer& footballer) {
        if (!pressed(&Pad::dash, footballer.player, step) || !can_act(world, entity)) return;
        if (!try_use(world.modify<Cooldowns>(entity).dash, dash_cooldown_seconds, step)) return;
        Body& body = world.modify<Body>(entity);
        body.velocity = heading(footballer) * dash_speed;
        tw::set_state(world, entity, Condition::dashing);
        step.emit(entity, Dashed{body.position});
    });
}

void move_footballers(tw::World& world, const tw::Step& step) {
    world.each<const Footballer, Body>(
        [&](const Footballer&, Body& body) { body.position += body.velocity * step.dt(); });
    world.each_pair<const Footballer, Body>(
        [](tw::Entity, const Footballer&, Body& first, tw::Entity, const Footballer&, Body& second) {
            collide(first, second, {.distance = 2 * field::footballer_radius, .bounce = 0.3F});
        });
    world.each<const Footballer, Body>([](const Footballer&, Body& body) { confine_footballer(body); });
}

} // namespace

void add_footballers(tw::Game& game) {
    game.component<Footballer>("Footballer", {.log_corrections = true});
    game.component<Cooldowns>("Cooldowns");
    game.effect<Dashed>("Dashed");
    game.system("join and leave", join_and_leave, {.stage = tw::Stage::first});
    game.system("steer", steer);
    game.system("dash", dash);
    game.system("move footballers", move_footballers);
}

void line_up_footballers(tw::World& world) {
    world.each<const Footballer>([&](tw::Entity entity, const Footballer& footballer) {
        line_up(world, footballer.player);
        world.teleported(entity);
    });
}

bool can_act(const tw::World& world, tw::Entity footballer) {
    return phase_of(world) != Phase::kick_off && condition_of(world, footballer) != Condition::stunned;
}

Vec2 heading(const Footballer& footballer) {
    return {tw::cos(footballer.facing), tw::sin(footballer.facing)};
}

} // namespace pitch
