#include "pitch/rules/ball_grid.hpp"
#include "pitch/rules/parts.hpp"
#include "pitch/rules/physics.hpp"

#include <algorithm>
#include <limits>

namespace pitch {
namespace {

constexpr float kick_speed = 22;
constexpr float kick_cooldown_seconds = 0.3F;
constexpr float rolling_drag = 7; ///< In m/s^2.
constexpr float drag_interval_seconds = 0.05F;
/// What the balls of a match with many settle to, in place of coming to rest.
constexpr float crowd_speed = 2.5F;

bool crowded(const tw::World& world) {
    return world.resource<MatchConfig>().balls > 1;
}

/// A column is ordered by id and the balls' ids are consecutive, so their bodies lie side by side.
template <class B> std::span<B> balls_among(std::span<B> bodies, const tw::World& world) {
    const std::span<const tw::Entity> ids = world.entities<Body>();
    const auto first = std::ranges::lower_bound(ids, ball_id(0));
    const auto last = std::ranges::lower_bound(ids, ball_id(max_balls));
    return bodies.subspan(first - ids.begin(), last - first);
}

Vec2 random_within(tw::Random& random, float x, float y) {
    // Braces are evaluated from left to right. The arguments of a call are not, on every compiler.
    return {random.between(-x, x), random.between(-y, y)};
}

Body served_ball(tw::World& world) {
    tw::Random& random = world.random();
    if (!crowded(world)) return {.position = random_within(random, 0.5F, 2)};
    const Vec2 place =
        random_within(random, field::half_length - field::corner_cut, field::half_width - field::ball_radius);
    return {place, direction(random_within(random, 1, 1)) * crowd_speed};
}

void spawn_balls(tw::World& world) {
    for (int index = 0; index < world.resource<MatchConfig>().balls; ++index) {
        world.spawn_as(ball_id(index), Ball{}, served_ball(world));
    }
}

void kick(tw::World& world, const tw::Step& step) {
    world.each<const Footballer, const Body>(
        [&](tw::Entity entity, const Footballer& kicker, const Body& body) {
            if (!step.input<Pad>(kicker.player).kick || !can_act(world, entity)) return;
            const tw::Entity nearest = nearest_ball(world, body.position);
            if (!nearest || !within(world.get<Body>(nearest).position, body.position, field::kick_reach))
                return;
            if (!try_use(world.modify<Cooldowns>(entity).kick, kick_cooldown_seconds, step)) return;

            Body& ball = world.modify<Body>(nearest);
            const Vec2 away = direction(ball.position - body.position);
            ball.velocity = direction(away + heading(kicker), away) * kick_speed;
            step.emit(entity, Kicked{ball.position});
        });
}

/// One frame's drag is only a few steps of the velocity's grid, and rounding would lose it on the lesser axis
/// and bend the ball's path. So it is saved up and applied in lumps.
void drag_balls(tw::World& world, const tw::Step& step) {
    const tw::Frame interval = frames_in(drag_interval_seconds, step);
    if (step.frame() % interval != 0) return;
    const float change = rolling_drag * step.dt() * static_cast<float>(interval);
    const float settled = crowded(world) ? crowd_speed : 0;
    for (Body& ball : balls_among(world.column<Body>(), world)) {
        ball.velocity = approach(ball.velocity, direction(ball.velocity) * settled, change);
    }
}

void move_balls(tw::World& world, const tw::Step& step) {
    constexpr Contact with_ball{.distance = 2 * field::ball_radius, .bounce = 0.9F};
    constexpr Contact with_footballer{
        .distance = field::footballer_radius + field::ball_radius, .bounce = 0.3F, .share = 0};

    const std::span<Body> balls = balls_among(world.column<Body>(), world);
    BallGrid grid;
    for (std::size_t index = 0; index < balls.size(); ++index) {
        Body& ball = balls[index];
        ball.position += ball.velocity * step.dt();
        grid.each_near(ball.position, with_ball.distance,
                       [&](std::size_t other) { collide(balls[other], ball, with_ball); });
        grid.insert(index, ball.position);
    }
    world.each<const Footballer, Body>([&](const Footballer&, Body& body) {
        grid.each_near(body.position, with_footballer.distance,
                       [&](std::size_t ball) { collide(body, balls[ball], with_footballer); });
    });
    for (Body& ball : balls) confine_ball(ball);
}

void score_goals(tw::World& world, const tw::Step& step) {
    world.each<const Ball, const Body>([&](tw::Entity ball, const Ball&, const Body& body) {
        if (std::abs(body.position.x) < field::half_length + field::ball_radius) return;
        if (phase_of(world) == Phase::play)
            award_goal(world, step, body.position.x > 0 ? Team::red : Team::blue);
        if (!crowded(world)) return;
        // Back in from the halfway line, along which the goal's mouth is spread out.
        world.modify<Body>(ball).position = {0, body.position.y * field::half_width / field::goal_half_width};
        world.teleported(ball);
    });
}

} // namespace

void add_balls(tw::Game& game) {
    game.component<Ball>("Ball");
    game.effect<Kicked>("Kicked");
    game.setup(spawn_balls);
    game.system("kick", kick);
    game.system("drag balls", drag_balls);
    game.system("move balls", move_balls);
    game.system("score goals", score_goals);
}

void place_balls(tw::World& world) {
    world.each<const Ball, Body>([&](tw::Entity ball, const Ball&, Body& body) {
        body = served_ball(world);
        world.teleported(ball);
    });
}

tw::Entity nearest_ball(const tw::World& world, Vec2 place) {
    tw::Entity nearest;
    float least = std::numeric_limits<float>::max();
    world.each<Ball, Body>([&](tw::Entity ball, const Ball&, const Body& body) {
        const float squared = dot(body.position - place, body.position - place);
        if (squared >= least) return;
        least = squared;
        nearest = ball;
    });
    return nearest;
}

} // namespace pitch
