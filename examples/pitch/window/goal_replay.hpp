#pragma once

#include "pitch/window/scene.hpp"

#include <timewarp/record/clip_recorder.hpp>
#include <timewarp/record/playback.hpp>

namespace pitch {

/// Shows each goal again, slowly, in a corner, while the match goes on.
class GoalReplay {
public:
    /// Call it after each of the live scene's updates, with that one's timeline and cues.
    void update(const tw::Timeline& live, std::span<const Cue> cues, tw::Time now);
    void draw(const Canvas& canvas) const;

private:
    void start(const tw::Timeline& live);

    tw::ClipRecorder recorder_;
    std::optional<Cue> goal_; ///< The one that is waited for or shown.
    std::optional<tw::Playback> playback_;
    std::optional<Scene> scene_;
};

} // namespace pitch
