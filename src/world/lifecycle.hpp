#pragma once

#include <timewarp/base/detail/function_ref.hpp>
#include <timewarp/world/world.hpp>

/// The comings and goings of entities and components, as systems, edits and facts share them.
namespace timewarp::detail {

/// Makes alive, with no components, an entity that is not.
void create(Store& store, Entity entity);

/// Adds or overwrites a component of a living entity, or a resource. Adding brings what the type requires.
void put(Store& store, Column& column, Entity entity, const void* value);

/// Gives the default of each type that `type` requires, and that passes `wanted`, to an entity that lacks it.
void add_required(Store& store, const StateType& type, Entity entity,
                  FunctionRef<bool(const StateType&)> wanted);

/// Removes a component and then fires its hooks.
void remove_with_hooks(World& world, Column& column, Entity entity);

/// Despawns a living entity and what it owns, and then fires the hooks of all that they had.
void despawn_with_hooks(World& world, Entity entity);

/// Despawns on the authority's word: no hook fires, and owned entities that pass `spared` live on.
void despawn_by_fact(Store& store, Entity entity, FunctionRef<bool(Entity)> spared);

/// Brings back a dead entity with all that it had, and those that went with it whose graves are still
/// `current`. Each is then passed to `revived`.
void revive(Store& store, const Graves& graves, const Graves::Grave& grave,
            FunctionRef<bool(const Graves::Grave&)> current, FunctionRef<void(Entity)> revived);

} // namespace timewarp::detail
