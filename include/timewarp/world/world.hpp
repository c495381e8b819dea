#pragma once

#include <timewarp/math/random.hpp>
#include <timewarp/world/detail/callback.hpp>
#include <timewarp/world/detail/join.hpp>
#include <timewarp/world/detail/store.hpp>
#include <timewarp/world/entity.hpp>
#include <timewarp/world/tracking.hpp>

#include <span>
#include <type_traits>

namespace timewarp {

class World;

namespace detail {
class Simulation;
[[nodiscard]] inline Store& store_of(const World& world) noexcept;
} // namespace detail

/// Leaves out of a query the entities that have any of Ts: `world.each<Health>(without<Shield>, f)`.
template <class... Ts> struct Without {};
/// The value to pass: `without<Shield, Stunned>`.
template <class... Ts> inline constexpr Without<Ts...> without{};

/// The state of a game: entities with components, and resources. Systems write it; all others read.
///
/// References and spans stay valid until the running system returns, or, outside a system, until the
/// timeline is next changed. Look-ups see a new row at once; each() and column() see it from the next system
/// on. Even const calls keep caches, so share spans between threads, not the world. Naming a type that
/// the game has not registered is Misuse.
class World {
public:
    /// Any entity may be asked about, even the null one.
    [[nodiscard]] bool alive(Entity entity) const { return store_.alive(entity); }

    /// False for an entity that is not alive.
    template <class T> [[nodiscard]] bool has(Entity entity) const {
        const detail::Column& column = store_.column(type_key<T>);
        return column.visible_row(entity) != detail::no_row || column.find_new(entity) != nullptr;
    }

    /// Null if the entity is not alive or lacks a T.
    template <class T> [[nodiscard]] const T* find(Entity entity) const {
        const detail::Column& column = merged(type_key<T>);
        const detail::Row row = column.visible_row(entity);
        if (row != detail::no_row) return static_cast<const T*>(column.values().data()) + row;
        return static_cast<const T*>(column.find_new(entity));
    }

    /// Misuse if the entity lacks a T.
    template <class T> [[nodiscard]] const T& get(Entity entity) const {
        const T* value = find<T>(entity);
        if (value == nullptr) fail_missing(entity, type_key<T>);
        return *value;
    }

    /// Like get(), for writing. It saves the old value for rollback, so prefer get() to read.
    template <class T> [[nodiscard]] T& modify(Entity entity) {
        detail::Column& column = store_.column(type_key<T>);
        const detail::Row row = column.visible_row(entity);
        return row != detail::no_row ? column.write<T>(row) : *static_cast<T*>(modify(entity, type_key<T>));
    }

    /// A resource always exists: it starts as its default.
    template <class T> [[nodiscard]] const T& resource() const {
        return *static_cast<const T*>(store_.column(resource_key<T>).values().data());
    }

    /// Like resource(), for writing. It saves the old value for rollback.
    template <class T> [[nodiscard]] T& modify_resource() {
        return *static_cast<T*>(store_.column(resource_key<T>).write_all());
    }

    /// The match's generator, which starts from its seed and rolls back.
    [[nodiscard]] Random& random() { return modify_resource<Random>(); }

    /// Calls f(entity, A&, const B&), or f(A&, const B&), for each entity that has all the types, in
    /// ascending id. Mark as const what is only read: the rest is saved for rollback. Calls may nest.
    ///
    /// Taking A by value does not compile, unless it is an empty tag, since a write to the copy would be
    /// lost. A generic lambda cannot be checked for that: give it `auto&`.
    template <class... Ts, class F> void each(F&& f) { each<Ts...>(without<>, f); }

    /// The same, less the entities that have any of the excluded types.
    template <class... Ts, class... Excluded, class F> void each(Without<Excluded...>, F&& f) {
        detail::Join<Ts...>(store_).from(0, [&](detail::Row, Entity entity, Ts&... values) {
            if (!(has<Excluded>(entity) || ...)) detail::call_with_row(f, entity, values...);
        });
    }

    /// Calls f(a, a's values..., b, b's values...) once for each two entities a < b that have all the types.
    /// As with each(), what is not const must be taken by reference.
    template <class... Ts, class F> void each_pair(F&& f) {
        detail::require_references<F, Entity, Ts&..., Entity, Ts&...>();
        const detail::Join<Ts...> join(store_);
        join.from(0, [&](detail::Row row, Entity a, Ts&... first) {
            join.from(row + 1, [&](detail::Row, Entity b, Ts&... second) {
                if (store_.activity().hiding == detail::Hiding::no || (has<Ts>(a) && ...)) {
                    f(a, first..., b, second...);
                }
            });
        });
    }

    /// On a const world, every type is taken as const.
    template <class... Ts, class F> void each(F&& f) const { reader().each<const Ts...>(f); }

    template <class... Ts, class... Excluded, class F> void each(Without<Excluded...> filter, F&& f) const {
        reader().each<const Ts...>(filter, f);
    }

    template <class... Ts, class F> void each_pair(F&& f) const { reader().each_pair<const Ts...>(f); }

    /// How many entities each() would visit. Unlike a column's size, it leaves out what the running system
    /// has removed.
    template <class... Ts> [[nodiscard]] std::size_t count() const {
        std::size_t found = 0;
        each<Ts...>([&](Entity, const Ts&...) { ++found; });
        return found;
    }

    /// Every T, side by side in ascending id: the fastest way to read (`column<const T>`) or write them all.
    /// Rows that the running system has removed are still among them.
    template <class T> [[nodiscard]] std::span<T> column() {
        detail::Column& column = merged(type_key<T>);
        if constexpr (std::is_const_v<T>) {
            return {static_cast<T*>(column.values().data()), column.values().size()};
        } else {
            return {static_cast<T*>(column.write_all()), column.values().size()};
        }
    }

    template <class T> [[nodiscard]] std::span<const T> column() const { return reader().column<const T>(); }

    /// The entities of column<T>(), row for row.
    template <class T> [[nodiscard]] std::span<const Entity> entities() const {
        return entities(type_key<T>);
    }

    /// Every entity, on the same terms.
    [[nodiscard]] std::span<const Entity> entities() const;

    /// Adds or overwrites a component, and adds what Game::require() asks for with it. Misuse if the entity
    /// is not alive.
    template <class T> void set(Entity entity, const T& value) { set(entity, type_key<T>, &value); }

    /// Calls the hooks of Game::on_remove(). Does nothing if the entity lacks a T.
    template <class T> void remove(Entity entity) { remove(entity, type_key<T>); }

    /// A new entity, numbered by a counter of the whole world's. What a player causes is better made by
    /// spawn_by(), because another's spawn that a client did not foresee shifts this counter.
    template <class... Ts> Entity spawn(const Ts&... values) {
        return furnish(exempt<Ts...> ? create_exempt() : create(), values...);
    }

    /// A new entity whose id follows from `parent` and from how many that has spawned, and so is the same on
    /// client and server whatever else happened. The parent does not own it unless set_owner() says so.
    template <class... Ts> Entity spawn_by(Entity parent, const Ts&... values) {
        return furnish(exempt<Ts...> ? create_exempt() : create_by(parent), values...);
    }

    /// A new entity with the given id. Misuse if that is alive; a dead one starts a clean new life.
    template <class... Ts> Entity spawn_as(Entity entity, const Ts&... values) {
        return furnish(create_as(entity), values...);
    }

    /// Hides the entity at once, with all that it owns. Does nothing if it is not alive.
    void despawn(Entity entity);

    /// Makes `entity` go when `owner` is despawned, and come back if that is revived. Both must be alive.
    /// The null entity as owner sets it free.
    void set_owner(Entity entity, Entity owner);
    /// The null entity if it has no owner, or is not alive.
    [[nodiscard]] Entity owner(Entity entity) const;

    /// Says that the entity's move in this frame is a jump, which smoothing must not draw as motion. Misuse
    /// if it is not alive.
    void teleported(Entity entity);

    /// Changes, modulo 256, with each call of teleported().
    [[nodiscard]] std::uint8_t teleport_count(Entity entity) const;

    /// @name Untyped forms
    /// For types that were described at run time. A resource is reached by its key and the null entity.
    /// @{
    [[nodiscard]] const void* find(Entity entity, const TypeKey& type) const;
    [[nodiscard]] void* modify(Entity entity, const TypeKey& type);
    void set(Entity entity, const TypeKey& type, const void* value);
    void remove(Entity entity, const TypeKey& type);
    [[nodiscard]] std::span<const Entity> entities(const TypeKey& type) const;
    /// @}

private:
    friend class detail::Simulation;
    friend detail::Store& detail::store_of(const World& world) noexcept;

    explicit World(std::shared_ptr<const detail::Schema> schema);

    /// An entity outside rollback is one machine's own, and must not use up an id that all agree on.
    template <class... Ts> static constexpr bool exempt = (std::is_same_v<Ts, OutsideRollback> || ...);

    /// For the queries over const types, which write nothing.
    [[nodiscard]] World& reader() const noexcept { return const_cast<World&>(*this); }

    /// Outside a system, whatever hands out a reference merges first, so that no later read moves it.
    [[nodiscard]] detail::Column& merged(const TypeKey& type) const {
        store_.merge();
        return store_.column(type);
    }

    template <class... Ts> Entity furnish(Entity entity, const Ts&... values) {
        (give(entity, type_key<Ts>, &values), ...);
        return entity;
    }

    /// Like set(), for the entity that has just been made, which needs no looking for.
    void give(Entity entity, const TypeKey& type, const void* value);

    [[nodiscard]] Entity create();
    [[nodiscard]] Entity create_exempt();
    [[nodiscard]] Entity create_by(Entity parent);
    [[nodiscard]] Entity create_as(Entity entity);
    [[noreturn]] void fail_missing(Entity entity, const TypeKey& type) const;

    mutable detail::Store store_;
};

inline detail::Store& detail::store_of(const World& world) noexcept {
    return world.store_;
}

} // namespace timewarp
