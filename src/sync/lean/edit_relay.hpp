#pragma once

#include "game/interposer.hpp"
#include "sync/lean/edit_coder.hpp"
#include "sync/ring.hpp"
#include "world/snapshot_room.hpp"

#include <timewarp/base/log.hpp>
#include <timewarp/rollback/timeline.hpp>

/// The two ends of the way that the authority's own changes take to a lean client. Each is made at the same
/// place in the frame as on the server, so the later systems work out all that follows from it.
namespace timewarp::detail {

/// A copy of `game`, for one timeline, that runs with `interposer`.
[[nodiscard]] Game interposed(const Game& game, std::shared_ptr<Interposer> interposer);

/// Writes down what a server's edits and authority-only systems change.
class EditTap final : public Interposer {
public:
    /// The log must outlive it.
    EditTap(const Rules& rules, const Log& log);

    /// Call it just before the timeline runs a fresh frame.
    void prepare(const Timeline& timeline);
    /// Call it once, just after. Empty if nothing changed or, with a warning the first time, too much.
    [[nodiscard]] ByteView take();

private:
    void on_frame(Frame frame, World& world) override;
    void before_authority(World& world) override;
    void after_authority(std::size_t place, World& world) override;

    const Log* log_;
    EditCoder coder_;
    SnapshotRoom room_;
    Snapshot unedited_;
    Frame edited_frame_ = -1; ///< The one that starts from unedited_.
    SnapshotData before_;
    Bytes edits_;
    std::optional<BitWriter> out_;
    bool warned_ = false;
};

/// Makes those changes on a client, in each run of their frame.
class EditPlayer final : public Interposer {
public:
    EditPlayer(const Rules& rules, const TimelineOptions& options);

    /// Takes edits that an EditCoder accepts, for a frame whose inputs `timeline` has just taken.
    void give(Timeline& timeline, Frame frame, ByteView edits);

    [[nodiscard]] bool changes(Frame frame) const noexcept override { return edits_.find(frame) != nullptr; }

private:
    void on_frame(Frame frame, World& world) override;
    void on_place(std::size_t place, World& world, std::vector<Entity>* changed) override;

    EditCoder coder_;
    Ring<Bytes> edits_;
    EditRoom room_;
    BitReader in_{ByteView()};
    std::optional<std::size_t> next_place_;
};

} // namespace timewarp::detail
