#pragma once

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
        for (const StateType& type : schema.up_to(depth)) {
            rows_.push_back(type.resource() ? 1 : std::min<std::size_t>(32, 1024 / type.info.size));
        }
    }

    /// Call it after filling one, and before that too unless its columns are filled whole.
    void keep(SnapshotData& snapshot) {
        for (std::size_t type = 0; type < rows_.size(); ++type) {
            SnapshotColumn& column = snapshot.columns[type];
            if (column.ids.size() > rows_[type]) rows_[type] = std::bit_ceil(column.ids.size());
            column.ids.reserve(rows_[type]);
            column.values.reserve(rows_[type]);
        }
    }

private:
    std::vector<std::size_t> rows_; ///< By type.
};

} // namespace timewarp::detail
