#include "pitch/rules/parts.hpp"

namespace pitch {
namespace {

struct MatchPhase {
    Phase phase = Phase::kick_off;
    tw::Frame since = 0;

    template <class Archive> void serialize(Archive& archive) {
        archive(CEREAL_NVP(phase), CEREAL_NVP(since));
    }
};

constexpr float kick_off_seconds = 0.75F;
constexpr float goal_seconds = 1.5F;
constexpr float full_time_seconds = 5;
constexpr float horn_seconds = 1;

void enter(tw::World& world, const tw::Step& step, Phase phase) {
    world.modify_resource<MatchPhase>() = {phase, step.frame()};
    if (phase == Phase::kick_off) {
        line_up_footballers(world, step);
        place_balls(world);
        world.each<const Dart>([&](tw::Entity dart, const Dart&) { world.despawn(dart); });
    } else if (phase != Phase::goal) {
        step.emit(static_cast<std::uint64_t>(phase), Whistle{.full_time = phase == Phase::full_time});
    }
}

void start_match(tw::World& world, const tw::Step& step) {
    world.modify_resource<Score>() = {};
    world.modify_resource<MatchClock>() = {.started = step.frame()};
    enter(world, step, Phase::kick_off);
}

bool time_is_up(const tw::World& world, const tw::Step& step) {
    const tw::Frame played = step.frame() - world.resource<MatchClock>().started;
    return played >= world.resource<MatchConfig>().seconds * frames_in(1, step);
}

void advance_phase(tw::World& world, const tw::Step& step) {
    step.each_command<Restart>([&](const Restart&) { start_match(world, step); });

    const MatchPhase now = world.resource<MatchPhase>();
    const auto lasted = [&](float seconds) { return step.frame() - now.since >= frames_in(seconds, step); };
    if (now.phase == Phase::full_time) {
        if (lasted(full_time_seconds)) start_match(world, step);
    } else if (time_is_up(world, step)) {
        enter(world, step, Phase::full_time);
    } else if (now.phase == Phase::kick_off && lasted(kick_off_seconds)) {
        enter(world, step, Phase::play);
    } else if (now.phase == Phase::goal && lasted(goal_seconds)) {
        enter(world, step, Phase::kick_off);
    }
}

} // namespace

void add_phases(tw::Game& game) {
    game.resource<MatchPhase>("MatchPhase");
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
    if (world.resource<MatchConfig>().balls == 1) enter(world, step, Phase::goal);
}

Phase phase_of(const tw::World& world) {
    return world.resource<MatchPhase>().phase;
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
