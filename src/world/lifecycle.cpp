#include "world/lifecycle.hpp"

#include "world/builtins.hpp"

#include <timewarp/codec/detail/inline.hpp>

#include <algorithm>

namespace timewarp::detail {
namespace {

/// Moves a living entity's values into a new grave.
TIMEWARP_FLATTEN void bury(Store& store, Entity entity, Entity went_with) {
    store.graves().dig(entity, went_with);
    for (Column& column : store.columns()) {
        if (column.empty() || column.type().resource()) continue;
        if (const Row row = column.visible_row(entity); row != no_row) {
            store.graves().bury(column.type().id, column.values()[row]);
            column.hide(row);
        } else if (const void* value = column.find_new(entity)) {
            store.graves().bury(column.type().id, value);
            column.remove(entity);
        }
    }
}

/// Lists the living entities whose owners are among the ascending `owners`.
void list_owned(const Column& column, std::span<const Entity> owners, std::vector<Entity>& owned) {
    const auto is_owned = [&](const Owner& owner) {
        return owners.size() == 1 ? owner.entity == owners[0] : row_among(owners, owner.entity) != no_row;
    };
    const std::span<const Entity> merged = column.rows()->ids();
    const auto* values = static_cast<const Owner*>(column.values().data());
    for (Row row = 0; row < merged.size(); ++row) {
        if (is_owned(values[row]) && !column.hidden(row)) owned.push_back(merged[row]);
    }
    const std::span<const Entity> added = column.new_rows().ids();
    for (std::size_t i = 0; i < added.size(); ++i) {
        if (added[i] && is_owned(*static_cast<const Owner*>(column.new_rows().value(i))))
            owned.push_back(added[i]);
    }
}

/// Calls `next(generation, list)` with `first` alone, and then with what it listed, ascending, until it lists
/// nothing. One pass serves a whole generation, and the order depends on the ids alone.
template <class Next> void by_generations(Store& store, Entity first, const Next& next) {
    auto& [generation, following] = store.generations();
    for (generation.assign(1, first); !generation.empty(); generation.swap(following)) {
        following.clear();
        next(std::span<const Entity>(generation), following);
        std::sort(following.begin(), following.end());
    }
}

Entity owner_of(const Column& owners, Entity entity) {
    const auto* owner = static_cast<const Owner*>(owners.find(entity));
    return owner != nullptr ? owner->entity : Entity{};
}

void bury_with_owned(Store& store, Entity root, Entity went_with, FunctionRef<bool(Entity)> spared) {
    const Column& owners = store.column(type_key<Owner>);
    if (owners.values().size() == 0 && owners.new_rows().empty()) return bury(store, root, went_with);
    by_generations(store, root, [&](std::span<const Entity> dying, std::vector<Entity>& owned) {
        for (const Entity entity : dying)
            bury(store, entity, entity == root ? went_with : owner_of(owners, entity));
        list_owned(owners, dying, owned);
        std::erase_if(owned, spared);
    });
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
    bury_with_owned(store, entity, owner_of(store.column(type_key<Owner>), entity), spared);
}

void revive(Store& store, const Graves& graves, const Graves::Grave& grave,
            FunctionRef<bool(const Graves::Grave&)> current, FunctionRef<void(Entity)> revived) {
    unbury(store, graves, grave);
    by_generations(store, grave.entity, [&](std::span<const Entity> owners, std::vector<Entity>& owned) {
        for (const Entity owner : owners) revived(owner);
        for (const Graves::Grave& other : graves.all()) {
            if (!other.went_with || row_among(owners, other.went_with) == no_row) continue;
            if (store.alive(other.entity) || !current(other)) continue;
            unbury(store, graves, other);
            owned.push_back(other.entity);
        }
    });
}

} // namespace timewarp::detail
