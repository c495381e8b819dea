#include "pitch/window/goal_replay.hpp"

#include "pitch/rules/rules.hpp"
#include "pitch/window/stadium.hpp"

#include <algorithm>
#include <cmath>

namespace pitch {
namespace {

constexpr double seconds_before = 1.3;
constexpr double seconds_after = 0.3;
constexpr double replay_speed = 0.4;
constexpr Vec2 inset_half_size{9, 5.2F};
constexpr float inset_zoom = 0.8F;

tw::Frame frames_in(double seconds, const tw::Timeline& timeline) {
    return std::llround(seconds * timeline.clock().tick_rate);
}

} // namespace

void GoalReplay::update(const tw::Timeline& live, std::span<const Cue> cues, tw::Time now) {
    recorder_.follow(live);
    for (const Cue& cue : cues) {
        const bool play_stops = live.world().resource<MatchConfig>().balls == 1;
        if (!goal_ && play_stops && cue.kind == Cue::Kind::goal && cue.phase == tw::EffectPhase::confirmed)
            goal_ = cue;
    }
    if (!goal_) return;
    if (!playback_) {
        const tw::Frame since = live.frame() - goal_->frame;
        if (since >= 0 && since < frames_in(seconds_after, live)) return;
        start(live);
    }

    if (!playback_ || playback_->finished()) {
        goal_.reset();
        playback_.reset();
        return;
    }
    playback_->update(now);
    scene_->update(playback_->timeline(), playback_->time(), playback_->fraction(), {}, {});
}

/// A goal goes without its replay if the clip does not reach it, as after a resynchronisation.
void GoalReplay::start(const tw::Timeline& live) {
    const tw::Result<tw::Recording> clip = recorder_.clip();
    const tw::FrameInputs* inputs = live.inputs(live.frame());
    if (!clip || inputs == nullptr) return;
    const RulesOptions rules{.tick_rate = live.clock().tick_rate,
                             .players = static_cast<int>(inputs->players.size())};
    tw::Result<tw::Playback> playback = tw::Playback::start(make_game(rules), *clip);
    if (!playback || playback->seek(goal_->frame - frames_in(seconds_before, live)) != tw::Status::ok) return;

    playback_ = *std::move(playback);
    playback_->set_speed(replay_speed);
    scene_.emplace();
}

void GoalReplay::draw(const Canvas& canvas) const {
    if (!playback_) return;
    // It stands in the scorers' own half, which the play has left, and follows the ball.
    const Vec2 centre{-forward(goal_->team) * (field::half_length - inset_half_size.x - 2),
                      field::half_width - inset_half_size.y + 2};
    const Vec2 ball = scene_->position(ball_id(0)).value_or(Vec2{});
    const Vec2 reach =
        Vec2{field::half_length + 3, field::half_width + 1} - inset_half_size * (1 / inset_zoom);
    const Vec2 focus{std::clamp(ball.x, -reach.x, reach.x), std::clamp(ball.y, -reach.y, reach.y)};

    const Vec2 border{0.2F, 0.2F};
    canvas.box(centre - inset_half_size - border, centre + inset_half_size + border, colours::white, 0.3F);
    canvas.box(centre - inset_half_size, centre + inset_half_size, colours::black);
    canvas.inset(centre, inset_half_size, focus, inset_zoom, [&](const Canvas& inner) {
        draw_stadium(inner, 0, 0);
        scene_->draw(inner, playback_->timeline());
    });
    const Vec2 corner = centre - inset_half_size;
    canvas.box(corner, corner + Vec2{5, 1.5F}, colours::white);
    canvas.text(corner + Vec2{2.4F, 0.7F}, 1.1F, colours::black, "REPLAY");
}

} // namespace pitch
