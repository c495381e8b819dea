#include "state/hero_game.hpp"

using namespace hero;

namespace {

enum class Hen : std::uint8_t { laying };
enum class Egg : std::uint8_t { hatching };

/// Installs the machines in a game of their own, and starts that.
tw::Timeline start(const tw::StateMachines& machines) {
    tw::Game game;
    machines.install(game);
    return tw::Timeline(game);
}

const auto ignore = [](tw::World&, const tw::Step&, const auto&) {};

} // namespace

template <> struct tw::StateBackend<Hen> : tw::Substate<Egg::hatching, Hen::laying> {};
template <> struct tw::StateBackend<Egg> : tw::Substate<Hen::laying, Egg::hatching> {};

TEST_CASE("a cycle is refused by name") {
    tw::StateMachines machines;
    machines.state<Hen>("Hen");
    machines.state<Egg>("Egg");
    CHECK_MISUSE(start(machines), "in a cycle: Hen -> Egg -> Hen.");
}

TEST_CASE("a dependency that cannot be found is refused by name") {
    tw::StateMachines machines;
    machines.state<Gait>("Stride");
    CHECK_MISUSE(start(machines),
                 R"("Stride" depends on "Mode", which is not registered. Call machines.state<Mode>)");
    machines.state<Mode>("Mode", {.machines = tw::Machines::per_entity});
    CHECK_MISUSE(start(machines), R"("Stride" is global, but depends on "Mode", which has only per-entity)");
}

TEST_CASE("a state that is registered twice is refused") {
    tw::StateMachines machines = all_states();
    machines.state<Mode>("Again");
    CHECK_MISUSE(start(machines), R"(as "Mode" and again as "Again")");
}

TEST_CASE("an observer that could never be called is refused") {
    tw::StateMachines machines;
    machines.on_enter<Mode>(ignore, {.machines = tw::Machines::per_entity});
    SUBCASE("of an unknown state") {
        CHECK_MISUSE(start(machines), R"("Mode" has an observer, but is not registered)");
    }
    SUBCASE("of one without transitions") {
        machines.state<Mode>("Mode", {.machines = tw::Machines::per_entity, .transitions = false});
        CHECK_MISUSE(start(machines), "{.transitions = false}");
    }
    SUBCASE("of the wrong kind of machine") {
        machines.state<Mode>("Mode");
        CHECK_MISUSE(start(machines), "asks for per-entity machines, and the state has none");
    }
}

TEST_CASE("a state that opts out of everything still changes and adds one type to the game") {
    tw::StateMachines machines;
    machines.state<Mode>(
        "Mode",
        {.machines = tw::Machines::per_entity, .transitions = false, .scoping = false, .commands = false});
    tw::Game game;
    machines.install(game);
    const auto replicated = [](const tw::Game& of) {
        return tw::detail::rules_of(of)->schema->up_to(tw::Tracking::replicated).size();
    };
    CHECK(replicated(game) == replicated(tw::Game()) + 1);

    game.setup([](tw::World& world) { world.spawn_as(ann, tw::StateData<Mode>{}); });
    game.system("pause", [](tw::World& world, const tw::Step&) { tw::set_state(world, ann, Mode::paused); });
    tw::Timeline timeline(game);
    timeline.advance();
    timeline.advance();
    CHECK(tw::current_state<Mode>(timeline.world(), ann) == Mode::paused);
    CHECK_MISUSE(timeline.edit().spawn(tw::ScopedTo{Mode::paused, ann}), "not registered");
    CHECK_MISUSE(timeline.command(3, tw::StateCommand<Mode>{}), "not registered");
}

TEST_CASE("asking for a machine that is not there names the cure") {
    tw::StateMachines machines;
    machines.state<Mode>("Mode");
    machines.state<Screen>("Screen", {.machines = tw::Machines::per_entity});
    const tw::Timeline timeline = start(machines);
    const tw::World& world = timeline.world();
    CHECK(tw::find_state<Mode>(world, ann) == nullptr);
    CHECK(tw::find_state<Screen>(world) == nullptr);
    CHECK_MISUSE(tw::find_state<Gait>(world), R"(Call machines.state<Gait>("Gait"))");
    CHECK_MISUSE(tw::current_state<Mode>(world, ann), "has only a global machine");
    CHECK_MISUSE(tw::current_state<Screen>(world), "has only per-entity machines");
    CHECK_MISUSE(tw::current_state<Screen>(world, ann),
                 R"(entity 1 has no machine for "Screen". Call add_machine)");
}

TEST_CASE("a machine is not added twice or to the dead or without its dependencies") {
    Run run;
    run.frame([](tw::World& world) {
        CHECK_MISUSE(tw::add_machine<Mode>(world), R"(the world has a machine for "Mode" already)");
        CHECK_MISUSE(tw::add_machine<Mode>(world, tw::Entity::from_id(9)), "entity 9, which is not alive");
        tw::remove_machine<Mode>(world);
        tw::remove_machine<Mode>(world);
        CHECK_MISUSE(tw::add_machine<Gait>(world, ann),
                     R"("Gait" depends on "Mode", for which entity 1 has no)");
    });
    CHECK(run.log == "-title");
}

TEST_CASE("a machine has its first value as soon as it is added") {
    tw::StateMachines machines = all_states();
    tw::Game game;
    game.setup(set(Mode::playing));
    machines.install(game);
    game.setup([](tw::World& world) { tw::add_machine<Gait>(world, world.spawn_as(ann)); });
    const tw::Timeline timeline(game);
    CHECK(tw::current_state<Noise>(timeline.world()) == Noise::loud);
    CHECK(tw::current_state<Gait>(timeline.world(), ann) == Gait::walk);
}

TEST_CASE("a per-entity machine depends on its entity's own or else on the global one") {
    Run run;
    run.frame(start_playing(ann), [](tw::World& world) { tw::add_machine<Gait>(world, bob); });
    CHECK(run.frame(set(Mode::playing)) == "-title +playing +walk +walk@2 +sword +loud");
    CHECK(run.frame(set(Mode::paused)) == "-loud -sword -walk@2 -walk -playing +paused");
    CHECK(tw::current_state<Gait>(run.world(), ann) == Gait::walk);
}

TEST_CASE("a pass finds each busy machine among many idle ones") {
    constexpr std::uint64_t first = 100;
    constexpr std::uint64_t count = 21;
    Run run;
    run.frame([](tw::World& world) {
        for (std::uint64_t id = first; id < first + count; ++id) {
            world.spawn_as(tw::Entity::from_id(id), tw::StateData<Screen>{});
        }
    });
    for (std::uint64_t id = first; id < first + count; ++id) {
        const tw::Entity entity = tw::Entity::from_id(id);
        CHECK(run.frame(set_on(entity, Screen::map)) ==
              word('-', "home", entity) + " " + word('+', "map", entity));
    }
}

TEST_CASE("systems and queries can be limited to a state") {
    std::vector<tw::Frame> ran;
    Run run(all_states(), [&](tw::Game& game) {
        game.system("unless on the title",
                    [&](tw::World&, const tw::Step& step) { ran.push_back(step.frame()); },
                    {.when = tw::in_state(Mode::playing, Mode::paused)});
    });
    run.frame(set(Mode::playing), start_playing(ann));
    run.frame(set(Mode::paused), start_playing(bob));
    run.frame(set(Mode::title), set_on(bob, Gait::run));
    run.frame([](tw::World& world) { tw::remove_machine<Mode>(world); });
    CHECK(ran == std::vector<tw::Frame>{2, 3});

    std::vector<tw::Entity> running;
    tw::each_in_state(run.world(), Gait::run, [&](tw::Entity entity) { running.push_back(entity); });
    CHECK(running == std::vector{bob});

    run.frame([](tw::World& world) {
        for (const tw::Entity entity : {ann, bob}) world.set(entity, tw::ScopedTo{Letter::a});
    });
    run.frame([](tw::World& world) {
        tw::each_in_state<tw::ScopedTo<Letter>>(world, Gait::run,
                                                [](auto& scope) { scope.value = Letter::b; });
    });
    CHECK(run.world().get<tw::ScopedTo<Letter>>(ann).value == Letter::a);
    CHECK(run.world().get<tw::ScopedTo<Letter>>(bob).value == Letter::b);
}

TEST_CASE("a second pass lands a change in the frame that asked for it") {
    Run run(all_states(), [](tw::Game& game) { game.system("late states", tw::update_states); });
    CHECK(run.frame(set(Screen::map), set(Screen::keys)) == "-home +map -map +keys");
    CHECK(tw::state_data<Screen>(run.world()).entered == 2);
}

TEST_CASE("a command changes a state from outside and is skipped if the machine is not there") {
    Run run;
    run.frame(start_playing(ann));
    REQUIRE_OK(run.timeline->command(3, tw::StateCommand<Screen>{tw::Push{Screen::map}}));
    REQUIRE_OK(run.timeline->command(3, tw::StateCommand<Gait>{Gait::run, ann}));
    REQUIRE_OK(run.timeline->command(3, tw::StateCommand<Gait>{Gait::run, bob}));
    CHECK(run.frame() == "-walk@1 -home +map +run@1");
}

TEST_CASE("states and observers added after installing do not reach the game") {
    tw::StateMachines machines = all_states();
    tw::Game game;
    machines.install(game);
    int calls = 0;
    machines.on_enter<Mode>([&](tw::World&, const tw::Step&, const auto&) { ++calls; });
    tw::Timeline timeline(game);
    timeline.advance();
    CHECK(tw::state_data<Mode>(timeline.world()).entered == 1);
    CHECK(calls == 0);
}
