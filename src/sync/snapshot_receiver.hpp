#pragma once

#include "sync/arrivals.hpp"
#include "sync/entity_versions.hpp"
#include "sync/protocol.hpp"
#include "world/snapshot_room.hpp"

#include <timewarp/game/detail/rules.hpp>

namespace timewarp::detail {

/// Reads what a Replicator sends, in any order, and makes snapshots that say all that is known and no more.
class SnapshotReceiver {
public:
    /// The rules must outlive it.
    explicit SnapshotReceiver(const Rules& rules);

    /// Whether a packet for `frame` is too old to be read.
    [[nodiscard]] bool stale(Frame frame) const noexcept { return frame < newest_ - history_ / 2; }
    /// Reads a part, which ends its packet, of a frame that is not stale().
    [[nodiscard]] Reading read_part(BitReader& in, Frame frame, std::size_t part, Time now);
    /// Reads the checksum that ends a lean packet, of such a frame.
    [[nodiscard]] Reading read_checksum(BitReader& in, Frame frame, Time now);
    /// Reads what Replicator::write_bulk() wrote.
    [[nodiscard]] Reading read_bulk(BitReader& in, Time now);

    /// In a lean match, a packet or a note is of this stint. Each of state replication starts from nothing.
    void enter_stint(Frame stint);
    /// The latest that has been entered.
    [[nodiscard]] Frame stint() const noexcept { return stint_; }

    /// The latest frame of which a part has come, or -1.
    [[nodiscard]] Frame newest() const noexcept { return newest_; }
    /// How many frames have had a part come.
    [[nodiscard]] std::uint64_t frames_heard() const noexcept { return frames_heard_; }
    [[nodiscard]] Arrivals& arrivals() noexcept { return arrivals_; }

    /// Whether there is a world to start from at `frame`.
    [[nodiscard]] bool has_world(Frame frame) const noexcept;

    /// Overwrites `snapshot` with what is known of `frame`, taking the entities that it did not list as
    /// `unlisted`.
    void fill(Snapshot& snapshot, Frame frame, Unlisted unlisted);

    /// Says that read_part() will soon be called.
    void expect_part() const noexcept { versions_.prefetch_nodes(); }

private:
    struct Name {
        Entity entity;
        Frame given = -1;
        Handle ours = 0; ///< What versions_ last called it.
    };

    Arrival& note_part(Frame frame, std::size_t part, bool last, Time now);
    void read_entries(BitReader& in, Frame frame, Frame baseline);
    void read_whole(BitReader& in, Frame frame, Handle handle);
    void read_delta(BitReader& in, Frame frame, Handle handle, Frame baseline);
    std::optional<Handle> keep(BitReader& in, Entity entity, Frame frame, std::optional<ByteView> record);

    Frame history_;
    RecordCoder coder_;
    SnapshotRoom room_;
    EntityVersions versions_;
    std::vector<Name> names_; ///< By the server's handle.
    Arrivals arrivals_;
    Frame newest_ = -1;
    Frame tidied_ = 0;
    Frame stint_ = 0;
    std::uint64_t frames_heard_ = 0;
};

} // namespace timewarp::detail
