#include <timewarp/game/game.hpp>

#include <algorithm>
#include <mutex>

namespace timewarp {

struct detail::FrozenRules {
    std::mutex mutex;
    std::shared_ptr<const Rules> rules;
};

namespace {

/// The input and the join data of a game that names none.
struct Nothing {};

void check_name(std::string_view name) {
    if (name.empty())
        detail::fail("a name is empty. Reports and other builds know a thing by its name: give one.");
}

} // namespace

Game::Game(GameOptions options)
    : rules_{.options = options}, frozen_(std::make_shared<detail::FrozenRules>()) {
    detail::require_between("GameOptions::tick_rate", options.tick_rate, 1, 10'000);
    detail::require_between("GameOptions::max_players", options.max_players, 1, 1024);
    detail::require_between("GameOptions::revival_frames", options.revival_frames, 0, 65'536);
    detail::require_between("GameOptions::max_view_lag", options.max_view_lag, 0, 255);
    rules_.input.info = rules_.join_data = detail::type_info_of<Nothing>();
}

void Game::setup(std::function<void(World&)> build) {
    if (!build) detail::fail("game.setup was given an empty function. Give it one that builds the world.");
    change().setups.push_back(std::move(build));
}

void Game::input(const TypeKey& type, Layout layout) {
    set_input({detail::TypeInfo::plain_struct(type, std::move(layout))});
}

void Game::component(std::string name, const TypeKey& type, Layout layout,
                     ComponentOptions<const void*> options) {
    add(detail::StateType{.name = std::move(name),
                          .info = detail::TypeInfo::plain_struct(type, std::move(layout)),
                          .tracking = options.tracking,
                          .log_corrections = options.log_corrections,
                          .tolerance = std::move(options.tolerance),
                          .checksummed = options.checksummed,
                          .hash = std::move(options.hash)});
}

detail::Rules& Game::change() {
    frozen_ = std::make_shared<detail::FrozenRules>();
    return rules_;
}

detail::StateType& Game::registered(const TypeKey& key) {
    std::ignore = change();
    const auto found = std::ranges::find_if(types_, [&](const auto& type) { return type.info.key == key; });
    if (found == types_.end()) detail::fail_unregistered(key);
    return *found;
}

void Game::add(detail::StateType type) {
    check_name(type.name);
    detail::check_registrable(type, types_);
    std::ignore = change();
    types_.push_back(std::move(type));
}

void Game::add(detail::LocalType local) {
    check_name(local.name);
    if (std::ranges::count(rules_.locals, local.key, &detail::LocalType::key) != 0) {
        detail::fail("the type of the local \"", local.name, "\" is registered twice. Register it once.");
    }
    change().locals.push_back(std::move(local));
}

void Game::add(detail::System system) {
    check_name(system.name);
    if (!system.write && !system.watch) {
        detail::fail("the system \"", system.name, "\" is an empty function. Give it one to run.");
    }
    std::vector<detail::System>& systems = change().systems;
    const auto later = std::ranges::find_if(
        systems, [&](const detail::System& other) { return other.options.stage > system.options.stage; });
    systems.insert(later, std::move(system));
}

void Game::add_system(std::string_view name, std::function<void(World&, const Step&)> run,
                      const SystemOptions& options) {
    add(detail::System{.name = std::string(name), .write = std::move(run), .options = options});
}

void Game::add_watch(std::string_view name, std::function<void(const World&, const WatchStep&)> run,
                     WatchOptions options) {
    add(detail::System{.name = std::string(name),
                       .watch = std::move(run),
                       .options = {options.stage},
                       .runs = options.runs});
}

void Game::set_input(detail::InputType type) {
    const TypeKey& old = rules_.input.info.key;
    if (old != type_key<Nothing> && old != type.info.key) {
        detail::fail("a game has one input type, and this one's is ", old.name,
                     ". Put all input in one struct.");
    }
    change().input = std::move(type);
}

void Game::set_join_data(detail::TypeInfo type) {
    if (rules_.join_data.key != type_key<Nothing>) {
        detail::fail("game.join_data is called twice. Put all that comes with a join in one struct.");
    }
    change().join_data = std::move(type);
}

void Game::set_config(const TypeKey& key) {
    if (rules_.config)
        detail::fail("game.config is called twice. Put the whole configuration in one struct.");
    change().config = key;
}

Game detail::without_watches(Game game) {
    std::erase_if(game.change().systems, [](const System& system) { return !system.write; });
    return game;
}

void detail::add_type(Game& game, StateType type) {
    game.add(std::move(type));
}

std::shared_ptr<const detail::Rules> detail::rules_of(const Game& game) {
    if (!game.frozen_) fail("the Game has been moved from. Use the one that it was moved to.");
    const std::lock_guard lock(game.frozen_->mutex);
    if (!game.frozen_->rules) {
        auto rules = std::make_shared<Rules>(game.rules_);
        rules->schema = std::make_shared<const Schema>(game.types_);
        game.frozen_->rules = std::move(rules);
    }
    return game.frozen_->rules;
}

} // namespace timewarp
