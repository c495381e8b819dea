#include "pitch/rules/parts.hpp"

namespace pitch {
namespace {

struct FootballerCondition {
    Condition condition = Condition::running;
    tw::Frame since = 0;

    template <class Archive> void serialize(Archive& archive) {
        archive(CEREAL_NVP(condition), CEREAL_NVP(since));
    }
};

constexpr float dash_seconds = 0.2F;
constexpr float stun_seconds = 1;

void recover(tw::World& world, const tw::Step& step) {
    world.each<const FootballerCondition>([&](tw::Entity footballer, const FootballerCondition& now) {
        if (now.condition == Condition::running) return;
        const float seconds = now.condition == Condition::dashing ? dash_seconds : stun_seconds;
        if (step.frame() - now.since >= frames_in(seconds, step)) {
            set_condition(world, step, footballer, Condition::running);
        }
    });
}

} // namespace

void add_conditions(tw::Game& game) {
    game.component<FootballerCondition>("Condition");
    game.system("recover", recover);
}

void set_condition(tw::World& world, const tw::Step& step, tw::Entity footballer, Condition condition) {
    world.set(footballer, FootballerCondition{condition, step.frame()});
}

Condition condition_of(const tw::World& world, tw::Entity footballer) {
    return world.get<FootballerCondition>(footballer).condition;
}

} // namespace pitch
