#pragma once

#include <timewarp/game/game.hpp>
#include <timewarp/state/machine.hpp>
#include <timewarp/state/options.hpp>

#include <functional>
#include <string>

/// What a game says of its states and their observers, with the types erased.
namespace timewarp::detail {

/// How a machine came to have the record that goes with a transition.
enum class Change : std::uint8_t { added, changed, repeated, removed };

enum class Side : std::uint8_t { exit, entry };

struct StateDeclaration {
    std::string name;
    StateOptions options;
    const StateOps* ops;
    TypeInfo record;
    void (*hook_removal)(Game&);
    void (*describe)(const void* record, StateDescription&);

    TypeInfo scoped;
    Entity (*scope_machine)(const void* scoped);
    bool (*scope_is_current)(const void* scoped, const void* record);

    /// Both are null if the back end takes no requests.
    void (*register_command)(Game&, const std::string& name) = nullptr;
    void (*obey_commands)(World&, const Step&) = nullptr;
};

struct Observer {
    TypeKey state;
    Side side;
    Machines machines;
    std::function<void(World&, const Step&, Entity machine, Change, const void* record)> call;
};

template <class S> [[nodiscard]] std::string value_text(const std::optional<S>& value) {
    if (!value) return {};
    if constexpr (std::is_enum_v<S>) {
        const std::string_view name = value_name(*value);
        return name.empty() ? std::to_string(static_cast<std::underlying_type_t<S>>(*value))
                            : std::string(name);
    } else {
        return TypedCodec<S>().describe(&*value);
    }
}

template <class S> void obey_commands(World& world, const Step& step) {
    step.each_command<StateCommand<S>>([&](const StateCommand<S>& command) {
        if (find_state<S>(world, command.machine)) change_state<S>(world, command.machine, command.request);
    });
}

template <class S> [[nodiscard]] StateDeclaration declare_state(std::string name, StateOptions options) {
    StateDeclaration state{std::move(name), options, &state_ops<S>, type_info_of<StateData<S>>()};
    state.hook_removal = [](Game& game) {
        game.on_remove<StateData<S>>([](World& world, Entity entity, const StateData<S>& record) {
            note_departure(world, state_ops<S>, entity, &record);
        });
    };
    state.describe = [](const void* record, StateDescription& words) {
        words.current = value_text<S>(static_cast<const StateData<S>*>(record)->current);
        words.previous = value_text<S>(static_cast<const StateData<S>*>(record)->previous);
    };
    state.scoped = type_info_of<ScopedTo<S>>();
    state.scope_machine = [](const void* scoped) { return static_cast<const ScopedTo<S>*>(scoped)->machine; };
    state.scope_is_current = [](const void* scoped, const void* record) -> bool {
        return static_cast<const StateData<S>*>(record)->current ==
               static_cast<const ScopedTo<S>*>(scoped)->value;
    };
    if constexpr (requires { typename StateRequest<S>; }) {
        state.register_command = [](Game& game, const std::string& as) { game.command<StateCommand<S>>(as); };
        state.obey_commands = obey_commands<S>;
    }
    return state;
}

template <class S>
[[nodiscard]] Transition<S> transition_of(Entity machine, Change change, const StateData<S>& data) {
    Transition<S> transition{machine, data.current, data.current};
    if (change == Change::added) transition.from.reset();
    if (change == Change::changed) transition.from = data.previous;
    if (change == Change::removed) transition.to.reset();
    return transition;
}

template <class S, class F>
[[nodiscard]] Observer declare_observer(Side side, F f, ObserverOptions<S> options) {
    const auto call = [side, f = std::move(f), wanted = std::move(options.value)](
                          World& world, const Step& step, Entity machine, Change change, const void* record) {
        const Transition<S> transition =
            transition_of(machine, change, *static_cast<const StateData<S>*>(record));
        const std::optional<S>& value = side == Side::exit ? transition.from : transition.to;
        if (value && (!wanted || *wanted == *value)) f(world, step, transition);
    };
    return {type_key<S>, side, options.machines, call};
}

} // namespace timewarp::detail
