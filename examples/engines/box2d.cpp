// A top-down match on Box2D, exact under rollback because the physics world is built anew in every frame.

#include "expect.hpp"

#include <timewarp/timewarp.hpp>

#include <box2d/box2d.h>

#include <cmath>
#include <map>
#include <optional>

template <class Archive> void serialize(Archive& archive, b2Vec2& vector) {
    archive(cereal::make_nvp("x", vector.x), cereal::make_nvp("y", vector.y));
}

namespace {

namespace tw = timewarp;

struct Pad {
    b2Vec2 push{0, 0};
    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(push)); }
};

// [body]
/// All that one frame of physics hands to the next.
struct Body {
    b2Vec2 position{0, 0};
    b2Vec2 velocity{0, 0};
    float angle = 0;
    float spin = 0;
    bool on_ball = false;

    template <class Archive> void serialize(Archive& archive) {
        archive(CEREAL_NVP(position), CEREAL_NVP(velocity), CEREAL_NVP(angle), CEREAL_NVP(spin),
                CEREAL_NVP(on_ball));
    }
};
// [/body]

struct Score {
    int touches = 0;
    int goals = 0;
    template <class Archive> void serialize(Archive& archive) {
        archive(CEREAL_NVP(touches), CEREAL_NVP(goals));
    }
};

constexpr int players = 6;
constexpr tw::Entity ball = tw::Entity::from_id(players);
constexpr float half_length = 8;
constexpr float half_width = 5;

tw::Entity footballer(tw::Player player) {
    return tw::Entity::from_id(player);
}

class Physics {
public:
    /// Bodies are made in ascending id, so the solver's order depends on the state alone.
    explicit Physics(const tw::World& world) {
        add_walls();
        world.each<Body>([&](tw::Entity entity, const Body& body) { add_disc(entity, body); });
    }

    void run(tw::World& world, const tw::Step& step) {
        world.each<const Body>([&](tw::Entity entity, const Body& body) { place(*bodies_[entity], body); });
        for (tw::Player player = 0; player < players; ++player) {
            bodies_[footballer(player)]->ApplyForceToCenter(20 * step.input<Pad>(player).push, true);
        }
        scene_.Step(step.dt(), 8, 3);
        world.each<Body>([&](tw::Entity entity, Body& body) {
            const b2Body& moved = *bodies_[entity];
            // [touch]
            const bool on_ball = touches_ball(moved);
            if (on_ball && !body.on_ball) ++world.modify_resource<Score>().touches;
            // [/touch]
            body = {moved.GetPosition(), moved.GetLinearVelocity(), moved.GetAngle(),
                    moved.GetAngularVelocity(), on_ball};
        });
    }

private:
    void add_walls() {
        const b2Vec2 corners[] = {{-half_length, -half_width},
                                  {-half_length, half_width},
                                  {half_length, half_width},
                                  {half_length, -half_width}};
        b2ChainShape walls;
        walls.CreateLoop(corners, 4);
        const b2BodyDef ground;
        scene_.CreateBody(&ground)->CreateFixture(&walls, 0);
    }

    void add_disc(tw::Entity entity, const Body& body) {
        b2BodyDef definition;
        definition.type = b2_dynamicBody;
        definition.position = body.position;
        definition.linearDamping = entity == ball ? 0.3F : 2.0F;
        b2CircleShape circle;
        circle.m_radius = entity == ball ? 0.3F : 0.5F;
        bodies_[entity] = scene_.CreateBody(&definition);
        bodies_[entity]->CreateFixture(&circle, 1)->SetRestitution(entity == ball ? 0.7F : 0.0F);
    }

    static void place(b2Body& disc, const Body& body) {
        disc.SetTransform(body.position, body.angle);
        disc.SetLinearVelocity(body.velocity);
        disc.SetAngularVelocity(body.spin);
    }

    [[nodiscard]] bool touches_ball(const b2Body& disc) const {
        for (const b2ContactEdge* edge = disc.GetContactList(); edge != nullptr; edge = edge->next) {
            if (edge->other == bodies_.at(ball) && edge->contact->IsTouching()) return true;
        }
        return false;
    }

    b2World scene_{{0, 0}};
    std::map<tw::Entity, b2Body*> bodies_;
};

void referee(tw::World& world, const tw::Step&) {
    if (std::abs(world.get<Body>(ball).position.x) < half_length - 1) return;
    ++world.modify_resource<Score>().goals;
    world.set(ball, Body{});
    world.teleported(ball);
}

tw::Game make_rules() {
    tw::Game game({.tick_rate = 60, .max_players = players});
    game.input<Pad>();
    game.component<Body>("Body");
    game.resource<Score>("Score");
    game.setup([](tw::World& world) {
        world.spawn_as(ball, Body{});
        for (tw::Player player = 0; player < players; ++player) {
            const float y = world.random().between(-4.0F, 4.0F);
            world.spawn_as(footballer(player), Body{.position = {2 * static_cast<float>(player) - 5, y}});
        }
    });
    game.system("referee", referee, {.stage = tw::Stage::last});
    return game;
}

tw::Game make_game() {
    tw::Game game = make_rules();
    // [rebuild]
    game.system("physics", [](tw::World& world, const tw::Step& step) { Physics(world).run(world, step); });
    // [/rebuild]
    return game;
}

/// The way that does not work: one b2World is kept, and its bodies are put back before each step.
tw::Game make_game_that_keeps_its_physics() {
    tw::Game game = make_rules();
    game.local<std::optional<Physics>>("Physics", [] { return std::optional<Physics>(); });
    game.system("physics", [](tw::World& world, const tw::Step& step) {
        auto& physics = step.local<std::optional<Physics>>();
        if (!physics) physics.emplace(world);
        physics->run(world, step);
    });
    return game;
}

/// Everybody chases the ball for half a minute, and every frame is rolled back and replayed.
tw::SyncTest play(const tw::Game& game) {
    tw::SyncTest test(game);
    do {
        const tw::World& world = test.timeline().world();
        for (tw::Player player = 0; player < players; ++player) {
            Pad pad{world.get<Body>(ball).position - world.get<Body>(footballer(player)).position};
            pad.push.Normalize();
            test.set_input(player, pad);
        }
    } while (test.advance() && test.timeline().frame() < 1800);
    std::cout << test.result() << '\n';
    return test;
}

} // namespace

int main() {
    const tw::SyncTest rebuilt = play(make_game());
    const Score score = rebuilt.timeline().world().resource<Score>();
    std::cout << score.touches << " touches and " << score.goals << " goals.\n";
    expect(static_cast<bool>(rebuilt.result()), "a b2World that is rebuilt in every frame replays exactly");
    expect(score.touches > 10 && score.goals > 0, "in a match with collisions and goals");
    expect(play(make_game_that_keeps_its_physics()).result().desync.has_value(), "one that is kept does not");
}
