#pragma once

#include <timewarp/state/value_name.hpp>
#include <timewarp/world/entity.hpp>

#include <cereal/cereal.hpp>

#include <concepts>
#include <optional>

namespace timewarp {

/// Specialise this to make S a state, by deriving from a back end of backends.hpp or by writing one:
///
///     template <> struct timewarp::StateBackend<Phase> : timewarp::RootState<Phase::kick_off> {};
///
/// Each machine holds one back end, which is data like any component's: copyable, with a `serialize` unless
/// it is empty. It has these members.
///
///     using Value = S;                       // or std::optional<S>, if the state can be absent
///     using Dependencies = DependsOn<A, B>;  // optional
///     Value update(const StateValue<A>&, const StateValue<B>&);
///     using Request = ...;                   // optional, with:
///     bool request(const Request&);          // false refuses it
///
/// update() is called when the machine is added, and by the first pass after that, after a request, or in
/// which a dependency changes. Requests and the back end's own fields may come from the network, so neither
/// function may trust them.
template <class S> struct StateBackend;

/// The states that a back end's update() is given, in this order.
template <class... States> struct DependsOn {};

/// S if the state always exists, and std::optional<S> if not.
template <class S> using StateValue = typename StateBackend<S>::Value;

/// What change_state() takes for S.
template <class S> using StateRequest = typename StateBackend<S>::Request;

/// A root, sub or computed state: an enum, or any component type with `==`, that has a back end.
template <class S>
concept State = std::equality_comparable<S> &&
                (std::same_as<StateValue<S>, S> || std::same_as<StateValue<S>, std::optional<S>>);

/// Stands for a world's own machine wherever an entity would stand for that entity's.
inline constexpr Entity global_machine{};

/// What an observer is told. A side is empty where the state is absent, or the machine is added or removed.
template <State S> struct Transition {
    Entity machine; ///< The entity, or global_machine.
    std::optional<S> from;
    std::optional<S> to;

    friend bool operator==(const Transition&, const Transition&) = default;
};

/// A component that has its entity despawned when `machine` leaves `value`, or is removed:
/// `world.spawn(Confetti{}, ScopedTo{Phase::goal})`. If the machine is not in `value` yet, the entity goes
/// with its next transition, unless that enters `value`.
template <State S> struct ScopedTo {
    S value{};
    Entity machine = global_machine;

    template <class Archive> void serialize(Archive& archive) {
        detail::name_values<S>(archive);
        archive(CEREAL_NVP(value), CEREAL_NVP(machine));
    }
};

template <class S> ScopedTo(S) -> ScopedTo<S>;
template <class S> ScopedTo(S, Entity) -> ScopedTo<S>;

/// change_state() from outside the systems: `timeline.command(frame, StateCommand<Phase>{Phase::goal})`.
/// One for a machine that does not exist in that frame is skipped.
template <State S> struct StateCommand {
    StateRequest<S> request{};
    Entity machine = global_machine;

    template <class Archive> void serialize(Archive& archive) {
        detail::name_values<S>(archive);
        archive(CEREAL_NVP(request), CEREAL_NVP(machine));
    }
};

} // namespace timewarp
