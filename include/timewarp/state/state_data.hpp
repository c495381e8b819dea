#pragma once

#include <timewarp/base/time.hpp>
#include <timewarp/state/state.hpp>

#include <cstdint>

namespace timewarp {
namespace detail {

enum class MachineLife : std::uint8_t {
    running,  ///< Its present value has been entered.
    added,    ///< No pass has seen it yet.
    entering, ///< The running pass has yet to deliver its entry.
    removed,  ///< For a global machine, whose resource cannot go.
};

/// A root's first value. That of any other state is not known until its dependencies are.
template <class S> [[nodiscard]] StateValue<S> first_value() {
    if constexpr (requires { typename StateBackend<S>::Dependencies; }) {
        return {};
    } else {
        return StateBackend<S>{}.update();
    }
}

} // namespace detail

/// @cond
template <> struct EnumRange<detail::MachineLife> {
    static constexpr auto min = detail::MachineLife::running, max = detail::MachineLife::removed;
};
/// @endcond

/// The part of a StateData that is the same for every state.
struct MachineStatus {
    Frame entered = 0;      ///< The frame in which `current` was entered.
    bool updated = false;   ///< The latest pass ran the back end, whatever came of it.
    bool reentered = false; ///< It did so for a request, and the value stayed the same.
    bool pending = false;   ///< The back end holds a request that the next pass will act on.
    /// The library's own.
    detail::MachineLife life = detail::MachineLife::added;

    /// How many frames before `now` the value was entered: 0 for a machine that no pass has seen yet.
    [[nodiscard]] Frame age(Frame now) const noexcept {
        return life == detail::MachineLife::added ? 0 : now - entered;
    }
};

/// All of one machine: a component of its entity, or a resource if it is global. Read it freely, and leave
/// writing it to the library.
///
/// Giving an entity the default adds a machine, as in `world.spawn(StateData<Condition>{})` or by an edit. A
/// state with dependencies then has its first value from the next pass; add_machine() finds it at once.
template <State S> struct StateData : MachineStatus {
    /// What current_state() gives.
    StateValue<S> current = detail::first_value<S>();
    /// What `current` was before it last changed. Empty if it never has, or the state was absent.
    std::optional<S> previous{};
    /// The pending update, and whatever else the back end remembers.
    StateBackend<S> backend{};

    template <class Archive> void serialize(Archive& archive) {
        detail::name_values<S>(archive);
        archive(CEREAL_NVP(current), CEREAL_NVP(entered), CEREAL_NVP(updated), CEREAL_NVP(reentered),
                CEREAL_NVP(pending), CEREAL_NVP(life));
        if constexpr (!std::is_empty_v<StateBackend<S>>) archive(CEREAL_NVP(backend));
        archive(CEREAL_NVP(previous));
    }
};

} // namespace timewarp
