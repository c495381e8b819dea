#include "world/builtins.hpp"
#include "world/lifecycle.hpp"

#include <timewarp/world/detail/ids.hpp>
#include <timewarp/world/world.hpp>

namespace timewarp {
namespace {

void require_alive(const World& world, Entity entity, std::string_view call) {
    if (world.alive(entity)) return;
    detail::fail(call, " was given entity ", to_string(entity),
                 ", which is not alive. Check world.alive(e) first.");
}

/// The entity's T, which it is given if it has none.
template <class T> T& obtain(World& world, Entity entity) {
    if (!world.has<T>(entity)) world.set(entity, T{});
    return world.modify<T>(entity);
}

/// Counts on from `count` to the first id that is free, and makes that entity.
template <class Count, class IdOf> Entity create_next(detail::Store& store, Count& count, const IdOf& id_of) {
    Entity entity = id_of(count++);
    while (store.alive(entity)) entity = id_of(count++);
    detail::create(store, entity);
    return entity;
}

} // namespace

World::World(std::shared_ptr<const detail::Schema> schema) : store_(std::move(schema)) {}

const void* World::find(Entity entity, const TypeKey& type) const {
    return merged(type).find(entity);
}

void* World::modify(Entity entity, const TypeKey& type) {
    void* value = store_.column(type).modify(entity);
    if (value == nullptr) fail_missing(entity, type);
    return value;
}

void World::set(Entity entity, const TypeKey& type, const void* value) {
    detail::Column& column = store_.column(type);
    if (!type.resource) require_alive(*this, entity, "world.set");
    detail::put(store_, column, type.resource ? detail::resource_row : entity, value);
}

void World::remove(Entity entity, const TypeKey& type) {
    if (type.resource) detail::fail("a resource always exists and cannot be removed. Set it to its default.");
    detail::remove_with_hooks(*this, store_.column(type), entity);
}

std::span<const Entity> World::entities(const TypeKey& type) const {
    return merged(type).rows()->ids();
}

std::span<const Entity> World::entities() const {
    return entities(type_key<detail::Alive>);
}

void World::despawn(Entity entity) {
    if (alive(entity)) detail::despawn_with_hooks(*this, entity);
}

void World::set_owner(Entity entity, Entity owner) {
    require_alive(*this, entity, "world.set_owner");
    if (!owner) {
        remove<detail::Owner>(entity);
        return;
    }
    require_alive(*this, owner, "world.set_owner");
    set(entity, detail::Owner{owner});
}

Entity World::owner(Entity entity) const {
    const auto* owner = find<detail::Owner>(entity);
    return owner != nullptr ? owner->entity : Entity{};
}

void World::teleported(Entity entity) {
    require_alive(*this, entity, "world.teleported");
    ++obtain<detail::TeleportCount>(*this, entity).count;
}

std::uint8_t World::teleport_count(Entity entity) const {
    const auto* teleports = find<detail::TeleportCount>(entity);
    return teleports != nullptr ? teleports->count : std::uint8_t{0};
}

void World::give(Entity entity, const TypeKey& type, const void* value) {
    detail::Column& column = store_.column(type);
    if (column.new_rows().ends_with(entity) || !column.type().required.empty()) {
        detail::put(store_, column, entity, value);
    } else {
        column.add(entity, value);
    }
}

Entity World::create() {
    return create_next(store_, modify_resource<detail::SpawnCount>().count, [](std::uint32_t count) {
        return detail::numbered_id(Entity::Origin::system, count);
    });
}

Entity World::create_exempt() {
    const Entity entity = detail::exempt_id(store_.draw_exempt_number());
    detail::create(store_, entity);
    return entity;
}

Entity World::create_by(Entity parent) {
    const auto child = [&](std::uint64_t count) { return detail::derived_id(parent, count); };
    if (alive(parent)) return create_next(store_, obtain<detail::SpawnCount>(*this, parent).count, child);

    // The counter went with the parent, as when a rock is despawned and then splits. Its last children take
    // the free ids of a series that the counter never reaches.
    std::uint64_t count = std::uint64_t{1} << 32;
    return create_next(store_, count, child);
}

Entity World::create_as(Entity entity) {
    if (!entity) detail::fail("world.spawn_as was given the null entity. Choose an id with Entity::from_id.");
    if (alive(entity)) {
        detail::fail("world.spawn_as was given entity ", to_string(entity),
                     ", which is alive. Despawn it first, or choose another id.");
    }
    detail::create(store_, entity);
    return entity;
}

void World::fail_missing(Entity entity, const TypeKey& type) const {
    const std::string& name = store_.column(type).type().name;
    detail::fail("entity ", to_string(entity),
                 alive(entity) ? " has no \"" : " is not alive, so it has no \"", name,
                 "\". Check with world.has or world.find first.");
}

} // namespace timewarp
