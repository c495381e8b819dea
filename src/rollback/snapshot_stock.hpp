#pragma once

#include "world/snapshot_room.hpp"

#include <timewarp/base/detail/pool.hpp>

#include <utility>

namespace timewarp::detail {

/// Keeps a pool supplied with a snapshot for each of so many frames, while those that come are small.
class SnapshotStock {
public:
    SnapshotStock(std::shared_ptr<const Schema> schema, std::size_t frames)
        : schema_(std::move(schema)), room_(*schema_, Tracking::replicated), frames_(frames),
          turns_left_(frames) {}

    /// Whether it keeps the pool supplied for so many `frames`.
    [[nodiscard]] bool suffices_for(Frame frames) const noexcept {
        return room_.is_small() && std::cmp_greater_equal(frames_, frames);
    }

    /// The next top_up() makes room for this one too. Those that are lent out get it as they come back.
    void note(const SnapshotData& snapshot) noexcept {
        if (room_.note(snapshot)) turns_left_ = frames_;
    }

    /// Call it for each snapshot that comes.
    void top_up(Pool<SnapshotData>& pool, const SnapshotData& coming) {
        note(coming);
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
