#include "sync/world_log.hpp"

#include "sync/protocol.hpp"

#include <algorithm>

namespace timewarp::detail {

WorldLog::WorldLog(const Timeline& timeline, const Log& log)
    : timeline_(&timeline), log_(&log), history_(history_frames(timeline.clock().tick_rate)),
      coder_(*rules_of(timeline)->schema), room_(*rules_of(timeline)->schema, Tracking::replicated),
      previous_(make_snapshot(rules_of(timeline)->schema)), current_(previous_) {
    changed_.reserve(256);
}

void WorldLog::capture() {
    std::swap(previous_, current_);
    static_cast<void>(timeline_->snapshot_into(current_, timeline_->frame())); // the present is always held
    room_.keep(data_of(current_));
    find_changes();

    for (const Entity entity : changed_) {
        std::optional<ByteView> record;
        if (!entity || std::ranges::binary_search(current_.entities(), entity)) {
            record = coder_.record_of(data_of(current_), entity);
        }
        if (!versions_.add(entity, frame(), record)) {
            fail("the world is too large to replicate: it may have 1,048,575 entities, and two seconds of "
                 "its changes may take 1 GiB. Make fewer types replicated, or lower the snapshot rate.");
        }
    }
    if (frame() - tidied_ >= history_ / 8) {
        versions_.forget_before(horizon());
        tidied_ = frame();
    }
}

void WorldLog::find_changes() {
    changed_.clear();
    const SnapshotData& before = data_of(previous_);
    const SnapshotData& after = data_of(current_);
    for (const StateType& type : after.schema->up_to(Tracking::replicated)) {
        visit_differences(before.columns[type.id].view(), after.columns[type.id].view(), Sameness::encoding,
                          [&](Entity entity, const void*, const void*) {
                              changed_.push_back(entity);
                              return true;
                          });
    }
    std::ranges::sort(changed_);
    changed_.erase(std::unique(changed_.begin(), changed_.end()), changed_.end());
}

bool WorldLog::write(BitWriter& out, Handle handle, Frame frame, std::optional<Frame> baseline) {
    const StateType* unfit = coder_.write(out, *versions_.at(handle, frame).record,
                                          baseline ? versions_.at(handle, *baseline).record : std::nullopt);
    if (unfit != nullptr && !std::exchange(warned_, true)) {
        const Entity entity = versions_.entity(handle);
        log_->write(LogLevel::error,
                    {"\"", unfit->name, "\" of ", entity ? "entity " + to_string(entity) : "the resources",
                     " holds a NaN or an infinity. Clients get nothing of it until it is finite."});
    }
    return unfit == nullptr;
}

} // namespace timewarp::detail
