#pragma once

#include <timewarp/state/detail/state_ops.hpp>

#include <string>

/// How machines lie in a world. A per-entity machine is a component. A global one is a resource, marked while
/// the machine is removed. A removed machine whose exit is still due is a record on a stand-in entity, so
/// that it too rolls back and is sent, should the frame end before the next pass.
namespace timewarp::detail {

/// The component by which a stand-in names the machine that it was.
struct StandIn {
    Entity machine;

    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(machine)); }
};

[[nodiscard]] inline TypeKey record_key(const StateKeys& state, Entity machine) noexcept {
    return machine ? state.record : state.record.as_resource();
}

[[nodiscard]] inline const MachineStatus& status_of(const StateKeys& state, const void* record) {
    return state.status(const_cast<void*>(record));
}

using DependencyRecords = std::array<const void*, max_dependencies>;

/// Finds each of the machine's dependencies on its own entity, or else among the global machines.
/// Returns the first that is in neither place, or null if all were found.
[[nodiscard]] const StateKeys* find_dependencies(const World& world, const StateOps& state, Entity machine,
                                                 DependencyRecords& records);

/// The cure for a state that is not registered.
[[nodiscard]] std::string how_to_register(const TypeKey& state);

} // namespace timewarp::detail
