#include "world/lifecycle.hpp"

#include "world/builtins.hpp"

namespace timewarp::detail {
namespace {

/// Moves a living entity's values into a new grave.
void bury(Store& store, Entity entity, Entity went_with) {
    store.graves().dig(entity, went_with);
    for (Column& column : store.columns()) {
        if (const void* value = column.find(entity)) {
            store.graves().bury(column.type().id, value);
            column.remove(entity);
        }
    }
}

void bury_owned(Store& store, Entity owner, FunctionRef<bool(Entity)> spared) {
    const Column& owners = store.column(type_key<Owner>);
    const auto consider = [&](Entity entity, const void* value) {
        if (static_cast<const Owner*>(value)->entity != owner) return;
        if (owners.find(entity) == value && !spared(entity)) bury(store, entity, owner);
    };
    const std::span<const Entity> merged = owners.rows()->ids();
    for (std::size_t row = 0; row < merged.size(); ++row) consider(merged[row], owners.values()[row]);
    const std::span<const Entity> added = owners.new_rows().ids();
    for (std::size_t i = 0; i < added.size(); ++i) consider(added[i], owners.new_rows().value(i));
}

/// The graves serve as the work list, so a long chain of owners needs no deep recursion.
void bury_with_owned(Store& store, Entity entity, Entity went_with, FunctionRef<bool(Entity)> spared) {
    std::size_t next = store.graves().all().size();
    bury(store, entity, went_with);
    for (; next < store.graves().all().size(); ++next) {
        bury_owned(store, store.graves().all()[next].entity, spared);
    }
}

void unbury(Store& store, const Graves& graves, const Graves::Grave& grave) {
    for (const Graves::Part part : graves.parts(grave)) {
        store.column(part.type).add(grave.entity, graves.value(part));
    }
}

/// A hook may despawn in its turn, which moves the graves, so it is given a copy of the value.
void fire_buried_hooks(World& world, std::size_t grave_index) {
    Store& store = store_of(world);
    const Graves::Grave grave = store.graves().all()[grave_index];
    for (std::size_t i = 0; i < grave.part_count; ++i) {
        const Graves::Part part = store.graves().parts(grave)[i];
        const StateType& type = store.schema()[part.type];
        if (type.removal_hooks.empty()) continue;
        const void* value = store.column(part.type).hold(store.graves().value(part));
        for (const auto& hook : type.removal_hooks) hook(world, grave.entity, value);
    }
}

} // namespace

void create(Store& store, Entity entity) {
    store.entities().add(entity, nullptr);
}

void put(Store& store, Column& column, Entity entity, const void* value) {
    if (void* held = column.modify(entity)) {
        assign_value(column.type().info, held, value);
        return;
    }
    column.add(entity, value);
    if (!column.type().required.empty()) {
        add_required(store, column.type(), entity, [](const StateType&) { return true; });
    }
}

void add_required(Store& store, const StateType& type, Entity entity,
                  FunctionRef<bool(const StateType&)> wanted) {
    for (const TypeKey& key : type.required) {
        Column& column = store.column(key);
        if (column.find(entity) != nullptr || !wanted(column.type())) continue;
        column.add(entity, nullptr);
        add_required(store, column.type(), entity, wanted);
    }
}

void remove_with_hooks(World& world, Column& column, Entity entity) {
    if (column.type().removal_hooks.empty()) {
        column.remove(entity);
        return;
    }
    const Store::Borrow borrow(store_of(world)); // which keeps the removed value where it is
    const void* value = column.find(entity);
    if (value == nullptr) return;
    column.remove(entity);
    for (const auto& hook : column.type().removal_hooks) hook(world, entity, value);
}

void despawn_with_hooks(World& world, Entity entity) {
    Store& store = store_of(world);
    const std::size_t first = store.graves().all().size();
    bury_with_owned(store, entity, Entity{}, [](Entity) { return false; });
    if (!store.schema().has_removal_hooks()) return;

    const Store::Borrow borrow(store);
    const std::size_t end = store.graves().all().size();
    for (std::size_t i = first; i < end; ++i) fire_buried_hooks(world, i);
}

void despawn_by_fact(Store& store, Entity entity, FunctionRef<bool(Entity)> spared) {
    // Facts of one frame have no order that means anything, so if its owner goes too, it went with that.
    const auto* owner = static_cast<const Owner*>(store.column(type_key<Owner>).find(entity));
    bury_with_owned(store, entity, owner != nullptr ? owner->entity : Entity{}, spared);
}

void revive(Store& store, const Graves& graves, const Graves::Grave& grave) {
    unbury(store, graves, grave);
    for (const Graves::Grave& other : graves.all()) {
        if (other.went_with == grave.entity && !store.alive(other.entity)) revive(store, graves, other);
    }
}

} // namespace timewarp::detail
