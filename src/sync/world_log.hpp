#pragma once

#include "sync/entity_versions.hpp"
#include "sync/record_coder.hpp"
#include "world/snapshot_room.hpp"

#include <timewarp/base/log.hpp>
#include <timewarp/rollback/timeline.hpp>

namespace timewarp::detail {

/// The server's record of its world at each snapshot, shared by the replicators of all its clients, so that
/// an entity is compared and encoded once however many they are.
class WorldLog {
public:
    /// The timeline and the log must outlive it.
    WorldLog(const Timeline& timeline, const Log& log);

    /// Takes in the timeline's present state. A world over the limits of EntityVersions is misuse.
    void capture();

    /// Of the last capture().
    [[nodiscard]] Frame frame() const noexcept { return current_.frame(); }
    /// No baseline may be earlier than this.
    [[nodiscard]] Frame horizon() const noexcept { return frame() - history_; }
    [[nodiscard]] const EntityVersions& versions() const noexcept { return versions_; }

    /// Writes an entity's record at `frame` against its record at `baseline`, if any. False, with a warning
    /// the first time and `out` half written, if it holds a number that is not finite.
    [[nodiscard]] bool write(BitWriter& out, Handle handle, Frame frame, std::optional<Frame> baseline);

private:
    void find_changes();

    const Timeline* timeline_;
    const Log* log_;
    Frame history_;
    RecordCoder coder_;
    EntityVersions versions_;
    SnapshotRoom room_;
    Snapshot previous_;
    Snapshot current_;
    std::vector<Entity> changed_;
    Frame tidied_ = 0;
    bool warned_ = false;
};

} // namespace timewarp::detail
