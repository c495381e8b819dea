#pragma once

#include <timewarp/base/status.hpp>
#include <timewarp/world/detail/ids.hpp>
#include <timewarp/world/edit.hpp>
#include <timewarp/world/type_key.hpp>

namespace timewarp {

class Timeline;

namespace detail {
class TimelineCore;
}

/// Changes the world from outside the systems. Timeline::world() shows a change at once; it is logged, and
/// made again at the start of the next frame in every replay. One for an entity that is not alive then is
/// skipped. A Tracking::none value is changed at once and not logged.
///
/// Timeline::edit() gives this handle, which lasts as long as its timeline. Using it from a system or a
/// listener is Misuse.
class Editor {
public:
    /// A new entity, with an id from the range of the timeline's Role.
    template <class... Ts> Entity spawn(const Ts&... values) { return spawn_as(unused_id(), values...); }

    /// A new entity with the given id. Misuse if that is alive.
    template <class... Ts> Entity spawn_as(Entity entity, const Ts&... values) {
        (require(type_key<Ts>), ...);
        create(entity);
        (set(entity, values), ...);
        return entity;
    }

    /// Adds or overwrites a component.
    template <class T> void set(Entity entity, const T& value) { set(entity, type_key<T>, &value); }
    /// Overwrites a resource.
    template <class T> void set_resource(const T& value) {
        set(detail::resource_row, resource_key<T>, &value);
    }
    /// Does nothing if the entity lacks a T. Removal hooks are called, as for a system.
    template <class T> void remove(Entity entity) { remove(entity, type_key<T>); }
    /// Takes all that the entity owns with it. Does nothing if it is not alive.
    void despawn(Entity entity);

    /// As World::set_owner(), except that neither need be alive.
    void set_owner(Entity entity, Entity owner);
    /// As World::teleported(): call it with an edit that moves the entity.
    void teleported(Entity entity);

    /// Makes an edit that came from Timeline::edits() of a timeline of this game. One that could not have
    /// gives Status::malformed.
    [[nodiscard]] Status apply(const Edit& edit);

    /// @name Untyped forms
    /// For types that were described at run time. A resource is set by its key, with any entity.
    /// @{
    void set(Entity entity, const TypeKey& type, const void* value);
    void remove(Entity entity, const TypeKey& type);
    /// @}

private:
    friend class Timeline;

    explicit Editor(detail::TimelineCore& core) noexcept : core_(&core) {}

    [[nodiscard]] Entity unused_id();
    void require(const TypeKey& type) const;
    void create(Entity entity);

    detail::TimelineCore* core_;
};

} // namespace timewarp
