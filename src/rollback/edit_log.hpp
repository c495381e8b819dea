#pragma once

#include "game/simulation.hpp"
#include "rollback/frame_map.hpp"

#include <timewarp/rollback/timeline_options.hpp>
#include <timewarp/world/edit.hpp>

#include <vector>

namespace timewarp::detail {

/// The edits with which each frame in the window starts, and the ids that edits give out.
class EditLog {
public:
    EditLog(Simulation& simulation, const TimelineOptions& options);

    /// An id from this timeline's range that no edit has had.
    [[nodiscard]] Entity unused_id();

    /// Logs a well-formed edit and carries it out.
    void add(Frame frame, Edit edit);

    void apply(Frame frame) {
        if (const std::vector<Edit>* edits = edits_.find(frame)) apply_all(*edits);
    }

    [[nodiscard]] std::span<const Edit> of(Frame frame) const noexcept;

    void advance_to(Frame oldest) noexcept { edits_.erase(oldest - 1); }
    void reset();

private:
    void apply_all(std::span<const Edit> edits);
    void reserve(Entity entity) noexcept;

    Simulation* simulation_;
    Entity::Origin origin_;
    std::uint64_t next_number_ = 0;
    FrameMap<std::vector<Edit>> edits_;
};

} // namespace timewarp::detail
