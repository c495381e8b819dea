#include "rollback/health_game.hpp"

namespace health_game {

tw::Game make_game(tw::ComponentOptions<Health> health) {
    tw::Game game({.revival_frames = 10});
    game.component<Health>("Health", std::move(health));
    game.component<Shield>("Shield");
    game.setup([](tw::World& world) {
        world.spawn_as(a, Health{10});
        world.spawn_as(b, Health{3});
    });
    game.system("decay", [](tw::World& world, const tw::Step&) {
        world.each<Health>(tw::without<Shield>, [](Health& unshielded) { --unshielded.hp; });
    });
    return game;
}

tw::Game with_death(tw::Game game) {
    game.system("death", [](tw::World& world, const tw::Step&) {
        world.each<const Health>([&](tw::Entity entity, const Health& health) {
            if (health.hp <= 0) world.despawn(entity);
        });
    });
    return game;
}

void run_to(tw::Timeline& timeline, tw::Frame frame) {
    while (timeline.frame() < frame) timeline.advance();
}

std::optional<int> hp(const tw::Timeline& timeline, tw::Entity entity, tw::Frame frame) {
    const std::optional<Health> health = timeline.history<Health>().at(frame, entity);
    return health ? std::optional(health->hp) : std::nullopt;
}

} // namespace health_game
