#include "state/pass.hpp"
#include "state/records.hpp"

#include <timewarp/state/state_machines.hpp>

#include <algorithm>

namespace timewarp {
namespace {

using detail::StateGraph;
using detail::StateNode;

bool takes_commands(const StateNode& node) noexcept {
    return node.options.commands && node.obey_commands != nullptr;
}

/// Registers only the types that the state's options call for, since each has a place in every snapshot.
void register_types(Game& game, const StateNode& node) {
    const auto register_record = [&](std::string name, const TypeKey& key) {
        detail::TypeInfo type = node.record;
        type.key = key;
        detail::add_type(game, {std::move(name), std::move(type)});
    };
    const TypeKey& record = node.ops->keys.record;
    if (node.global())
        register_record(node.per_entity() ? node.name + ".global" : node.name, record.as_resource());
    if (node.per_entity()) register_record(node.name, record);
    if (node.follows_departures()) register_record(node.name + ".removed", node.ops->departed);
    if (node.follows_departures() && node.per_entity()) node.hook_removal(game);
    if (node.options.scoping) detail::add_type(game, {node.name + ".scoped", node.scoped});
    if (takes_commands(node)) node.register_command(game, node.name);
}

/// A global machine starts as the default of its resource, which an earlier setup may have set or removed.
void find_first_values(World& world, const StateGraph& graph) {
    for (const StateNode& node : graph) {
        const detail::StateOps& state = *node.ops;
        if (detail::find_machine(world, state.keys, global_machine) == nullptr) continue;
        detail::DependencyRecords above;
        if (detail::find_dependencies(world, state, global_machine, above) == nullptr) {
            state.update(detail::modify_machine(world, state.keys, global_machine), above.data());
        } else {
            detail::remove_machine(world, state, global_machine);
        }
    }
}

void obey_commands(World& world, const Step& step, const StateGraph& graph) {
    for (const StateNode& node : graph) {
        if (takes_commands(node)) node.obey_commands(world, step);
    }
}

} // namespace

void StateMachines::install(Game& game, Stage stage) const {
    const auto graph = std::make_shared<const StateGraph>(detail::make_graph(states_, observers_));

    for (const StateNode& node : *graph) register_types(game, node);
    if (std::any_of(graph->begin(), graph->end(), std::mem_fn(&StateNode::follows_departures))) {
        game.component<detail::StandIn>("timewarp.RemovedMachine");
    }
    game.resource<detail::InstalledStates>("timewarp.States", {.tracking = Tracking::none});
    game.local<detail::StatePass>("timewarp.StatePass", [graph] { return detail::StatePass(graph); },
                                  {.scratch = true});

    game.setup([graph](World& world) {
        world.modify_resource<detail::InstalledStates>().graph = graph;
        find_first_values(world, *graph);
    });
    if (std::any_of(graph->begin(), graph->end(), takes_commands)) {
        game.system("timewarp.state_commands",
                    [graph](World& world, const Step& step) { obey_commands(world, step, *graph); },
                    {.stage = Stage::first});
    }
    game.system("timewarp.states", update_states, {.stage = stage});
}

void update_states(World& world, const Step& step) {
    step.local<detail::StatePass>().run(world, step);
}

} // namespace timewarp
