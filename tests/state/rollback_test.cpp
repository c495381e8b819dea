#include "state/hero_game.hpp"
#include "support/allocations.hpp"

using namespace hero;

namespace {

enum class Phase : std::uint8_t { play, goal };

struct Pad {
    bool shoot = false;

    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(shoot)); }
};

struct Boost {
    int power = 0;

    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(power)); }
};

struct Horn {};

constexpr tw::Entity pickup = tw::Entity::from_id(20);
constexpr tw::Entity confetti = tw::Entity::from_id(21);
constexpr tw::Frame shot_lands = 5;

} // namespace

template <> struct tw::StateBackend<Phase> : tw::RootState<Phase::play> {};

namespace {

/// A goal is scored if player 0 is shooting in one particular frame.
tw::Game football(int& goals_entered) {
    tw::StateMachines machines;
    machines.state<Phase>("Phase");
    machines.on_enter(Phase::play, [](tw::World& world, const tw::Step&, const tw::Transition<Phase>&) {
        world.spawn_as(pickup, Boost{7}, tw::ScopedTo{Phase::play});
    });
    machines.on_enter(Phase::goal, [&](tw::World& world, const tw::Step& step, const tw::Transition<Phase>&) {
        world.spawn_as(confetti, tw::ScopedTo{Phase::goal});
        step.emit(0, Horn{});
        ++goals_entered;
    });

    tw::Game game;
    game.input<Pad>();
    game.component<Boost>("Boost");
    game.effect<Horn>("Horn");
    game.system("score", [](tw::World& world, const tw::Step& step) {
        if (step.frame() == shot_lands && step.input<Pad>(0).shoot) tw::set_state(world, Phase::goal);
    });
    machines.install(game);
    return game;
}

struct Shot {
    int goals_entered = 0;
    tw::Timeline timeline{football(goals_entered)};

    /// Runs to frame 8 on the prediction that the player goes on shooting.
    Shot() {
        REQUIRE_OK(timeline.set_input(1, 0, Pad{true}));
        while (timeline.frame() < 8) timeline.advance();
        REQUIRE(tw::current_state<Phase>(timeline.world()) == Phase::goal);
        REQUIRE(!timeline.world().alive(pickup));
        REQUIRE(timeline.world().alive(confetti));
    }

    [[nodiscard]] std::size_t horns() const {
        return tw::detail::effects_of(timeline, shot_lands)->all().size();
    }
};

} // namespace

TEST_CASE_FIXTURE(
    Shot, "the rollback of a mispredicted goal restores the phase and revives what was scoped to it") {
    CHECK(horns() == 1);
    REQUIRE_OK(timeline.set_input(4, 0, Pad{false}));
    timeline.advance();

    const tw::World& world = timeline.world();
    CHECK(tw::current_state<Phase>(world) == Phase::play);
    CHECK(tw::state_data<Phase>(world).entered == 1);
    CHECK(world.get<Boost>(pickup).power == 7);
    CHECK(!world.alive(confetti));
    CHECK(horns() == 0);
    CHECK(goals_entered == 1);
}

TEST_CASE_FIXTURE(Shot, "observers run again in a replay and a restore alone fires none") {
    REQUIRE_OK(timeline.request_rollback(shot_lands));
    timeline.reconcile();
    CHECK(goals_entered == 1);

    REQUIRE_OK(timeline.request_rollback(shot_lands - 1));
    timeline.reconcile();
    CHECK(goals_entered == 2);
    CHECK(horns() == 1);
}

TEST_CASE_FIXTURE(Shot, "the authority's snapshot overrules a phase and the cause is told in names") {
    int unused = 0;
    tw::Timeline server(football(unused));
    while (server.frame() < 8) server.advance();
    CHECK(server.checksum(8) != timeline.checksum(8));

    REQUIRE_OK(timeline.insert_resource_at(6, tw::state_data<Phase>(server.world())));
    timeline.reconcile();
    const tw::RollbackCause cause = timeline.last_rollback()->cause;
    CHECK(cause.type_name() == "Phase");
    CHECK(cause.differences().at(0) == tw::FieldDifference{"current", "goal", "play"});

    REQUIRE_OK(timeline.insert(server.snapshot(7).value()));
    timeline.reconcile();
    CHECK(server.checksum(8) == timeline.checksum(8));
    CHECK(timeline.world().alive(pickup));
    CHECK(goals_entered == 1);
}

TEST_CASE("a late command is obeyed in its own frame") {
    Run run;
    run.frame();
    run.frame();
    REQUIRE_OK(run.timeline->command(2, tw::StateCommand<Mode>{Mode::paused}));
    CHECK(run.frame() == "-title +paused");
    CHECK(tw::state_data<Mode>(run.world()).entered == 2);
}

TEST_CASE("requests and exits that are still due travel in a snapshot") {
    Run server;
    server.frame(start_playing(ann));
    server.frame({}, [](tw::World& world) {
        world.despawn(ann);
        tw::set_state(world, Screen::map);
    });

    Run joiner;
    tw::Snapshot sent = joiner.timeline->blank_snapshot();
    REQUIRE_OK(sent.decode(server.timeline->snapshot(3).value().encode()));
    joiner.timeline->reset(sent);
    CHECK(joiner.frame() == "-loud@1 -sword@1 -walk@1 -home -playing@1 +map");
    CHECK(server.frame() == joiner.log);
    CHECK(server.timeline->checksum(4).value() == joiner.timeline->checksum(4));
}

TEST_CASE("a fact that leaves a machine without its dependency removes it quietly") {
    Run run;
    run.frame([](tw::World& world) { tw::remove_machine<Mode>(world); });
    REQUIRE_OK(run.timeline->insert_at(2, ann, tw::StateData<Noise>{}));
    CHECK(run.frame().empty());
    CHECK(tw::find_state<Noise>(run.world(), ann) == nullptr);
}

TEST_CASE("once warm neither transitions nor despawns nor their replays allocate") {
    int exits = 0;
    tw::StateMachines machines = all_states();
    machines.on_exit<Noise>([&](tw::World&, const tw::Step&, const tw::Transition<Noise>&) { ++exits; });
    tw::Game game;
    machines.install(game);
    game.system("live and die", [](tw::World& world, const tw::Step& step) {
        if (step.frame() % 4 == 1) start_playing(world.spawn_as(ann))(world);
        if (step.frame() % 4 == 2) world.spawn(tw::ScopedTo{Gait::walk, ann});
        if (step.frame() % 4 == 3) world.despawn(ann);
    });
    tw::Timeline timeline(game);
    const auto run = [&] {
        for (int i = 0; i < 200; ++i) {
            timeline.advance();
            if (i % 7 == 6) std::ignore = timeline.request_rollback(timeline.frame() - 5);
        }
    };
    // The timeline's pooled buffers are warm once each has served the busiest kind of frame.
    for (int i = 0; i < 5; ++i) run();
    exits = 0;
    CHECK(support::allocations_in(run) == 0);
    CHECK(exits > 50);
}

TEST_CASE("machines do not keep a replay from stopping early") {
    Shot shot;
    REQUIRE_OK(shot.timeline.insert_at(2, pickup, Boost{1}));
    shot.timeline.reconcile();
    CHECK(shot.timeline.stats().spared_frames == 3);
}
