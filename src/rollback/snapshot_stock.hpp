#pragma once

#include "world/snapshot_room.hpp"

#include <timewarp/base/detail/pool.hpp>

namespace timewarp::detail {

/// Keeps a pool supplied with a snapshot for each of so many frames, while those that come are small.
class SnapshotStock {
public:
    SnapshotStock(std::shared_ptr<const Schema> schema, std::size_t frames)
        : schema_(std::move(schema)), room_(*schema_, Tracking::replicated), frames_(frames),
          turns_left_(frames) {}

    /// Whether the pool has one for each frame, or soon will.
    [[nodiscard]] bool suffices() const noexcept { return room_.is_small(); }

    /// Call it for each snapshot that comes.
    void top_up(Pool<SnapshotData>& pool, const SnapshotData& coming) {
        // Those that are lent out get more room as they come back.
        if (room_.note(coming)) turns_left_ = frames_;
        if (turns_left_ == 0 || !room_.is_small()) return;
        --turns_left_;
        pool.stock(frames_, [this] { return std::make_shared<SnapshotData>(schema_); });
        pool.each_spare([this](SnapshotData& spare) { room_.give(spare); });
    }

private:
    std::shared_ptr<const Schema> schema_;
    SnapshotRoom room_;
    std::size_t frames_;
    std::size_t turns_left_;
};

} // namespace timewarp::detail
