#include "sync/yard.hpp"

#include <timewarp/codec/encode.hpp>
#include <timewarp/math/random.hpp>

#include <algorithm>

namespace yard {
namespace {

template <class Prop> Prop noisy(std::uint64_t seed) {
    Prop made;
    std::ranges::copy(noise(made.words.size(), seed), made.words.begin());
    return made;
}

void build(tw::World& world) {
    const Config config = world.resource<Config>();
    world.spawn_as(door, Door{});
    for (int i = 0; i < config.movers; ++i) world.spawn_as(prop(i), noisy<Mover>(i));
    for (int i = 0; i < config.rocks; ++i) world.spawn_as(prop(config.movers + i), noisy<Rock>(i));
}

void come_and_go(tw::World& world, const tw::Step& step) {
    for (tw::Player player = 0; player < step.max_players(); ++player) {
        if (step.left(player)) {
            world.despawn(runner(player));
            world.modify_resource<Ledger>().left = step.frame();
        }
        if (step.joined(player) && !world.alive(runner(player))) {
            world.spawn_as(runner(player), Runner{.team = step.join_data<Team>(player).number});
            world.modify_resource<Ledger>().joined = step.frame();
        }
    }
    step.each_command<Decree>([&](const Decree& decree) {
        world.modify_resource<Ledger>().commanded = step.frame();
        world.modify_resource<Ledger>().decreed += static_cast<std::uint32_t>(decree.words.size());
    });
}

void run(tw::World& world, const tw::Step& step, int stride) {
    world.each<Runner>([&](tw::Entity entity, Runner& state) {
        const Pad& pad = step.input<Pad>(static_cast<tw::Player>(entity.id()));
        state.x += stride * pad.x;
        state.jumps += pad.jump ? 1 : 0;
        if (pad.fire > 0) world.spawn_by(entity, Bullet{step.frame() + pad.fire});
        if (pad.knock) world.modify<Door>(door).open = true;
    });
}

void move_things(tw::World& world, const tw::Step& step) {
    world.each<const Bullet>([&](tw::Entity entity, const Bullet& bullet) {
        if (step.frame() >= bullet.ends) world.despawn(entity);
    });
    for (Mover& mover : world.column<Mover>()) {
        for (std::uint32_t& word : mover.words) word = word * 1664525U + 1013904223U;
    }
}

void rule(tw::World& world, const tw::Step& step) {
    if (const Door* state = world.find<Door>(door); state != nullptr && state->open)
        world.modify<Door>(door).open = false;
    if (world.resource<Config>().gusts) world.each<Runner>([](Runner& state) { ++state.x; });
    step.each_command<Decree>([&](const Decree&) { step.emit(step.frame(), Horn{7}); });
}

} // namespace

tw::Game make_game(const Options& options) {
    tw::Game game(options.game);
    game.input<Pad>({
        .predict = options.predict,
        .merge =
            [](const Pad& earlier, const Pad& later) {
                return Pad{later.x, earlier.jump || later.jump, std::max(earlier.fire, later.fire),
                           later.knock};
            },
        .release = [](const Pad& used) { return Pad{.x = used.x}; },
    });
    tw::ComponentOptions<Runner> runner_options{.log_corrections = true};
    if (options.never_corrects) runner_options.tolerance = [](const Runner&, const Runner&) { return true; };
    game.component<Runner>("Runner", runner_options);
    game.component<Bullet>("Bullet");
    game.component<Mover>("Mover");
    game.component<Rock>("Rock");
    game.component<Door>("Door");
    game.component<Scroll>("Scroll");
    game.resource<Ledger>("Ledger");
    game.config<Config>("Config");
    game.join_data<Team>();
    game.command<Decree>("Decree");
    game.effect<Horn>("Horn", {.replicated = true});
    game.message<Chat>("Chat");

    game.setup(build);
    game.system("come and go", come_and_go);
    game.system("run", [stride = options.stride](tw::World& world, const tw::Step& step) {
        run(world, step, stride);
    });
    game.system("move things", move_things);
    game.system("rule", rule, {.authority_only = true});
    return game;
}

std::vector<std::uint32_t> noise(std::size_t count, std::uint64_t seed) {
    tw::Random random(seed);
    std::vector<std::uint32_t> words(count);
    for (std::uint32_t& word : words) word = static_cast<std::uint32_t>(random.next());
    return words;
}

tw::Encoded chat_of(std::size_t bytes) {
    Chat chat{std::string(bytes, 'x')};
    while (tw::encode(chat).bytes().size() > bytes) chat.text.pop_back();
    return tw::encode(chat);
}

Pad restless(tw::Frame frame, tw::Player player) {
    tw::Random held(static_cast<std::uint64_t>(frame / 5 * 64 + player));
    const bool taps = frame % 5 == 0;
    Pad pad{.x = static_cast<std::int8_t>(held.between(-100, 100))};
    pad.jump = taps && held.chance(0.2);
    pad.fire = taps && held.chance(0.1) ? static_cast<std::uint8_t>(held.between(1, 40)) : 0;
    return pad;
}

} // namespace yard
