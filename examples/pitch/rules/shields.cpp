#include "pitch/rules/parts.hpp"

namespace pitch {
namespace {

constexpr int most_shields = 2; ///< On the field at once.
constexpr float drop_interval_seconds = 4;

/// The world's generator rolls back, so a client predicts the very place that the server will choose.
void drop_shield(tw::World& world, const tw::Step& step) {
    if (step.frame() % frames_in(drop_interval_seconds, step) != 0) return;
    for (int index = 0; index < most_shields; ++index) {
        if (world.alive(shield_id(index))) continue;
        const float x = world.random().between(-0.7F, 0.7F) * field::half_length;
        const float y = world.random().between(-0.7F, 0.7F) * field::half_width;
        world.spawn_as(shield_id(index), ShieldPickup{{x, y}});
        return;
    }
}

void take_shields(tw::World& world, const tw::Step& step) {
    constexpr float reach = field::footballer_radius + field::shield_radius;
    world.each<const ShieldPickup>([&](tw::Entity shield, const ShieldPickup& pickup) {
        world.each<const Footballer, const Body>([&](tw::Entity taker, const Footballer&, const Body& body) {
            if (!within(body.position, pickup.position, reach)) return;
            if (!world.alive(shield) || world.has<Shielded>(taker)) return;
            world.set(taker, Shielded{});
            step.emit(taker, ShieldTaken{pickup.position});
            world.despawn(shield);
        });
    });
}

} // namespace

void add_shields(tw::Game& game) {
    game.component<ShieldPickup>("ShieldPickup");
    game.component<Shielded>("Shielded");
    game.effect<ShieldTaken>("ShieldTaken");
    game.system("drop shield", drop_shield);
    game.system("take shields", take_shields);
}

} // namespace pitch
