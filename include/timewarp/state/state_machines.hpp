#pragma once

/// @file
/// The one header to include for state machines.

#include <timewarp/state/backends.hpp>
#include <timewarp/state/detail/declarations.hpp>
#include <timewarp/state/machine.hpp>
#include <timewarp/state/options.hpp>

#include <string>
#include <vector>

namespace timewarp {

/// A game's states and their observers. Say all of it, in any order, and then install() it.
///
/// An observer is f(World&, const Step&, const Transition<S>&). It is simulation code like a system: it keeps
/// no state of its own, runs again in a replay, and speaks to the player through Step::emit(). What it asks
/// of a machine is done in the next pass.
class StateMachines {
public:
    /// Registers S. The name identifies it between builds, like a component's.
    template <State S> void state(std::string name, StateOptions options = {}) {
        states_.push_back(detail::declare_state<S>(std::move(name), options));
    }

    /// Observes entries. The machine exists, and has the new value.
    template <State S, class F> void on_enter(F observer, ObserverOptions<S> options = {}) {
        observers_.push_back(detail::declare_observer(detail::Side::entry, std::move(observer), options));
    }
    /// Observes entries of one value.
    template <State S, class F> void on_enter(S value, F observer) {
        on_enter<S>(std::move(observer), {.value = std::move(value)});
    }

    /// Observes exits. The machine has the new value already, or is gone, perhaps with its entity.
    template <State S, class F> void on_exit(F observer, ObserverOptions<S> options = {}) {
        observers_.push_back(detail::declare_observer(detail::Side::exit, std::move(observer), options));
    }
    /// Observes exits from one value.
    template <State S, class F> void on_exit(S value, F observer) {
        on_exit<S>(std::move(observer), {.value = std::move(value)});
    }

    /// Gives `game` a copy of all this, once. The global machines are added after the setups that it has so
    /// far, and update_states() runs after the systems that it has so far in `stage`.
    /// A cycle, and a dependency or an observed state that is not registered, are Misuse.
    void install(Game& game, Stage stage = Stage::main) const;

private:
    std::vector<detail::StateDeclaration> states_;
    std::vector<detail::Observer> observers_;
};

/// A pass. It updates the machines from roots to leaves, then delivers all exits from leaves to roots, and
/// then all entries from roots to leaves. For a further one: `game.system("states after hits",
/// update_states)`.
void update_states(World& world, const Step& step);

} // namespace timewarp
