#include "fuzz/game.hpp"

#include <timewarp/state/state_machines.hpp>

#include <algorithm>
#include <cmath>

namespace fuzz {
enum class Round : std::uint8_t { warm_up, play };
enum class Gait : std::uint8_t { walk, run };
} // namespace fuzz

template <> struct timewarp::StateBackend<fuzz::Round> : RootState<fuzz::Round::warm_up> {};
template <> struct timewarp::StateBackend<fuzz::Gait> : Substate<fuzz::Round::play, fuzz::Gait::walk> {};

namespace fuzz {
namespace {

struct Dart {
    std::uint8_t life = 0;
    template <class A> void serialize(A& a) { a(life); }
};

struct Sharp {};

struct Tally {
    std::uint32_t count = 0;
    template <class A> void serialize(A& a) { a(count); }
};

struct Sprite {
    int handle = 0;
};

constexpr tw::Entity sign = tw::Entity::from_id(50);

void require_fit(const Body& body) {
    const Quat& q = body.facing;
    require(std::isfinite(body.x) && std::isfinite(body.speed) && std::isfinite(q.x) && std::isfinite(q.y) &&
                std::isfinite(q.z) && std::isfinite(q.w),
            "a component from the network is finite");
    require(std::abs(body.x) <= Body::reach && std::abs(q.x) <= 2, "a quantised field is in its range");
    require(body.stance <= Stance::prone, "an enum from the network is in its range");
}

void inspect(const tw::World& world, const tw::WatchStep& step) {
    world.each<const Body>([](const Body& body) { require_fit(body); });
    for (tw::Player player = 0; player < step.max_players(); ++player) {
        const Pad& pad = step.input<Pad>(player);
        require(std::isfinite(pad.push) && pad.stance <= Stance::prone, "an input is finite and in range");
        require(std::isfinite(step.join_data<Label>(player).size), "join data is finite");
    }
    step.each_command<Label>(
        [](const Label& label) { require(std::isfinite(label.size), "a command is finite"); });
}

void play(tw::World& world, const tw::Step& step, tw::Player player) {
    const tw::Entity entity = tw::Entity::from_id(player);
    if (step.left(player)) world.despawn(entity);
    if (step.joined(player) && !world.alive(entity)) {
        world.spawn_as(entity, Body{}, step.join_data<Label>(player), Sprite{});
        if (tw::find_state<Round>(world) != nullptr) tw::add_machine<Gait>(world, entity);
    }
    if (!world.has<Body>(entity)) return;
    const Pad& pad = step.input<Pad>(player);
    Body& body = world.modify<Body>(entity);
    body.speed = body.speed / 2 + std::clamp(pad.push, -9.0F, 9.0F);
    body.x = body.x / 2 + body.speed / 4;
    body.stance = pad.stance;
    if (!pad.fire) return;
    world.set_owner(world.spawn_by(entity, Dart{5}), entity);
    step.emit(entity, Tally{1});
    if (tw::find_state<Gait>(world, entity) != nullptr) tw::set_state(world, entity, Gait::run);
}

void run_rules(tw::World& world, const tw::Step& step, const Variant& variant) {
    for (tw::Player player = 0; player < step.max_players(); ++player) play(world, step, player);
    world.each<Dart>([&](tw::Entity entity, Dart& dart) {
        if (dart.life-- == 0) world.despawn(entity);
    });
    step.each_command<Label>([&](const Label& label) {
        if (world.alive(sign)) world.set(sign, label);
    });
    if (variant.max_view_lag > 0 && step.as_seen_by<Body>(0, sign)) ++world.modify_resource<Tally>().count;
    if (step.frame() >= variant.faulty_from && step.frame() <= variant.faulty_to)
        world.each<Body>([](Body& body) { body.x = 1, body.facing.x = 1; });
}

void add_machines(tw::Game& game) {
    tw::StateMachines machines;
    machines.state<Round>("Round");
    machines.state<Gait>("Gait", {.machines = tw::Machines::per_entity});
    machines.on_enter(Round::play, [](tw::World& world, const tw::Step&, const tw::Transition<Round>&) {
        world.spawn(Sharp{}, tw::ScopedTo{Round::play});
    });
    machines.on_exit<Gait>([](tw::World& world, const tw::Step&, const tw::Transition<Gait>&) {
        ++world.modify_resource<Tally>().count;
    });
    machines.install(game);
}

} // namespace

tw::Game make_game(const Variant& variant) {
    tw::Game game({.tick_rate = tick_rate,
                   .max_players = variant.players,
                   .revival_frames = 5,
                   .max_view_lag = variant.max_view_lag});
    game.input<Pad>();
    game.join_data<Label>();
    game.config<Config>("Config");
    game.component<Body>("Body", {.log_corrections = true});
    game.component<Label>("Label");
    game.component<Dart>("Dart");
    game.component<Sharp>("Sharp");
    game.component<Sprite>("Sprite", {.tracking = tw::Tracking::none});
    game.resource<Tally>("Tally", {.tracking = tw::Tracking::unsent});
    game.require<Dart, Sharp>();
    game.command<Label>("Relabel");
    game.effect<Tally>("Shot", {.replicated = true});
    game.message<Label>("Chat");

    game.setup([](tw::World& world) {
        world.spawn_as(sign, Body{}, Label{"sign"});
        for (int i = 0; i < world.resource<Config>().rocks; ++i) world.spawn(Body{.speed = 1});
    });
    if (variant.finite) game.watch("inspect", inspect, {.stage = tw::Stage::first});
    game.system("rules",
                [variant](tw::World& world, const tw::Step& step) { run_rules(world, step, variant); });
    const auto referee = [](tw::World& world, const tw::Step& step) {
        if (step.frame() % 7 != 0 || !world.has<Body>(sign)) return;
        world.modify<Body>(sign).speed = static_cast<float>(step.frame() % 5);
        world.teleported(sign);
    };
    game.system("referee", referee, {.authority_only = true});
    add_machines(game);
    return game;
}

Pad pad_for(tw::Player player, tw::Frame frame) {
    const tw::Frame beat = frame / 3 + player;
    return {static_cast<float>(beat % 5) - 2, static_cast<Stance>(beat % 3), (frame + player) % 8 == 0,
            beat % 4 == 0 ? "go" : ""};
}

void meddle(tw::Timeline& timeline) {
    const tw::Frame frame = timeline.frame() + 1;
    const tw::Entity crate = tw::Entity::from_id(60);
    switch (frame % 16) {
    case 2: std::ignore = timeline.command(frame, tw::StateCommand<Round>{Round::play}); break;
    case 4: timeline.edit().spawn(Dart{3}); break;
    case 7: std::ignore = timeline.command(frame, Label{"renamed", 2}); break;
    case 9:
        if (!timeline.world().alive(crate)) timeline.edit().spawn_as(crate, Body{.x = 3}, Sharp{});
        break;
    case 11: timeline.edit().remove<Sharp>(crate); break;
    case 13: timeline.edit().despawn(crate); break;
    default: break;
    }
}

void check_state(const tw::Timeline& timeline) {
    timeline.world().each<const Body>([](const Body& body) { require_fit(body); });
    timeline.world().each<const Label>(
        [](const Label& label) { require(std::isfinite(label.size), "a label is finite"); });
}

} // namespace fuzz
