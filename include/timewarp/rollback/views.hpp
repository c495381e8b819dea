#pragma once

#include <timewarp/base/time.hpp>
#include <timewarp/world/detail/ids.hpp>
#include <timewarp/world/type_key.hpp>

#include <optional>

namespace timewarp {

namespace detail {

class TimelineCore;

/// Each is null if there is no such value, and is valid until the timeline is next asked or changed.
[[nodiscard]] const void* past_value(const TimelineCore& core, Frame frame, Entity entity,
                                     const TypeKey& type);
[[nodiscard]] const void* stated_value(const TimelineCore& core, Frame frame, Entity entity,
                                       const TypeKey& type);

/// One type's values by frame, as `Find` finds them. It lasts as long as its timeline.
template <class T, auto Find> class ValuesByFrame {
public:
    explicit ValuesByFrame(const TimelineCore& core) noexcept : core_(&core) {}

    /// The entity's component at the end of `frame`.
    [[nodiscard]] std::optional<T> at(Frame frame, Entity entity) const {
        return copy_of(Find(*core_, frame, entity, type_key<T>));
    }

    /// The resource at the end of `frame`.
    [[nodiscard]] std::optional<T> at(Frame frame) const {
        return copy_of(Find(*core_, frame, resource_row, resource_key<T>));
    }

private:
    [[nodiscard]] static std::optional<T> copy_of(const void* value) {
        if (value == nullptr) return std::nullopt;
        return *static_cast<const T*>(value);
    }

    const TimelineCore* core_;
};

} // namespace detail

/// One type's values in the states that the window holds, without pending edits. There is nothing for another
/// frame, or where the entity lacked the component.
template <class T> using ComponentHistory = detail::ValuesByFrame<T, detail::past_value>;

/// The values of one type that the authority has stated, by facts or snapshots, for frames in the window or
/// still to come.
template <class T> using ServerSnapshot = detail::ValuesByFrame<T, detail::stated_value>;

} // namespace timewarp
