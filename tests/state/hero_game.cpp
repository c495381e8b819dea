#include "state/hero_game.hpp"

namespace hero {

tw::StateMachines all_states(tw::StateOptions options) {
    tw::StateMachines machines;
    machines.state<Noise>("Noise", options);
    machines.state<Weapon>("Weapon", options);
    machines.state<Screen>("Screen", options);
    machines.state<Mode>("Mode", options);
    machines.state<Gait>("Gait", options);
    machines.state<Letter>("Letter", options);
    return machines;
}

std::string word(char sign, std::string_view value, tw::Entity machine) {
    std::string text(1, sign);
    text += value;
    if (machine) text.append("@").append(tw::to_string(machine));
    return text;
}

Run::Run(tw::StateMachines machines, const std::function<void(tw::Game&)>& extend) {
    observe<Mode, Gait, Weapon, Noise, Screen, Letter>(machines, [this](tw::World&, const std::string& text) {
        log.append(log.empty() ? "" : " ").append(text);
    });
    tw::Game game;
    game.setup([](tw::World& world) {
        world.spawn_as(ann);
        world.spawn_as(bob);
    });
    game.system("before", [this](tw::World& world, const tw::Step& step) {
        if (const Action& action = script_.at(step.frame()).first) action(world);
    });
    machines.install(game);
    game.system("after", [this](tw::World& world, const tw::Step& step) {
        if (const Action& action = script_.at(step.frame()).second) action(world);
    });
    if (extend) extend(game);
    timeline.emplace(game);
    frame();
}

std::string Run::frame(Action before, Action after) {
    log.clear();
    script_.resize(timeline->frame() + 1);
    script_.emplace_back(std::move(before), std::move(after));
    timeline->advance();
    return log;
}

Run::Action start_playing(tw::Entity entity) {
    return [entity](tw::World& world) {
        tw::add_machine<Mode, Gait, Weapon, Noise>(world, entity);
        tw::set_state(world, entity, Mode::playing);
    };
}

} // namespace hero
