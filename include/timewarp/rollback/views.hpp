#pragma once

#include <timewarp/base/time.hpp>
#include <timewarp/world/detail/ids.hpp>
#include <timewarp/world/type_key.hpp>

#include <optional>

namespace timewarp {

class Timeline;

namespace detail {

class TimelineCore;

/// Each is null if there is no such value, and is valid until the timeline is next asked or changed.
[[nodiscard]] const void* past_value(const TimelineCore& core, Frame frame, Entity entity,
                                     const TypeKey& type);
[[nodiscard]] const void* stated_value(const TimelineCore& core, Frame frame, Entity entity,
                                       const TypeKey& type);

template <class T> [[nodiscard]] std::optional<T> copy_if_any(const void* value) {
    if (value == nullptr) return std::nullopt;
    return *static_cast<const T*>(value);
}

} // namespace detail

/// One type's values in the states that the window holds, without pending edits. Timeline::history() gives
/// this view, which lasts as long as its timeline.
template <class T> class ComponentHistory {
public:
    /// The entity's component at the end of `frame`. Nothing if it had none, or the window lacks the frame.
    [[nodiscard]] std::optional<T> at(Frame frame, Entity entity) const {
        return detail::copy_if_any<T>(detail::past_value(*core_, frame, entity, type_key<T>));
    }

    /// The resource at the end of `frame`. Nothing if the window lacks the frame.
    [[nodiscard]] std::optional<T> at(Frame frame) const {
        return detail::copy_if_any<T>(
            detail::past_value(*core_, frame, detail::resource_row, resource_key<T>));
    }

private:
    friend class Timeline;

    explicit ComponentHistory(const detail::TimelineCore& core) noexcept : core_(&core) {}

    const detail::TimelineCore* core_;
};

/// The values of one type that the authority has stated, by facts or snapshots, for frames in the window or
/// still to come. Timeline::server_snapshot() gives this view, which lasts as long as its timeline.
template <class T> class ServerSnapshot {
public:
    /// The entity's component at the end of `frame`. Nothing if no value was stated for that very frame.
    [[nodiscard]] std::optional<T> at(Frame frame, Entity entity) const {
        return detail::copy_if_any<T>(detail::stated_value(*core_, frame, entity, type_key<T>));
    }

    /// The resource at the end of `frame`. Nothing on the same terms.
    [[nodiscard]] std::optional<T> at(Frame frame) const {
        return detail::copy_if_any<T>(
            detail::stated_value(*core_, frame, detail::resource_row, resource_key<T>));
    }

private:
    friend class Timeline;

    explicit ServerSnapshot(const detail::TimelineCore& core) noexcept : core_(&core) {}

    const detail::TimelineCore* core_;
};

} // namespace timewarp
