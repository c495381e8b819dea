#pragma once

#include "game/simulation.hpp"
#include "rollback/frame_facts.hpp"
#include "rollback/frame_map.hpp"
#include "rollback/history.hpp"
#include "rollback/mismatch.hpp"
#include "rollback/snapshot_stock.hpp"

#include <timewarp/rollback/timeline_options.hpp>

namespace timewarp::detail {

/// The facts of the frames in the window and of those to come. The caller checks that frames are in reach.
class FactLog {
public:
    FactLog(Simulation& simulation, const History& history, const TimelineOptions& options);

    /// `value` is null for an absence, and with the type Schema::alive() that says that the entity was gone.
    void add(Frame frame, const StateType& type, Entity entity, const void* value);

    /// `fill` overwrites a spare snapshot with the new one.
    [[nodiscard]] Status add(const SnapshotData& like, FunctionRef<void(SnapshotData&)> fill);

    /// Makes room for a snapshot in each of so many `frames`: see SnapshotStock.
    void stock(std::size_t frames);

    /// Whether a fact for a frame that has been made awaits check().
    [[nodiscard]] bool stale() const noexcept { return unchecked_from_ != never; }

    /// Compares the new facts with the history up to `now`, and notes where they contradict it.
    void check(Frame now, Mismatch& mismatch);

    [[nodiscard]] bool any_for(Frame frame) const noexcept { return facts_.find(frame) != nullptr; }

    /// Makes the world agree with the facts of a frame that has some, and names those that it revives.
    void apply(Frame frame, FunctionRef<void(Entity)> revived);

    /// A replay must not stop before this frame even if nothing new was said of it. Either a tolerated fact
    /// has yet to take effect, or a fact gave life, and so depends on the graves as well as on the state.
    [[nodiscard]] Frame last_unsettled() const noexcept { return last_unsettled_; }

    /// What the facts say of a value, or null. Valid until the next call.
    [[nodiscard]] const void* stated(Frame frame, const StateType& type, Entity entity) const;

    /// No more will be said of these frames, which are not stale(). A snapshot that only repeats the history
    /// is given up, and its memory serves the next while it is still in the caches.
    void settle(Frame first, Frame last) noexcept;
    /// Copies the snapshots that were given up, from `first` on, out of the history that a replay will
    /// rewrite.
    void recall(Frame first);

    void advance_to(Frame newest, Frame oldest) noexcept;
    void reset(const SnapshotData& start) noexcept;

private:
    static constexpr Frame never = INT64_MAX;
    static constexpr std::size_t max_snapshots_per_frame = 1024;

    [[nodiscard]] FrameFacts& amend(Frame frame);
    [[nodiscard]] SnapshotData* fill_spare(FunctionRef<void(SnapshotData&)> fill);
    [[nodiscard]] bool given_up(Frame frame) const noexcept {
        return frame >= newest_ - window_ && frame <= newest_ && given_up_[frame] == frame;
    }

    Simulation* simulation_;
    Store* store_;
    const History* history_;
    Frame window_;
    bool tolerant_;
    Pool<SnapshotData> snapshots_;
    std::optional<SnapshotStock> stock_;
    FrameMap<FrameFacts> facts_;
    FrameRing<Frame> given_up_; ///< A frame is in its own place if the history stands for its snapshot.
    Frame newest_ = 0;
    Frame unchecked_from_ = never;
    Frame last_unsettled_ = 0;
};

} // namespace timewarp::detail
