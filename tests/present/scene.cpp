#include "present/scene.hpp"

#include <cmath>

namespace scene {
namespace {

// [lag-compensation]
void aim(tw::World& world, const tw::Step& step, tw::Player shooter) {
    if (const auto seen = step.as_seen_by<Body>(shooter, rival)) {
        world.modify<Body>(hero).aimed_at = std::lerp(seen->from.x, seen->to.x, double{seen->fraction});
    }
}
// [/lag-compensation]

void obey(tw::World& world, const tw::Step& step, tw::Player player) {
    const tw::Entity self = tw::Entity::from_id(player);
    if (!world.alive(self)) return;
    const Pad& pad = step.input<Pad>(player);
    const double x = world.modify<Body>(self).x += pad.push + (pad.teleport ? 500 : 0);
    if (pad.teleport) world.teleported(self);
    if (pad.aim) aim(world, step, player);
    if (pad.fire) world.spawn_by(self, Body{.x = x});
    if (pad.sound != 0) {
        step.emit(pad.sound, Shot{x});
        step.emit(pad.sound, Goal{x});
        step.emit(pad.sound, Horn{x});
    }
    if (pad.die) world.despawn(self);
}

tw::Game make_game() {
    tw::Game game({.max_view_lag = 30});
    game.input<Pad>();
    game.component<Body>("Body");
    game.component<Position>("Position");
    game.component<Pose>("Pose");
    game.component<Shield>("Shield");
    // [effect-options]
    game.effect<Shot>("Shot");
    game.effect<Goal>("Goal", {.replicated = true});
    game.effect<Horn>("Horn", {.wait_for_confirmation = true});
    // [/effect-options]
    game.setup([](tw::World& world) {
        world.spawn_as(hero, Body{}, Position{}, Pose{});
        world.spawn_as(rival, Body{});
    });
    game.system("move", [](tw::World& world, const tw::Step& step) {
        world.each<Body>([](Body& body) { body.x += body.speed; });
        for (tw::Player player = 0; player < step.max_players(); ++player) obey(world, step, player);
    });
    return game;
}

} // namespace

const tw::Game& game() {
    static const tw::Game shared = make_game();
    return shared;
}

Scene::Scene(tw::TimelineOptions options, tw::PresenterOptions presenting, tw::SmoothingOptions smoothing)
    : timeline(game(), std::move(options)), presenter(std::move(presenting)),
      x(presenter.smooth(&Body::x, smoothing)) {
    draw();
}

void Scene::draw(tw::Duration after, double fraction) {
    now += after;
    presenter.update(timeline, now, fraction);
}

void Scene::play_to(tw::Frame frame) {
    while (timeline.frame() < frame) {
        timeline.advance();
        draw();
    }
}

std::vector<double> Scene::play_frame(int draws) {
    timeline.advance();
    std::vector<double> drawn;
    for (int i = 1; i <= draws; ++i) {
        draw(tick / draws, static_cast<double>(i) / draws);
        drawn.push_back(x.at(hero).value());
    }
    return drawn;
}

void Scene::tap(tw::Frame frame, const Pad& pad, tw::Player player) {
    REQUIRE_OK(timeline.set_input(frame, player, pad));
    REQUIRE_OK(timeline.set_input(frame + 1, player, Pad{}));
}

} // namespace scene
