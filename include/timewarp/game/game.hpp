#pragma once

#include <timewarp/base/detail/empty_braces.hpp>
#include <timewarp/game/detail/erase_options.hpp>
#include <timewarp/game/options.hpp>
#include <timewarp/game/step.hpp>
#include <timewarp/world/detail/type_info_of.hpp>
#include <timewarp/world/world.hpp>

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace timewarp {

class Game;

namespace detail {

struct FrozenRules;

/// The game as it stands, checked. Any number of threads may ask at once.
[[nodiscard]] std::shared_ptr<const Rules> rules_of(const Game& game);

/// Registers a component or a resource that has been described already.
void add_type(Game& game, StateType type);

/// The same game, less its read-only systems.
[[nodiscard]] Game without_watches(Game game);

} // namespace detail

/// The rules of a game, written once for every way of running it: its types, its setup and its systems.
///
/// A Timeline shares a frozen copy, so later changes do not reach it, and the Game need not outlive it. One
/// Game's functions may be called by many timelines at once, so they keep no state of their own.
/// Names identify types between builds; the order in which types are registered does not matter. An empty
/// name, or registering one name or type twice, is Misuse, and so is using a type that is not registered.
class Game {
public:
    /// An option outside its range is Misuse.
    explicit Game(GameOptions options = {});
    /// Lets `Game({})` mean the default options.
    explicit Game(detail::EmptyBraces) : Game() {}

    [[nodiscard]] const GameOptions& options() const noexcept { return rules_.options; }

    /// The type of one player's input for one frame. Its default is "nothing pressed". A game has one such
    /// type: a second is Misuse.
    template <class T> void input(InputOptions<T> options = {}) {
        set_input(detail::erase_options(encodable<T>(), std::move(options)));
    }

    /// A type that entities can have: anything copyable with a Cereal `serialize`, or an empty tag.
    template <class T> void component(std::string name, ComponentOptions<T> options = {}) {
        add(detail::erase_options(std::move(name), detail::type_info_of<T>(), std::move(options)));
    }

    /// A type of which the world always has exactly one, at first the default.
    template <class T> void resource(std::string name, ComponentOptions<T> options = {}) {
        add(detail::erase_options(std::move(name), detail::type_info_of<T>(resource_key<T>),
                                  std::move(options)));
    }

    /// The match's configuration: a resource that holds TimelineOptions::config when setup runs. A second is
    /// Misuse.
    template <class T> void config(std::string name) {
        set_config(resource_key<T>);
        resource<T>(std::move(name));
    }

    /// The type of what comes with a player's join, such as a name or a team. A second is Misuse.
    template <class T> void join_data() { set_join_data(encodable<T>()); }

    /// A type for Timeline::command() and Step::each_command().
    template <class T> void command(std::string name) {
        change().commands.add({std::move(name), encodable<T>()});
    }

    /// A type for Step::emit().
    template <class T> void effect(std::string name, EffectOptions options = {}) {
        change().effects.add({std::move(name), encodable<T>(), options});
    }

    /// A type that sessions carry reliably and in order, outside the simulation, such as a line of chat.
    template <class T> void message(std::string name) {
        change().messages.add({std::move(name), encodable<T>()});
    }

    /// Whenever an entity is given a T, it also gets the default of each of Required that it lacks.
    /// T must be registered already.
    template <class T, class... Required> void require() {
        (registered(type_key<T>).required.push_back(type_key<Required>), ...);
    }

    /// Calls hook(World&, Entity, const T&) after a system or an edit has removed a T or despawned its
    /// entity, in replays too. A restore or a fact never calls it. T must be registered already.
    template <class T, class F> void on_remove(F hook) {
        registered(type_key<T>)
            .removal_hooks.push_back([hook](World& world, Entity entity, const void* value) {
                hook(world, entity, *static_cast<const T*>(value));
            });
    }

    /// State outside the world, such as a physics scene. Each timeline calls `make` once, which returns a T
    /// or a unique_ptr to one, and never copies the result. Systems reach it by Step::local().
    template <class T, class Saved = NothingSaved, class Make>
    void local(std::string name, Make make, LocalOptions<T, Saved> options = {}) {
        if constexpr (!std::is_same_v<Saved, NothingSaved>) {
            const detail::TypeInfo saved = detail::type_info_of<Saved>(detail::saved_key<T>);
            // Rounded, it would load the local with values that the local never had.
            add({.name = name + ".saved", .info = saved, .tracking = Tracking::unsent, .rounded = false});
        }
        add(detail::erase_options(std::move(name), std::move(make), std::move(options)));
    }

    /// Builds state 0, with the configuration and the seeded generator in place. Several run in their order.
    void setup(std::function<void(World&)> build);

    /// Adds a system, `run(World&, const Step&)`, which runs in every frame and again in every replay of it.
    /// What it writes must follow from the world, the step's inputs and its locals alone. The name is for
    /// reports.
    template <class F> void system(std::string_view name, F run, const SystemOptions& options = {}) {
        static_assert(
            std::is_invocable_v<const F&, World&, const Step&>,
            "timewarp: a system is called as f(World&, const Step&), and cannot be mutable. Keep its "
            "state in a resource or a local.");
        add_system(name, std::move(run), options);
    }

    /// Adds a read-only system, `run(const World&, const WatchStep&)`. A replay that stops early does not
    /// show it the frames that were spared.
    template <class F> void watch(std::string_view name, F run, WatchOptions options = {}) {
        static_assert(
            std::is_invocable_v<const F&, const World&, const WatchStep&>,
            "timewarp: a read-only system is called as f(const World&, const WatchStep&), and cannot "
            "be mutable. Keep its state in a local.");
        add_watch(name, std::move(run), options);
    }

    /// @name Untyped forms
    /// For types that were described at run time, each under a key from TypeKey::named().
    /// @{
    /// Its missing inputs are predicted by repeating the last.
    void input(const TypeKey& type, Layout layout);
    /// It is a resource if its key is: see TypeKey::as_resource(). The functions in `options` get pointers to
    /// the values.
    void component(std::string name, const TypeKey& type, Layout layout,
                   ComponentOptions<const void*> options = {});
    /// @}

private:
    friend std::shared_ptr<const detail::Rules> detail::rules_of(const Game& game);
    friend Game detail::without_watches(Game game);
    friend void detail::add_type(Game& game, detail::StateType type);

    template <class T> [[nodiscard]] static detail::TypeInfo encodable() {
        static_assert(detail::Serializable<T>,
                      "timewarp: this type is sent, so give it a serialize function.");
        return detail::type_info_of<T>();
    }

    [[nodiscard]] detail::Rules& change();
    [[nodiscard]] detail::StateType& registered(const TypeKey& key);
    void add(detail::StateType type);
    void add(detail::LocalType local);
    void add(detail::System system);
    void add_system(std::string_view name, std::function<void(World&, const Step&)> run,
                    const SystemOptions& options);
    void add_watch(std::string_view name, std::function<void(const World&, const WatchStep&)> run,
                   WatchOptions options);
    void set_input(detail::InputType type);
    void set_join_data(detail::TypeInfo type);
    void set_config(const TypeKey& key);

    detail::Rules rules_; ///< Without a schema, which is made of types_.
    std::vector<detail::StateType> types_;
    std::shared_ptr<detail::FrozenRules> frozen_;
};

} // namespace timewarp
