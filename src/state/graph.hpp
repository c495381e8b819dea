#pragma once

#include <timewarp/state/detail/declarations.hpp>

#include <memory>
#include <span>
#include <vector>

namespace timewarp::detail {

/// A state and its place among the others.
struct StateNode : StateDeclaration {
    std::vector<std::size_t> dependents{}; ///< Places in the graph, all after this one's.
    std::vector<Observer> exit_observers{};
    std::vector<Observer> entry_observers{};

    [[nodiscard]] bool global() const noexcept { return options.machines != Machines::per_entity; }
    [[nodiscard]] bool per_entity() const noexcept { return options.machines != Machines::global; }

    /// Whether a pass has anything to do when one of its machines is removed.
    [[nodiscard]] bool follows_departures() const noexcept {
        return options.scoping || !exit_observers.empty() || !dependents.empty();
    }
};

/// A game's states from roots to leaves: by their longest path from a root, and then by name.
using StateGraph = std::vector<StateNode>;

/// Misuse unless the declarations make a graph with no cycle, in which every machine can find its
/// dependencies.
[[nodiscard]] StateGraph make_graph(std::span<const StateDeclaration> states,
                                    std::span<const Observer> observers);

/// An untracked resource, by which whoever has a world can describe its machines.
struct InstalledStates {
    std::shared_ptr<const StateGraph> graph;
};

} // namespace timewarp::detail
