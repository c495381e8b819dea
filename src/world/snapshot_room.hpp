#pragma once

#include "world/room.hpp"

#include <timewarp/world/snapshot.hpp>

#include <algorithm>
#include <bit>
#include <vector>

namespace timewarp::detail {

/// Gives each of the snapshots that are filled by turns the room that any has needed, so that they all stop
/// growing soon. A small type starts with room for a few dozen rows, which spares a quiet game its first
/// peaks.
class SnapshotRoom {
public:
    SnapshotRoom(const Schema& schema, Tracking depth) {
        for (const StateType& type : schema.up_to(depth)) rows_.push_back(usual_rows(type.info));
    }

    /// Returns whether `snapshot` needs more room than any before it.
    bool note(const SnapshotData& snapshot) noexcept {
        bool wider = false;
        for (std::size_t type = 0; type < std::min(rows_.size(), snapshot.columns.size()); ++type) {
            const SnapshotColumn& column = snapshot.columns[type];
            if (column.ids.size() <= rows_[type]) continue;
            rows_[type] = std::bit_ceil(column.ids.size());
            small_ = small_ && cheap(column.values.type(), rows_[type]) && rows_[type] <= most_small_rows;
            wider = true;
        }
        return wider;
    }

    /// Whether the room is cheap enough to give to snapshots that may never be filled.
    [[nodiscard]] bool is_small() const noexcept { return small_; }

    void give(SnapshotData& snapshot) const {
        for (std::size_t type = 0; type < rows_.size(); ++type) {
            snapshot.columns[type].ids.reserve(rows_[type]);
            snapshot.columns[type].values.reserve(rows_[type]);
        }
    }

    /// Call it after filling one, and before that too unless its columns are filled whole.
    void keep(SnapshotData& snapshot) {
        note(snapshot);
        give(snapshot);
    }

private:
    static constexpr std::size_t most_small_rows = 512;

    std::vector<std::size_t> rows_; ///< By type.
    bool small_ = true;
};

} // namespace timewarp::detail
