#pragma once

#include "verify/frame_trace.hpp"

#include <timewarp/game/game.hpp>

namespace timewarp::detail {

/// Has `twin`, a timeline of the same game, make its next frame with the inputs and edits that `original`
/// did.
void advance_like(Timeline& twin, const Timeline& original);

/// Runs another timeline's frames from nothing but the state before each, as a machine that is sent that
/// state would. A rollback copies values whole, so only this shows a field that `serialize` leaves out.
class Newcomer final : public TimelineListener {
public:
    /// `original` is a run of `game`, and must outlive this.
    Newcomer(const Game& game, const Timeline& original);

    /// Whether the original's latest frame ends as `first_run` did from a copy of the state before it, but
    /// not from that state's encoding. What both lack, such as a fact or a local's memory, thus gives false.
    [[nodiscard]] bool misled_by_encoding(const FrameTrace& first_run);

    /// After true: the run from the encoding.
    [[nodiscard]] const FrameTrace& trace() const noexcept { return misled_; }

private:
    void run_from(const Snapshot& state);

    [[nodiscard]] bool follows_systems() const noexcept override { return true; }
    void on_system(const Timeline& timeline, std::string_view name) override {
        running_.add_stop(timeline, name);
    }

    const Timeline* original_;
    Timeline timeline_;
    Snapshot copied_;
    Snapshot decoded_;
    FrameTrace running_;
    FrameTrace misled_;
};

} // namespace timewarp::detail
