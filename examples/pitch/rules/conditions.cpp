#include "pitch/rules/parts.hpp"

namespace pitch {
namespace {

constexpr float dash_seconds = 0.2F;
constexpr float stun_seconds = 1;

void recover(tw::World& world, const tw::Step& step) {
    world.each<const tw::StateData<Condition>>(
        [&](tw::Entity footballer, const tw::StateData<Condition>& now) {
            if (now.current == Condition::running) return;
            const float seconds = now.current == Condition::dashing ? dash_seconds : stun_seconds;
            if (now.age(step.frame()) >= frames_in(seconds, step)) {
                tw::set_state(world, footballer, Condition::running);
            }
        });
}

} // namespace

void add_conditions(tw::Game& game, tw::StateMachines& machines) {
    // By re-entry, a second dart starts the stun afresh.
    machines.state<Condition>(
        "Condition",
        {.machines = tw::Machines::per_entity, .reenter = true, .scoping = false, .commands = false});
    game.system("recover", recover);
}

Condition condition_of(const tw::World& world, tw::Entity footballer) {
    return world.get<tw::StateData<Condition>>(footballer).current;
}

} // namespace pitch
