#pragma once

#include <cstdint>
#include <optional>

namespace timewarp {

/// Which of a state's machines are meant: the world's one, those of entities, or both.
enum class Machines : std::uint8_t { global, per_entity, both };

/// All that is said of a state when it is registered.
struct StateOptions {
    /// Which machines it can have. A global one is added at set-up.
    Machines machines = Machines::global;
    /// Whether a request that leaves the value as it is enters it again, which restarts `entered`.
    bool reenter = false;
    /// Whether such a request exits it first, which despawns what is scoped to it.
    bool reexit = false;
    /// Whether it can have observers.
    bool transitions = true;
    /// Whether entities can be ScopedTo it.
    bool scoping = true;
    /// Whether a StateCommand can change it, if its back end takes requests.
    bool commands = true;
};

/// Which transitions an observer is told of.
template <class S> struct ObserverOptions {
    /// The value that is entered or exited. Without it, any.
    std::optional<S> value{};
    /// Asking for a kind that the state does not have is Misuse.
    Machines machines = Machines::both;
};

} // namespace timewarp
