#pragma once

#include "sync/frame_receiver.hpp"
#include "sync/lean/auditor.hpp"
#include "sync/snapshot_receiver.hpp"

#include <timewarp/rollback/timeline.hpp>

namespace timewarp::detail {

/// Drives a client's timeline from what the server has said. It never runs more than the window past what is
/// final, so nothing that the server says comes too late to use; after a long gap it jumps instead.
///
/// Each update: take_in(), run_to() as often as wanted, confirm().
class Prediction {
public:
    /// What take_in() came across, and any earlier call that a system threw out of.
    struct News {
        bool malformed = false;
        std::optional<Frame> jumped{}; ///< By how many frames the timeline was reset.
        bool own_input_used = false;
        std::uint64_t own_inputs_guessed = 0; ///< Since the first that was used.
    };

    /// The latest frame from which a timeline could start, if any.
    [[nodiscard]] static std::optional<Frame> starting_point(const FrameReceiver& frames,
                                                             SnapshotReceiver& snapshots);

    /// All must outlive it. One update runs at most `max_frames` fresh frames. `auditor` is null unless
    /// the match is lean.
    Prediction(Timeline& timeline, FrameReceiver& frames, SnapshotReceiver& snapshots, OwnInputs own,
               Frame max_frames, Auditor* auditor);

    /// Resets the timeline to the auditor's jump_target(), or else to the starting_point(). False if the
    /// server's inputs are not of this game.
    [[nodiscard]] bool jump();

    /// Says that a snapshot is being read, so that the memory for it is at hand by take_in().
    void expect_snapshot() const noexcept;

    /// Gives the timeline what has come, and reconciles. `due` is where the simulation ought to be.
    [[nodiscard]] News take_in(Frame due);
    void run_to(Frame due);
    /// Makes final what can be. While `more_under_way`, it waits for up to half the window.
    void confirm(Time now, bool more_under_way);

    /// Those that the last confirm() made final and whose whole state the server gave or vouched for.
    [[nodiscard]] std::span<const Frame> final_frames() const noexcept { return final_frames_; }

private:
    [[nodiscard]] bool must_jump(Frame due);
    void give_inputs();
    void judge_own_inputs(Frame frame, const FrameInputs& inputs);
    void give_snapshots();
    void give_effects();

    Timeline* timeline_;
    FrameReceiver* frames_;
    SnapshotReceiver* snapshots_;
    Auditor* auditor_;
    OwnInputs own_;
    Frame max_frames_;
    Frame frames_left_ = 0;
    Snapshot snapshot_;

    Frame inputs_given_ = 0;
    Frame effects_given_ = 0;
    Frame start_ = 0;
    bool own_input_used_ = false;
    News news_;
    std::vector<Frame> final_frames_;
    std::vector<EmittedEffect> effects_;
};

} // namespace timewarp::detail
