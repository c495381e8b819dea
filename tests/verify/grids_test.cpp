#include "support/check.hpp"

#include <timewarp/timewarp.hpp>

namespace grids_test {

namespace tw = timewarp;

namespace {

constexpr tw::Grid whole_numbers{.min = 0, .max = 360, .step = 1};

struct Pad {
    bool fire = false;
    template <class A> void serialize(A& a) { a(fire); }
};

struct Wind {
    float speed = 0;
    template <class A> void serialize(A& a) { a(tw::quantised(CEREAL_NVP(speed), whole_numbers)); }
};

struct Score {
    int goals = 0;
    template <class A> void serialize(A& a) { a(CEREAL_NVP(goals)); }
};

/// It travels as degrees, from which some angles do not come back bit for bit.
struct Heading {
    static constexpr float degrees_per_radian = 57.29578F;

    float radians = 0;

    template <class A> void save(A& a) const {
        const float degrees = radians * degrees_per_radian;
        a(tw::quantised(degrees, whole_numbers));
    }
    template <class A> void load(A& a) {
        float degrees = 0;
        a(tw::quantised(degrees, whole_numbers));
        radians = degrees / degrees_per_radian;
    }
};

} // namespace

TEST_CASE("a difference that rounding wipes out is not blamed") {
    tw::Game game;
    game.input<Pad>();
    game.resource<Wind>("Wind");
    game.resource<Score>("Score");
    game.system("blow", [](tw::World& world, const tw::Step& step) {
        world.modify_resource<Wind>().speed += step.replaying() ? 1.125F : 1;
    });
    REQUIRE(tw::sync_test<Pad>(game, {.frames = 30}));

    int calls = 0;
    game.system("score", [&calls](tw::World& world, const tw::Step& step) {
        if (step.frame() == 20) world.modify_resource<Score>().goals = ++calls;
    });
    const tw::Desync desync = tw::sync_test<Pad>(game, {.frames = 30}).desync.value();
    CHECK(desync.system == "score");
    CHECK(desync.cause == tw::LikelyCause::carried_state);
}

TEST_CASE("a quantised temporary that load does not turn back exactly fails the sync test") {
    tw::Game game;
    game.input<Pad>();
    game.resource<Heading>("Heading");
    game.system("turn",
                [](tw::World& world, const tw::Step&) { world.modify_resource<Heading>().radians += 0.01F; });
    const tw::Desync desync = tw::sync_test<Pad>(game).desync.value();
    CHECK(desync.cause == tw::LikelyCause::omitted_field);
    CHECK(to_string(desync).find("`load` does not restore exactly") != std::string::npos);
}

} // namespace grids_test
