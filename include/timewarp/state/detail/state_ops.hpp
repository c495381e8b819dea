#pragma once

#include <timewarp/state/state_data.hpp>
#include <timewarp/world/type_key.hpp>

#include <array>
#include <span>
#include <utility>

namespace timewarp {
class World;
}

namespace timewarp::detail {

inline constexpr std::size_t max_dependencies = 16;

/// What came of running a back end.
enum class Outcome : std::uint8_t { changed, same, still_absent };

/// Names the record of a removed machine, which the world keeps until a pass has seen it.
template <class S> struct Departed {};

/// Where the machines of one state are found.
struct StateKeys {
    TypeKey state;  ///< S, for messages.
    TypeKey record; ///< StateData<S>, as a component.
    MachineStatus& (*status)(void* record);
};

template <class S>
inline constexpr StateKeys state_keys{
    type_key<S>, type_key<StateData<S>>,
    [](void* record) -> MachineStatus& { return *static_cast<StateData<S>*>(record); }};

/// All that needs a state's type to run one of its machines. A `record` is a StateData.
struct StateOps {
    StateKeys keys;
    TypeKey departed;
    std::span<const StateKeys> dependencies;
    Outcome (*update)(void* record, const void* const* dependency_records);
};

template <class S> consteval auto dependencies_of() {
    if constexpr (requires { typename StateBackend<S>::Dependencies; }) {
        return typename StateBackend<S>::Dependencies{};
    } else {
        return DependsOn<>{};
    }
}

template <class S, class Dependencies = decltype(dependencies_of<S>())> struct Updater;

template <class S, class... Ds> struct Updater<S, DependsOn<Ds...>> {
    static_assert(sizeof...(Ds) <= max_dependencies,
                  "timewarp: a state can have at most 16 dependencies. Join some in a computed state.");

    static constexpr std::array<StateKeys, sizeof...(Ds)> dependencies{state_keys<Ds>...};

    static Outcome update(void* record, [[maybe_unused]] const void* const* above) {
        auto& data = *static_cast<StateData<S>*>(record);
        StateValue<S> next = [&]<std::size_t... index>(std::index_sequence<index...>) {
            return data.backend.update(static_cast<const StateData<Ds>*>(above[index])->current...);
        }(std::index_sequence_for<Ds...>());

        if (next == data.current) return std::optional<S>(next) ? Outcome::same : Outcome::still_absent;
        if (data.life != MachineLife::added) data.previous = std::move(data.current);
        data.current = std::move(next);
        return Outcome::changed;
    }
};

template <class S>
inline constexpr StateOps state_ops{state_keys<S>, type_key<Departed<S>>, Updater<S>::dependencies,
                                    Updater<S>::update};

/// Null if there is no such machine. Misuse if the state is not registered.
[[nodiscard]] const void* find_machine(const World& world, const StateKeys& state, Entity machine);

/// Misuse if there is no such machine.
[[nodiscard]] const void* get_machine(const World& world, const StateKeys& state, Entity machine);
[[nodiscard]] void* modify_machine(World& world, const StateKeys& state, Entity machine);

/// `record` is a default one, which is updated and copied.
void add_machine(World& world, const StateOps& state, Entity machine, void* record);
void remove_machine(World& world, const StateOps& state, Entity machine);

/// Keeps a removed machine's record for the next pass, if that has any use for it.
void note_departure(World& world, const StateOps& state, Entity machine, const void* record);

} // namespace timewarp::detail
