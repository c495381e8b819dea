#pragma once

#include "support/check.hpp"

#include <timewarp/rollback/timeline.hpp>
#include <timewarp/state/state_machines.hpp>

#include <functional>
#include <string>
#include <vector>

namespace tw = timewarp;

/// The states that the tests share. Mode is the top of a diamond, with Gait and Weapon at its sides and Noise
/// at its foot.
namespace hero {

enum class Mode : std::uint8_t { title, playing, paused };
enum class Gait : std::uint8_t { walk, run };
enum class Weapon : std::uint8_t { sword, bow };
enum class Noise : std::uint8_t { quiet, loud };
enum class Screen : std::uint8_t { home, map, options, keys };
enum class Letter : std::uint8_t { a, b, c, d, e };

} // namespace hero

template <> struct tw::StateBackend<hero::Mode> : tw::RootState<hero::Mode::title> {};
template <> struct tw::StateBackend<hero::Gait> : tw::Substate<hero::Mode::playing, hero::Gait::walk> {};
template <>
struct tw::StateBackend<hero::Weapon> : tw::RetainedSubstate<hero::Mode::playing, hero::Weapon::sword> {};
template <> struct tw::StateBackend<hero::Screen> : tw::StateStack<hero::Screen::home, 3> {};
template <>
struct tw::StateBackend<hero::Letter>
    : tw::StateRing<hero::Letter::a, hero::Letter::b, hero::Letter::c, hero::Letter::d, hero::Letter::e> {};

/// A back end of the game's own, which counts its updates.
template <> struct tw::StateBackend<hero::Noise> {
    using Value = std::optional<hero::Noise>;
    using Dependencies = tw::DependsOn<hero::Gait, hero::Weapon>;

    int updates = 0;

    Value update(std::optional<hero::Gait> gait, std::optional<hero::Weapon> weapon) {
        ++updates;
        if (!gait || !weapon) return std::nullopt;
        return gait == hero::Gait::run || weapon == hero::Weapon::sword ? hero::Noise::loud
                                                                        : hero::Noise::quiet;
    }

    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(updates)); }
};

namespace hero {

inline constexpr tw::Entity ann = tw::Entity::from_id(1);
inline constexpr tw::Entity bob = tw::Entity::from_id(2);

/// Registers the six states.
[[nodiscard]] tw::StateMachines all_states(tw::StateOptions options = {.machines = tw::Machines::both});

/// A word for one side of a transition: "+run" for an entry, "-run@1" for an exit of entity 1's.
[[nodiscard]] std::string word(char sign, std::string_view value, tw::Entity machine);

/// Has `write(World&, word)` called for each exit and entry of each of States.
template <class... States, class F> void observe(tw::StateMachines& machines, F write) {
    (machines.on_exit<States>([=](tw::World& world, const tw::Step&, const tw::Transition<States>& left) {
        write(world, word('-', tw::value_name(*left.from), left.machine));
    }),
     ...);
    (machines.on_enter<States>([=](tw::World& world, const tw::Step&, const tw::Transition<States>& come) {
        write(world, word('+', tw::value_name(*come.to), come.machine));
    }),
     ...);
}

/// A timeline of the given machines with the entities ann and bob, whose frames a test scripts one by one.
class Run {
public:
    using Action = std::function<void(tw::World&)>;

    /// `extend` may add to the game after the machines are installed. The first frame has been run.
    explicit Run(tw::StateMachines machines = all_states(),
                 const std::function<void(tw::Game&)>& extend = {});

    /// Runs a frame that does one thing before the pass and one after, and returns its transitions.
    std::string frame(Action before = {}, Action after = {});

    [[nodiscard]] const tw::World& world() const { return timeline->world(); }

    /// Every call of an observer since the latest frame() began, replays included.
    std::string log;
    std::optional<tw::Timeline> timeline;

private:
    std::vector<std::pair<Action, Action>> script_{1};
};

/// An Action that sets machines, in this order.
template <class... States> [[nodiscard]] Run::Action set_on(tw::Entity machine, States... values) {
    return [=](tw::World& world) { (tw::set_state(world, machine, values), ...); };
}
template <class... States> [[nodiscard]] Run::Action set(States... values) {
    return set_on(tw::global_machine, values...);
}

/// An Action that gives the entity the whole diamond, in Mode::playing.
[[nodiscard]] Run::Action start_playing(tw::Entity entity);

} // namespace hero
