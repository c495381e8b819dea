#include "state/graph.hpp"

#include "state/records.hpp"

#include <algorithm>
#include <tuple>

namespace timewarp::detail {
namespace {

/// The place of a state among `states`, or their size.
template <class States> std::size_t place_of(const States& states, const TypeKey& key) {
    const auto found = std::find_if(states.begin(), states.end(), [&](const StateDeclaration& state) {
        return state.ops->keys.state == key;
    });
    return static_cast<std::size_t>(found - states.begin());
}

void check_dependencies(std::span<const StateDeclaration> states, const StateDeclaration& state) {
    for (const StateKeys& dependency : state.ops->dependencies) {
        const std::size_t place = place_of(states, dependency.state);
        if (place == states.size()) {
            fail("the state \"", state.name, "\" depends on \"", short_name(dependency.state),
                 "\", which is not registered. ", how_to_register(dependency.state));
        }
        if (state.options.machines != Machines::per_entity &&
            states[place].options.machines == Machines::per_entity) {
            fail("the state \"", state.name, "\" is global, but depends on \"", states[place].name,
                 "\", which has only per-entity machines. Register them with the same `machines`.");
        }
    }
}

/// Finds each state's longest path from a root.
class Depths {
public:
    explicit Depths(std::span<const StateDeclaration> states) : states_(states), known_(states.size()) {}

    std::size_t of(std::size_t place) {
        if (known_[place]) return *known_[place];
        if (std::find(path_.begin(), path_.end(), place) != path_.end()) fail_cycle(place);
        path_.push_back(place);
        std::size_t depth = 0;
        for (const StateKeys& dependency : states_[place].ops->dependencies) {
            depth = std::max(depth, of(place_of(states_, dependency.state)) + 1);
        }
        path_.pop_back();
        return *(known_[place] = depth);
    }

private:
    [[noreturn]] void fail_cycle(std::size_t place) const {
        std::string cycle;
        for (auto on = std::find(path_.begin(), path_.end(), place); on != path_.end(); ++on) {
            cycle.append(states_[*on].name).append(" -> ");
        }
        fail("states depend on each other in a cycle: ", cycle, states_[place].name,
             ". Drop one dependency, and let an observer set that state instead.");
    }

    std::span<const StateDeclaration> states_;
    std::vector<std::optional<std::size_t>> known_;
    std::vector<std::size_t> path_;
};

StateGraph in_order(std::span<const StateDeclaration> states) {
    Depths depths(states);
    std::vector<std::tuple<std::size_t, std::string_view, std::size_t>> order;
    order.reserve(states.size());
    for (std::size_t i = 0; i < states.size(); ++i) order.emplace_back(depths.of(i), states[i].name, i);
    std::sort(order.begin(), order.end());

    StateGraph graph;
    for (const auto& [depth, name, place] : order) graph.push_back({states[place]});
    return graph;
}

void attach(StateGraph& graph, const Observer& observer) {
    const std::size_t place = place_of(graph, observer.state);
    if (place == graph.size()) {
        fail("\"", short_name(observer.state), "\" has an observer, but is not registered. ",
             how_to_register(observer.state));
    }
    StateNode& node = graph[place];
    if (!node.options.transitions) {
        fail("the state \"", node.name, "\" has an observer, but is registered with {.transitions = false}. ",
             "Drop one or the other.");
    }
    const Machines has = node.options.machines;
    if (has != Machines::both && observer.machines != Machines::both && observer.machines != has) {
        fail("an observer of \"", node.name, "\" asks for ", node.global() ? "per-entity" : "global",
             " machines, and the state has none. Register it with {.machines = Machines::both}.");
    }
    (observer.side == Side::exit ? node.exit_observers : node.entry_observers).push_back(observer);
}

} // namespace

StateGraph make_graph(std::span<const StateDeclaration> states, std::span<const Observer> observers) {
    for (std::size_t i = 0; i < states.size(); ++i) {
        if (const std::size_t first = place_of(states, states[i].ops->keys.state); first != i) {
            fail("one state is registered as \"", states[first].name, "\" and again as \"", states[i].name,
                 "\". Register it once, with {.machines = Machines::both} if it is global and per entity.");
        }
        check_dependencies(states, states[i]);
    }
    StateGraph graph = in_order(states);
    for (std::size_t i = 0; i < graph.size(); ++i) {
        for (const StateKeys& dependency : graph[i].ops->dependencies) {
            graph[place_of(graph, dependency.state)].dependents.push_back(i);
        }
    }
    for (const Observer& observer : observers) attach(graph, observer);
    return graph;
}

} // namespace timewarp::detail
