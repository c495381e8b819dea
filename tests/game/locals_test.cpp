#include "support/check.hpp"

#include <timewarp/timewarp.hpp>

#include <algorithm>
#include <map>
#include <vector>

namespace locals_test {

namespace tw = timewarp;

namespace {

struct Box {
    float height = 0;
    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(height)); }
};

/// A toy solver whose results depend on the order of its bodies and on the impulses of the frame before.
struct Solver {
    std::vector<tw::Entity> order;
    std::vector<float> impulses;

    template <class Archive> void serialize(Archive& archive) { archive(order, impulses); }

    void step(tw::World& world) {
        if (order.empty()) order.assign(world.entities<Box>().begin(), world.entities<Box>().end());
        impulses.resize(order.size());
        std::rotate(order.begin(), order.begin() + 1, order.end());
        for (std::size_t i = 0; i < order.size(); ++i) {
            float& height = world.modify<Box>(order[i]).height;
            impulses[i] = 0.8F * impulses[i] + 0.1F * (static_cast<float>(order[i].id()) - height);
            height += impulses[i] - 0.05F;
        }
    }
};

tw::Game stack_game(bool saved) {
    tw::Game game;
    game.component<Box>("Box");
    const auto make = [] { return Solver{}; };
    // [saved local]
    const tw::LocalOptions<Solver, Solver> hooks{
        .save = [](const Solver& solver, Solver& copy) { copy = solver; },
        .load = [](Solver& solver, const Solver& copy) { solver = copy; },
    };
    // [/saved local]
    saved ? game.local("Solver", make, hooks) : game.local<Solver>("Solver", make);
    game.setup([](tw::World& world) {
        for (const int id : {1, 2, 3}) world.spawn_as(tw::Entity::from_id(id), Box{5});
    });
    game.system("solve", [](tw::World& world, const tw::Step& step) { step.local<Solver>().step(world); });
    return game;
}

struct Snapped {
    float x = 0;
    template <class Archive> void serialize(Archive& archive) {
        archive(tw::quantised(x, {.min = 0, .max = 100, .step = 1}));
    }
};

/// A copy of the world that moves by itself and hears only of changes from outside. It cannot be copied.
struct Mirror {
    Mirror() = default;
    Mirror(const Mirror&) = delete;
    Mirror& operator=(const Mirror&) = delete;

    std::map<tw::Entity, float> xs;
    mutable std::vector<tw::Entity> told;
};

constexpr tw::Entity mover = tw::Entity::from_id(1);
constexpr tw::Entity sleeper = tw::Entity::from_id(2);

tw::Game mirrored_game() {
    tw::Game game;
    game.component<Snapped>("Snapped");
    const auto follow = [](Mirror& mirror, const tw::World& world, std::span<const tw::Entity> entities) {
        for (const tw::Entity entity : entities) {
            mirror.xs.erase(entity);
            if (const auto* snapped = world.find<Snapped>(entity)) mirror.xs[entity] = snapped->x;
            mirror.told.push_back(entity);
        }
    };
    game.local<Mirror>("Mirror", [] { return std::make_unique<Mirror>(); }, {.changed = follow});
    game.setup([](tw::World& world) {
        for (const tw::Entity entity : {mover, sleeper}) world.spawn_as(entity, Snapped{});
    });
    game.system("move", [](tw::World& world, const tw::Step& step) {
        float& x = step.local<Mirror>().xs.at(mover);
        x += step.frame() == 3 ? 1.25F : 1.0F;
        world.modify<Snapped>(mover).x = x;
    });
    return game;
}

} // namespace

TEST_CASE("a replay is exact only if hidden physics state is saved") {
    for (const bool saved : {true, false}) {
        tw::Timeline timeline(stack_game(saved));
        while (timeline.frame() < 40) timeline.advance();
        const auto first_run = timeline.checksum(40, tw::Coverage::everything());
        REQUIRE_OK(timeline.request_rollback(35));
        timeline.reconcile();
        CHECK((timeline.checksum(40, tw::Coverage::everything()) == first_run) == saved);
    }
}

TEST_CASE("what a local saves is checksummed between peers and goes with a whole snapshot") {
    tw::Timeline first(stack_game(true));
    while (first.frame() < 10) first.advance();
    tw::Timeline whole(stack_game(true));
    tw::Timeline replicated(stack_game(true));
    whole.reset(*first.snapshot(10, tw::Coverage::everything()));
    replicated.reset(*first.snapshot(10));
    CHECK(replicated.checksum(10) == first.checksum(10));
    CHECK(replicated.checksum(10, tw::Coverage::everything()) !=
          first.checksum(10, tw::Coverage::everything()));

    first.advance();
    whole.advance();
    CHECK(whole.checksum(11, tw::Coverage::everything()) == first.checksum(11, tw::Coverage::everything()));
}

TEST_CASE("what a local saves is not rounded by a replay or a reset") {
    struct Sleeper {
        float x = 0;
        bool awake = false;
    };
    tw::Game game;
    game.local<Sleeper, Snapped>("Sleeper", [] { return Sleeper{}; },
                                 {.save =
                                      [](const Sleeper& body, Snapped& saved) {
                                          if (body.awake) saved.x = body.x;
                                      },
                                  .load = [](Sleeper& body, const Snapped& saved) { body.x = saved.x; }});
    game.system("creep", [](tw::World&, const tw::Step& step) {
        auto& body = step.local<Sleeper>();
        body.awake = step.frame() <= 2;
        if (body.awake) body.x += 0.125F;
    });
    tw::Timeline timeline(game);
    while (timeline.frame() < 6) timeline.advance();
    const auto first_run = timeline.checksum(6, tw::Coverage::everything());

    tw::Timeline newcomer(game);
    newcomer.reset(*timeline.snapshot(6, tw::Coverage::everything()));
    CHECK(newcomer.local<Sleeper>().x == 0.25F);

    REQUIRE_OK(timeline.request_rollback(1));
    timeline.reconcile();
    CHECK(timeline.checksum(6, tw::Coverage::everything()) == first_run);
}

TEST_CASE("a blank snapshot does not round the default of what a local saves") {
    struct Tilted : Snapped {
        Tilted() : Snapped{0.25F} {}
    };
    tw::Game game;
    game.local<float, Tilted>("Tilt", [] { return 0.0F; },
                              {.save = [](const float& tilt, Tilted& saved) { saved.x = tilt; },
                               .load = [](float& tilt, const Tilted& saved) { tilt = saved.x; }});
    tw::Timeline timeline(game);
    timeline.reset(timeline.blank_snapshot(5, tw::Coverage::everything()));
    CHECK(timeline.local<float>() == 0.25F);
}

TEST_CASE("a local is told of an edit again when its frame is replayed") {
    tw::Timeline timeline(mirrored_game());
    timeline.advance();
    timeline.edit().set(mover, Snapped{30});
    timeline.advance();
    REQUIRE_OK(timeline.request_rollback(0));
    timeline.reconcile();
    CHECK(timeline.world().get<Snapped>(mover).x == 31);
}

TEST_CASE("a local is told of what changes from outside the systems and of nothing else") {
    using Entities = std::vector<tw::Entity>;
    tw::Timeline timeline(mirrored_game());
    const auto told = [&] { return std::exchange(timeline.local<Mirror>().told, {}); };
    CHECK(told() == Entities{mover, sleeper}); // by setup

    timeline.advance();
    CHECK(told().empty());

    timeline.edit().despawn(sleeper);
    timeline.advance();
    CHECK(told() == Entities{sleeper});

    timeline.advance();
    CHECK(told() == Entities{mover}); // by rounding
    CHECK(timeline.local<Mirror>().xs == std::map<tw::Entity, float>{{mover, 3}});

    REQUIRE_OK(timeline.insert_at(4, mover, Snapped{50}));
    timeline.advance();
    CHECK(told() == Entities{mover});

    REQUIRE_OK(timeline.insert_at(4, mover, Snapped{60}));
    timeline.advance();
    CHECK(told() == Entities{mover, mover}); // by the restore, and by the new fact
    CHECK(timeline.world().get<Snapped>(mover).x == 61);
}

TEST_CASE("a local with half its hooks is misuse") {
    tw::Game game;
    const tw::LocalOptions<Solver, Solver> half{.save = [](const Solver&, Solver&) {}};
    CHECK_MISUSE(game.local("Solver", [] { return Solver{}; }, half), "`save` and `load` together");
    CHECK_MISUSE(tw::Timeline(game).local<Solver>(), "Call game.local<Solver>");
}

} // namespace locals_test
