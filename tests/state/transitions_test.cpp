#include "state/hero_game.hpp"

namespace transitions_test {

using namespace hero;

namespace {

constexpr tw::Entity prop = tw::Entity::from_id(10);
constexpr tw::Entity other_prop = tw::Entity::from_id(11);

template <class S>
Run::Action spawn_scoped(tw::Entity entity, S value, tw::Entity machine = tw::global_machine) {
    return [=](tw::World& world) { world.spawn_as(entity, tw::ScopedTo{value, machine}); };
}

Run::Action despawn(tw::Entity entity) {
    return [=](tw::World& world) { world.despawn(entity); };
}

} // namespace

TEST_CASE("the leaf of a diamond updates once and exits first") {
    Run run;
    const auto updates = [&] { return tw::state_data<Noise>(run.world()).backend.updates; };
    const int at_first = updates();
    CHECK(run.frame(set(Mode::playing)) == "-title +playing +walk +sword +loud");
    CHECK(updates() == at_first + 1);
    CHECK(run.frame().empty());
    CHECK(updates() == at_first + 1);
    CHECK(run.frame(set(Mode::paused)) == "-loud -sword -walk -playing +paused");
    CHECK(updates() == at_first + 2);
}

TEST_CASE("all exits precede all entries and run in exactly the opposite order") {
    Run run;
    run.frame(start_playing(bob), start_playing(ann));
    run.frame(set(Mode::playing));
    CHECK(run.frame([](tw::World& world) {
        for (const tw::Entity machine : {bob, tw::global_machine, ann}) set_on(machine, Weapon::bow)(world);
        tw::set_state(world, Screen::map);
    }) == "-loud@2 -loud@1 -loud -sword@2 -sword@1 -sword -home +map +bow +bow@1 +bow@2 +quiet +quiet@1 "
          "+quiet@2");
}

TEST_CASE("observers filter by value and by kind of machine") {
    using Seen = std::vector<tw::Transition<Mode>>;
    Seen paused, title_left, global, local_paused;
    const auto into = [](Seen& seen) {
        return [&seen](tw::World&, const tw::Step&, const tw::Transition<Mode>& it) { seen.push_back(it); };
    };
    tw::StateMachines machines = all_states();
    machines.on_enter(Mode::paused, into(paused));
    machines.on_exit(Mode::title, into(title_left));
    machines.on_enter<Mode>(into(global), {.machines = tw::Machines::global});
    machines.on_enter<Mode>(into(local_paused),
                            {.value = Mode::paused, .machines = tw::Machines::per_entity});
    Run run(machines);
    run.frame(start_playing(ann), set(Mode::paused));
    run.frame(set_on(ann, Mode::paused));

    const tw::Transition<Mode> starts{tw::global_machine, std::nullopt, Mode::title};
    const tw::Transition<Mode> pauses{tw::global_machine, Mode::title, Mode::paused};
    const tw::Transition<Mode> ann_pauses{ann, Mode::playing, Mode::paused};
    CHECK(paused == Seen{pauses, ann_pauses});
    CHECK(title_left == Seen{pauses});
    CHECK(global == Seen{starts, pauses});
    CHECK(local_paused == Seen{ann_pauses});
}

TEST_CASE("setting the same value exits and enters only if the state asks for that") {
    for (const bool reexit : {false, true}) {
        for (const bool reenter : {false, true}) {
            Run run(all_states({.reenter = reenter, .reexit = reexit}));
            run.frame(set(Mode::playing), spawn_scoped(prop, Mode::playing));
            const std::string expected = reexit && reenter ? "-playing +playing"
                                         : reexit          ? "-playing"
                                         : reenter         ? "+playing"
                                                           : "";
            CHECK(run.frame(set(Mode::playing)) == expected);
            CHECK(tw::state_data<Mode>(run.world()).reentered);
            CHECK(tw::state_data<Mode>(run.world()).entered == (reenter ? 3 : 2));
            CHECK(run.world().alive(prop) == !reexit);
            CHECK(run.frame().empty());
            CHECK(!tw::state_data<Mode>(run.world()).reentered);
        }
    }
    CHECK(!tw::StateOptions{}.reenter);
    CHECK(!tw::StateOptions{}.reexit);
}

TEST_CASE("machines enter their first state when added at set-up or later") {
    Run run(all_states(), [](tw::Game& game) { game.setup(start_playing(ann)); });
    CHECK(run.log == "+a +title +playing@1 +home +walk@1 +sword@1 +loud@1");
    CHECK(!tw::state_data<Mode>(run.world(), ann).previous);

    CHECK(run.frame([](tw::World& world) { tw::add_machine<Letter>(world, ann); }) == "+a@1");
    run.timeline->edit().set(bob, tw::StateData<Screen>{});
    CHECK(run.frame() == "+home@2");
}

TEST_CASE("despawning an entity exits its machines from leaves to roots") {
    Run run;
    run.frame(start_playing(ann));
    const std::string exits = "-loud@1 -sword@1 -walk@1 -playing@1";
    SUBCASE("before the pass") {
        CHECK(run.frame(despawn(ann)) == exits);
    }
    SUBCASE("after the pass") {
        CHECK(run.frame({}, despawn(ann)).empty());
        CHECK(run.frame() == exits);
    }
    SUBCASE("by an edit") {
        run.timeline->edit().despawn(ann);
        CHECK(run.frame() == exits);
    }
    CHECK(run.frame().empty());
    CHECK(run.world().entities().size() == 1);
}

TEST_CASE("removing a machine exits it and takes those that depend on it") {
    Run run;
    run.frame(set(Mode::playing));
    CHECK(run.frame([](tw::World& world) { tw::remove_machine<Mode>(world); }) ==
          "-loud -sword -walk -playing");
    CHECK(tw::find_state<Noise>(run.world()) == nullptr);

    CHECK(run.frame(start_playing(ann)) == "+playing@1 +walk@1 +sword@1 +loud@1");
    CHECK(run.frame([](tw::World& world) { tw::remove_machine<Gait>(world, ann); }) == "-loud@1 -walk@1");
    CHECK(!run.world().has<tw::StateData<Noise>>(ann));

    CHECK(run.frame(start_playing(tw::global_machine)) == "+playing +walk +sword +loud");
}

TEST_CASE("a machine that is replaced between two passes exits and enters once") {
    Run run;
    run.frame(set(Screen::map));
    run.frame([](tw::World& world) {
        for (int i = 0; i < 3; ++i) {
            tw::remove_machine<Screen>(world);
            tw::add_machine<Screen>(world);
        }
    });
    CHECK(run.log == "-map +home");
}

TEST_CASE("a machine that is replaced restarts those that depend on it") {
    Run run;
    run.frame(set(Mode::playing));
    run.frame(start_playing(ann));
    run.frame([](tw::World& world) {
        tw::remove_machine<Gait>(world, ann);
        tw::add_machine<Gait>(world, ann);
    });
    CHECK(run.log == "-loud@1 -walk@1 +walk@1 +loud@1");
}

TEST_CASE("a machine that no pass has seen has no age") {
    Run run;
    for (int i = 0; i < 5; ++i) run.frame({});
    run.frame({}, start_playing(ann));
    CHECK(tw::state_data<Gait>(run.world(), ann).age(7) == 0);
    run.frame({});
    CHECK(tw::state_data<Gait>(run.world(), ann).age(10) == 2);
}

TEST_CASE("a machine that no pass has seen neither enters nor exits") {
    Run run;
    CHECK(run.frame({}, start_playing(ann)).empty());
    CHECK(run.frame(despawn(ann)).empty());
}

TEST_CASE("a state whose entry an observer forestalls is never exited") {
    tw::StateMachines machines = all_states();
    machines.on_exit(Gait::walk, [](tw::World& world, const tw::Step&, const tw::Transition<Gait>& left) {
        world.despawn(left.machine);
    });
    Run run(machines);
    run.frame(start_playing(ann));
    CHECK(run.frame(set_on(ann, Gait::run)) == "-walk@1");
    CHECK(run.frame() == "-loud@1 -sword@1 -playing@1");
}

TEST_CASE("what an observer asks of a machine is done in the next pass") {
    tw::StateMachines machines = all_states();
    machines.on_enter(Screen::map, [](tw::World& world, const tw::Step&, const tw::Transition<Screen>&) {
        tw::set_state(world, Screen::keys);
    });
    Run run(machines);
    CHECK(run.frame(set(Screen::map)) == "-home +map");
    CHECK(run.frame() == "-map +keys");
}

TEST_CASE("a scoped entity lasts until its own machine leaves the state") {
    Run run;
    run.frame(start_playing(ann), start_playing(bob));
    run.frame(set(Mode::playing), spawn_scoped(prop, Gait::walk, ann));
    run.frame(spawn_scoped(other_prop, Gait::walk));
    run.frame(set_on(bob, Gait::run));
    CHECK(run.world().alive(prop));
    CHECK(run.world().alive(other_prop));

    run.frame(set(Mode::paused));
    CHECK(run.world().alive(prop));
    CHECK(!run.world().alive(other_prop));

    SUBCASE("for another") {
        run.frame(set_on(ann, Gait::run));
    }
    SUBCASE("by being removed") {
        run.frame([](tw::World& world) { tw::remove_machine<Mode>(world, ann); }, {});
        CHECK(!tw::find_state<Mode>(run.world(), ann));
    }
    SUBCASE("with its entity") {
        run.frame(despawn(ann));
    }
    CHECK(!run.world().alive(prop));
}

TEST_CASE("an entity scoped to a state to come outlives only the transition into it") {
    Run run;
    run.frame(spawn_scoped(prop, Screen::map), spawn_scoped(other_prop, Screen::keys));
    run.frame(set(Screen::map));
    CHECK(run.world().alive(prop));
    CHECK(!run.world().alive(other_prop));
}

TEST_CASE("exit observers still see what is scoped to their state and entry observers do not") {
    std::vector<bool> seen;
    const auto look = [&](tw::World& world, const tw::Step&, const auto&) {
        seen.push_back(world.alive(prop));
    };
    tw::StateMachines machines = all_states();
    machines.on_exit(Screen::home, look);
    machines.on_enter(Screen::map, look);
    Run run(machines);
    run.frame(spawn_scoped(prop, Screen::home));
    run.frame(set(Screen::map));
    CHECK(seen == std::vector{true, false});
}

} // namespace transitions_test
