#pragma once

#include "sync/peers/roster.hpp"
#include "sync/ring.hpp"
#include "world/snapshot_room.hpp"

#include <timewarp/game/game.hpp>
#include <timewarp/rollback/timeline.hpp>

#include <optional>

namespace timewarp::detail::peers {

inline constexpr Frame max_checksum_interval = 65'536;

struct SharedMatchOptions {
    std::uint64_t seed = 0;
    Encoded config{};
    Frame window = 1;
    Frame checksum_interval = 0; ///< 0 for no checks.
    bool recoverable = false;    ///< Whether adopt() may be called.
};

/// A timeline that every machine runs from the same sealed frames. It confirms those that have been run, and
/// keeps the latest checked states, for a dispute. The game must outlive it.
class SharedMatch {
public:
    /// A confirmed, reconciled state.
    struct Checked {
        std::uint64_t checksum = 0;
        Snapshot state;
    };

    SharedMatch(const Game& game, const SharedMatchOptions& options);

    [[nodiscard]] Timeline& timeline() noexcept { return timeline_; }
    [[nodiscard]] const Timeline& timeline() const noexcept { return timeline_; }
    [[nodiscard]] Frame sealed() const noexcept { return sealed_; }

    /// Jumps to another machine's confirmed state, whose frame had these inputs.
    [[nodiscard]] Status load(const Snapshot& state, const FrameInputs& inputs);
    /// Gives the frame after sealed() its inputs for good. The timeline has those of `known` already.
    /// `too_far` if it is a minute past the clock.
    [[nodiscard]] Status seal(const FrameInputs& inputs, Seats known = 0);

    /// Whether the timeline can take every input that members may have sent past sealed().
    [[nodiscard]] bool has_room_for_streams() const noexcept;

    /// Starts an update: forgets the last one's corrections and final frames, and rolls back if need be.
    void reconcile();
    void run_frame();
    [[nodiscard]] std::span<const Frame> final_frames() const noexcept { return final_frames_; }

    [[nodiscard]] Frame checksum_interval() const noexcept { return interval_; }
    /// The latest frame that has been checked, or -1.
    [[nodiscard]] Frame last_checked() const noexcept { return last_checked_; }
    /// Null unless the frame was checked, about two seconds ago at most.
    [[nodiscard]] const Checked* checked(Frame frame) const noexcept;

    /// Takes another machine's confirmed state as the truth. What is final here stays, and the frame after it
    /// becomes what that state leads to. Returns the first frame that will be right, unless the state is too
    /// old to be of use.
    Frame adopt(Snapshot state);
    /// The frame that an adopted state has corrected since the last call, if any.
    [[nodiscard]] std::optional<Frame> take_recovery() noexcept {
        return std::exchange(recovered_, std::nullopt);
    }

private:
    void confirm();
    void note_final_frames();
    void give_room();
    void apply_adopted();
    [[nodiscard]] std::optional<Snapshot> run_on(const Snapshot& state, Frame to) const;

    const Game* game_;
    Timeline timeline_;
    Frame sealed_ = 0;
    Frame declared_ = -1; ///< Final, though perhaps not reconciled yet.
    Frame noted_ = -1;
    std::vector<Frame> final_frames_;

    const Coverage coverage_ = Coverage::everything();
    Frame interval_;
    Ring<Checked> checked_;
    SnapshotRoom room_;
    Frame last_checked_ = -1;

    std::optional<Ring<FrameInputs>> log_;
    std::optional<Snapshot> adopted_;
    std::optional<Frame> recovered_;
};

} // namespace timewarp::detail::peers
