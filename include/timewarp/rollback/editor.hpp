#pragma once

#include <timewarp/base/status.hpp>
#include <timewarp/world/detail/ids.hpp>
#include <timewarp/world/edit.hpp>
#include <timewarp/world/type_key.hpp>

namespace timewarp {

namespace detail {
class TimelineCore;
}

/// Changes the world from outside the systems. Timeline::world() shows a change at once; it is logged, and
/// made again at the start of the next frame in every replay. One for an entity that is not alive then is
/// skipped.
class Editor {
public:
    /// Editors are made by Timeline::edit(), and last as long as their timeline.
    explicit Editor(detail::TimelineCore& core) noexcept : core_(&core) {}

    /// A new entity, with an id from the range of the timeline's Role.
    template <class... Ts> Entity spawn(const Ts&... values) { return spawn_as(unused_id(), values...); }

    /// A new entity with the given id. Misuse if that is alive.
    template <class... Ts> Entity spawn_as(Entity entity, const Ts&... values) {
        (require(type_key<Ts>), ...);
        create(entity);
        (set(entity, values), ...);
        return entity;
    }

    template <class T> void set(Entity entity, const T& value) { set(entity, type_key<T>, &value); }
    template <class T> void set_resource(const T& value) {
        set(detail::resource_row, resource_key<T>, &value);
    }
    template <class T> void remove(Entity entity) { remove(entity, type_key<T>); }
    void despawn(Entity entity);

    /// As World::set_owner() and World::teleported().
    void set_owner(Entity entity, Entity owner);
    void teleported(Entity entity);

    /// Makes an edit that came from Timeline::edits() of a timeline of this game. One that could not have
    /// gives Status::malformed.
    [[nodiscard]] Status apply(const Edit& edit);

    /// @name Untyped forms
    /// @{
    void set(Entity entity, const TypeKey& type, const void* value);
    void remove(Entity entity, const TypeKey& type);
    /// @}

private:
    [[nodiscard]] Entity unused_id();
    void require(const TypeKey& type) const;
    void create(Entity entity);

    detail::TimelineCore* core_;
};

} // namespace timewarp
