#include "pitch/rules/parts.hpp"

namespace pitch {
namespace {

constexpr float kick_off_seconds = 0.75F;
constexpr float goal_seconds = 1.5F;
constexpr float full_time_seconds = 5;
constexpr float horn_seconds = 1;

void set_up_kick_off(tw::World& world, const tw::Step&, const tw::Transition<Phase>& transition) {
    if (!transition.from) return; // A new world is set up already.
    line_up_footballers(world);
    place_balls(world);
    world.each<const Dart>([&](tw::Entity dart, const Dart&) { world.despawn(dart); });
}

void blow_whistle(tw::World&, const tw::Step& step, const tw::Transition<Phase>& transition) {
    const Phase phase = *transition.to;
    step.emit(static_cast<std::uint64_t>(phase), Whistle{.full_time = phase == Phase::full_time});
}

void start_match(tw::World& world, const tw::Step& step) {
    world.modify_resource<Score>() = {};
    world.modify_resource<MatchClock>() = {.started = step.frame()};
    tw::set_state(world, Phase::kick_off);
}

bool time_is_up(const tw::World& world, const tw::Step& step) {
    const tw::Frame played = step.frame() - world.resource<MatchClock>().started;
    return played >= world.resource<MatchConfig>().seconds * frames_in(1, step);
}

void advance_phase(tw::World& world, const tw::Step& step) {
    const tw::StateData<Phase>& now = tw::state_data<Phase>(world);
    const auto lasted = [&](float seconds) { return now.age(step.frame()) >= frames_in(seconds, step); };
    if (now.current == Phase::full_time) {
        if (lasted(full_time_seconds)) start_match(world, step);
    } else if (time_is_up(world, step)) {
        tw::set_state(world, Phase::full_time);
    } else if (now.current == Phase::kick_off && lasted(kick_off_seconds)) {
        tw::set_state(world, Phase::play);
    } else if (now.current == Phase::goal && lasted(goal_seconds)) {
        tw::set_state(world, Phase::kick_off);
    }

    // The last request before a pass wins.
    step.each_command<Restart>([&](const Restart&) { start_match(world, step); });
}

} // namespace

void add_phases(tw::Game& game, tw::StateMachines& machines) {
    // By re-entry, a restart during the kick-off starts that afresh.
    machines.state<Phase>("Phase", {.reenter = true, .scoping = false, .commands = false});
    machines.on_enter(Phase::kick_off, set_up_kick_off);
    machines.on_enter(Phase::play, blow_whistle);
    machines.on_enter(Phase::full_time, blow_whistle);

    game.resource<MatchClock>("MatchClock");
    game.resource<Score>("Score");
    game.command<Restart>("Restart");
    game.effect<Whistle>("Whistle");
    game.effect<GoalHorn>("GoalHorn", {.replicated = true, .wait_for_confirmation = true, .slack_frames = 8});
    game.system("advance phase", advance_phase);
}

void award_goal(tw::World& world, const tw::Step& step, Team scorer) {
    Score& score = world.modify_resource<Score>();
    ++(scorer == Team::red ? score.red : score.blue);
    if (try_use(world.modify_resource<MatchClock>().next_horn, horn_seconds, step)) {
        step.emit(static_cast<std::uint64_t>(scorer), GoalHorn{scorer});
    }
    if (world.resource<MatchConfig>().balls == 1) tw::set_state(world, Phase::goal);
}

Phase phase_of(const tw::World& world) {
    return tw::current_state<Phase>(world);
}

std::string_view to_string(Phase phase) {
    switch (phase) {
    case Phase::kick_off: return "kick-off";
    case Phase::play: return "play";
    case Phase::goal: return "goal";
    case Phase::full_time: break;
    }
    return "full time";
}

int seconds_left(const tw::World& world, tw::Frame frame, int tick_rate) {
    const tw::Frame played = (frame - world.resource<MatchClock>().started) / tick_rate;
    return static_cast<int>(std::max<tw::Frame>(0, world.resource<MatchConfig>().seconds - played));
}

} // namespace pitch
