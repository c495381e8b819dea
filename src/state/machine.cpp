#include "state/graph.hpp"
#include "state/records.hpp"

#include <timewarp/state/machine.hpp>
#include <timewarp/world/detail/ids.hpp>

namespace timewarp {
namespace detail {
namespace {

const StateType* type_of(const World& world, const TypeKey& key) noexcept {
    return store_of(world).find_type(key);
}

/// Whether the state can have a machine of that kind. Misuse if it can have neither.
bool can_have(const World& world, const StateKeys& state, Entity machine) {
    if (type_of(world, record_key(state, machine)) != nullptr) return true;
    if (type_of(world, machine ? state.record.as_resource() : state.record) != nullptr) return false;
    fail("the state \"", short_name(state.state), "\" is not registered. ", how_to_register(state.state));
}

void require_kind(const World& world, const StateKeys& state, Entity machine) {
    if (can_have(world, state, machine)) return;
    fail("the state \"", short_name(state.state),
         machine ? "\" has only a global machine. Leave out the entity, or register it with {.machines = "
                   "Machines::per_entity}."
                 : "\" has only per-entity machines. Name an entity, or register it with {.machines = "
                   "Machines::both}.");
}

std::string holder_text(Entity machine) {
    return machine ? "entity " + to_string(machine) : "the world";
}

/// The same on every machine, and in the range of a client's own entities if `machine` is.
Entity stand_in_id(Entity machine, TypeId type) noexcept {
    const Entity id = derived_id(machine, (std::uint64_t{1} << 48) + type);
    return machine && machine.origin() == Entity::Origin::client_edit ? exempt_id(id.id()) : id;
}

} // namespace

std::string how_to_register(const TypeKey& state) {
    const std::string name(short_name(state));
    return "Call machines.state<" + name + ">(\"" + name + "\") before machines.install(game).";
}

const void* find_machine(const World& world, const StateKeys& state, Entity machine) {
    if (!can_have(world, state, machine)) return nullptr;
    const void* record = world.find(machine, record_key(state, machine));
    return record != nullptr && status_of(state, record).life != MachineLife::removed ? record : nullptr;
}

const void* get_machine(const World& world, const StateKeys& state, Entity machine) {
    if (const void* record = find_machine(world, state, machine)) return record;
    require_kind(world, state, machine);
    fail(holder_text(machine), " has no machine for \"", short_name(state.state),
         "\". Call add_machine first, or check with find_state.");
}

void* modify_machine(World& world, const StateKeys& state, Entity machine) {
    std::ignore = get_machine(world, state, machine);
    return world.modify(machine, record_key(state, machine));
}

const StateKeys* find_dependencies(const World& world, const StateOps& state, Entity machine,
                                   DependencyRecords& records) {
    for (std::size_t i = 0; i < state.dependencies.size(); ++i) {
        const StateKeys& dependency = state.dependencies[i];
        records[i] = find_machine(world, dependency, machine);
        if (records[i] == nullptr) records[i] = find_machine(world, dependency, global_machine);
        if (records[i] == nullptr) return &dependency;
    }
    return nullptr;
}

void add_machine(World& world, const StateOps& state, Entity machine, void* record) {
    require_kind(world, state.keys, machine);
    const std::string_view name = short_name(state.keys.state);
    if (machine && !world.alive(machine)) {
        fail("add_machine was given ", holder_text(machine),
             ", which is not alive. Check world.alive(e) first.");
    }
    if (find_machine(world, state.keys, machine) != nullptr) {
        fail(holder_text(machine), " has a machine for \"", name,
             "\" already. To restart it, remove it first.");
    }
    DependencyRecords above;
    if (const StateKeys* missing = find_dependencies(world, state, machine, above)) {
        fail("\"", name, "\" depends on \"", short_name(missing->state), "\", for which ",
             holder_text(machine), " has no machine. Add that first.");
    }
    state.update(record, above.data());
    world.set(machine, record_key(state.keys, machine), record);
}

void remove_machine(World& world, const StateOps& state, Entity machine) {
    if (find_machine(world, state.keys, machine) == nullptr) return;
    if (machine) {
        world.remove(machine, state.keys.record); // whose hook notes the departure
        return;
    }
    void* record = world.modify(machine, record_key(state.keys, machine));
    note_departure(world, state, machine, record);
    state.keys.status(record).life = MachineLife::removed;
}

void note_departure(World& world, const StateOps& state, Entity machine, const void* record) {
    const StateType* departed = type_of(world, state.departed);
    if (departed == nullptr) return;
    const Entity stand_in = stand_in_id(machine, departed->id);
    if (world.alive(stand_in)) return; // This one came and went between two passes, and so entered nothing.
    world.spawn_as(stand_in, StandIn{machine});
    world.set(stand_in, state.departed, record);
}

} // namespace detail

std::vector<StateDescription> describe_states(const World& world, Entity machine) {
    std::vector<StateDescription> all;
    if (detail::type_of(world, resource_key<detail::InstalledStates>) == nullptr) return all;
    const auto& graph = world.resource<detail::InstalledStates>().graph;
    if (!graph) return all;
    for (const detail::StateNode& node : *graph) {
        const void* record = detail::find_machine(world, node.ops->keys, machine);
        if (record == nullptr) continue;
        all.push_back({.state = node.name, .entered = detail::status_of(node.ops->keys, record).entered});
        node.describe(record, all.back());
    }
    return all;
}

} // namespace timewarp
