#pragma once

/// @file
/// What systems do with machines. Each call is for an entity's machine, or without an entity for the global
/// one. A state that is not registered is Misuse, and so is a machine that does not exist, unless the call
/// says not.

#include <timewarp/state/detail/state_ops.hpp>
#include <timewarp/world/world.hpp>

#include <string>
#include <vector>

namespace timewarp {

/// The machine's record, or null if there is no such machine.
template <State S>
[[nodiscard]] const StateData<S>* find_state(const World& world, Entity machine = global_machine) {
    return static_cast<const StateData<S>*>(detail::find_machine(world, detail::state_keys<S>, machine));
}

/// The machine's record.
template <State S>
[[nodiscard]] const StateData<S>& state_data(const World& world, Entity machine = global_machine) {
    return *static_cast<const StateData<S>*>(detail::get_machine(world, detail::state_keys<S>, machine));
}

/// The machine's value: an S, or a `std::optional<S>` if the state can be absent.
template <State S>
[[nodiscard]] StateValue<S> current_state(const World& world, Entity machine = global_machine) {
    return state_data<S>(world, machine).current;
}

/// Hands the machine's back end a request, such as Push, Pop or Shift, for the next pass to act on.
/// False if the back end refuses it.
template <State S> bool change_state(World& world, Entity machine, const StateRequest<S>& request) {
    auto& data = *static_cast<StateData<S>*>(detail::modify_machine(world, detail::state_keys<S>, machine));
    if (!data.backend.request(request)) return false;
    data.pending = true;
    return true;
}
/// The same for the global machine.
template <State S> bool change_state(World& world, const StateRequest<S>& request) {
    return change_state<S>(world, global_machine, request);
}

/// change_state() for a request that is itself a value. Of several before one pass, the last wins.
template <State S> bool set_state(World& world, Entity machine, const S& value) {
    return change_state<S>(world, machine, value);
}
/// The same for the global machine.
template <State S> bool set_state(World& world, const S& value) {
    return change_state<S>(world, global_machine, value);
}

/// Adds a machine for each of States, in that order. Each has its first value at once, and enters it in the
/// next pass. Misuse if one is there already, or one that it depends on is not.
template <State... States> void add_machine(World& world, Entity machine = global_machine) {
    const auto add = [&]<class S>(StateData<S> record) {
        detail::add_machine(world, detail::state_ops<S>, machine, &record);
    };
    (add(StateData<States>{}), ...);
}

/// Removes the machine, if there is one. The next pass removes those that depend on it, and has them all
/// exit. Removing an entity's `StateData<S>`, or despawning the entity, does the same.
template <State S> void remove_machine(World& world, Entity machine = global_machine) {
    detail::remove_machine(world, detail::state_ops<S>, machine);
}

/// For SystemOptions::when: whether the global machine exists and has one of these values.
template <State S, std::same_as<S>... More> [[nodiscard]] auto in_state(S value, More... more) {
    return [=](const World& world) {
        const StateData<S>* data = find_state<S>(world);
        return data != nullptr && ((data->current == value) || ... || (data->current == more));
    };
}

/// `world.each<Ts...>(f)`, for the entities whose own machine has `value`.
template <class... Ts, std::convertible_to<const World&> AnyWorld, State S, class F>
void each_in_state(AnyWorld& world, const S& value, F&& f) {
    world.template each<const StateData<S>, Ts...>(
        [&](Entity entity, const StateData<S>& data, auto&... values) {
            if (data.current == value) detail::call_with_row(f, entity, values...);
        });
}

/// One machine in words for people.
struct StateDescription {
    std::string state;    ///< The registered name.
    std::string current;  ///< Such as "goal". Empty while the state is absent.
    std::string previous; ///< Empty if there is none.
    Frame entered = 0;    ///< The frame in which `current` was entered.

    friend bool operator==(const StateDescription&, const StateDescription&) = default;
};

/// Every machine of the entity's, or every global one, from roots to leaves: for a log or an overlay.
[[nodiscard]] std::vector<StateDescription> describe_states(const World& world,
                                                            Entity machine = global_machine);

} // namespace timewarp
