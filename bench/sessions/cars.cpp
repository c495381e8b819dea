#include "sessions/cars.hpp"

#include <timewarp/codec/quantised.hpp>
#include <timewarp/rollback/timeline.hpp>

#include <algorithm>
#include <cmath>

namespace bench::cars {
namespace {

constexpr int car_count = 6;
constexpr int pickup_count = 34;
constexpr int tick_rate = 120;
constexpr float gravity = 9;
constexpr float car_radius = 1;
constexpr float ball_radius = 1.5F;

/// In metres, with z up.
struct Vec3 {
    float x = 0, y = 0, z = 0;
    template <class Archive> void serialize(Archive& archive) { archive(x, y, z); }

    friend Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend Vec3 operator-(Vec3 a, Vec3 b) { return a + b * -1; }
    friend Vec3 operator*(Vec3 a, float scale) { return {a.x * scale, a.y * scale, a.z * scale}; }
};

float dot(Vec3 a, Vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

constexpr Vec3 arena{40, 50, 20}; ///< Half its width and length, and its height.
constexpr tw::Grid places{.min = -64, .max = 64, .step = 1.0 / 512};
constexpr tw::Grid speeds{.min = -64, .max = 64, .step = 1.0 / 256};

struct Quaternion {
    float x = 0, y = 0, z = 0, w = 1;

    [[nodiscard]] Vec3 forward() const {
        return {1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)};
    }

    [[nodiscard]] Vec3 up() const {
        return {2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)};
    }

    /// By a small angle about each of the world's axes. Rounding normalises the result.
    void turn(Vec3 angles) {
        const Vec3 h = angles * 0.5F;
        *this = {x + h.x * w + h.y * z - h.z * y, y + h.y * w + h.z * x - h.x * z,
                 z + h.z * w + h.x * y - h.y * x, w - h.x * x - h.y * y - h.z * z};
    }
};

struct Body {
    Vec3 position;
    Vec3 velocity;
    Quaternion rotation;
    Vec3 spin;

    template <class Archive> void serialize(Archive& archive) {
        archive(tw::quantised(position, places), tw::quantised(velocity, speeds),
                tw::quantised_rotation(rotation, {.bits = 14}),
                tw::quantised(spin, {.min = -8, .max = 8, .step = 1.0 / 128}));
    }
};

struct Car {
    std::uint8_t player = 0;
    std::uint8_t boost = 80; ///< In frames.
    template <class Archive> void serialize(Archive& archive) { archive(player, boost); }
};

struct Pickup {
    Vec3 position;
    std::int32_t back_at = 0; ///< A frame.
    template <class Archive> void serialize(Archive& archive) {
        archive(tw::quantised(position, places), back_at);
    }
};

struct Controls {
    std::int8_t throttle = 0;
    std::int8_t steer = 0;
    bool jump = false;
    bool boost = false;
    template <class Archive> void serialize(Archive& archive) { archive(throttle, steer, jump, boost); }
};

constexpr tw::Entity ball = tw::Entity::from_id(0);

tw::Entity car_of(tw::Player player) {
    return tw::Entity::from_id(1 + player);
}

void set_up(tw::World& world) {
    world.spawn_as(ball, Body{{0, 0, 8}});
    for (tw::Player player = 0; player < car_count; ++player) {
        const Vec3 start{static_cast<float>(player) * 8 - 20, player % 2 == 0 ? -30.0F : 30.0F, car_radius};
        world.spawn_as(car_of(player), Body{start}, Car{static_cast<std::uint8_t>(player)});
    }
    for (int i = 0; i < pickup_count; ++i) {
        const float x = world.random().between(-arena.x, arena.x);
        const float y = world.random().between(-arena.y, arena.y);
        world.spawn(Pickup{{x, y, car_radius}});
    }
}

void drive(tw::World& world, const tw::Step& step) {
    world.each<Body, Car>([&](Body& body, Car& car) {
        const Controls& controls = step.input<Controls>(car.player);
        const Vec3 forward = body.rotation.forward();
        if (controls.boost && car.boost > 0) {
            --car.boost;
            body.velocity = body.velocity + forward * (12 * step.dt());
        }
        if (body.position.z > car_radius) return;

        // The tyres pull the car along its nose, and the springs level it.
        const Vec3 wanted = forward * (static_cast<float>(controls.throttle) / 127 * 18);
        body.velocity = body.velocity + (wanted - body.velocity) * (2 * step.dt());
        const Vec3 up = body.rotation.up();
        body.spin = {6 * up.y, -6 * up.x, static_cast<float>(controls.steer) / 127 * 2.5F};
        if (controls.jump) {
            body.velocity.z = 5;
            body.spin = body.spin + Vec3{-forward.y, forward.x, 0} * 0.5F;
        }
    });
}

void bounce(float& position, float& velocity, float low, float high, float restitution) {
    if ((position < low && velocity < 0) || (position > high && velocity > 0)) velocity *= -restitution;
    position = std::clamp(position, low, high);
}

float radius_of(tw::Entity entity) {
    return entity == ball ? ball_radius : car_radius;
}

void fly(tw::World& world, const tw::Step& step) {
    world.each<Body>([&](tw::Entity entity, Body& body) {
        body.velocity.z -= gravity * step.dt();
        body.position = body.position + body.velocity * step.dt();
        body.rotation.turn(body.spin * step.dt());
        bounce(body.position.x, body.velocity.x, -arena.x, arena.x, 0.6F);
        bounce(body.position.y, body.velocity.y, -arena.y, arena.y, 0.6F);
        bounce(body.position.z, body.velocity.z, radius_of(entity), arena.z, entity == ball ? 0.6F : 0);
    });
}

void collide(tw::World& world, const tw::Step& /*step*/) {
    world.each_pair<Body>([](tw::Entity first, Body& a, tw::Entity second, Body& b) {
        const Vec3 gap = b.position - a.position;
        const float distance = std::sqrt(dot(gap, gap));
        if (distance == 0 || distance > radius_of(first) + radius_of(second)) return;
        const Vec3 normal = gap * (1 / distance);
        const float closing = dot(a.velocity - b.velocity, normal);
        if (closing <= 0) return;
        const float share = first == ball ? 0.85F : 0.5F; // The ball is the lighter.
        a.velocity = a.velocity - normal * (1.6F * closing * share);
        b.velocity = b.velocity + normal * (1.6F * closing * (1 - share));
        if (first == ball) a.spin = Vec3{-a.velocity.y, a.velocity.x, 0} * 0.3F;
    });
}

void pick_up(tw::World& world, const tw::Step& step) {
    world.each<const Body, Car>([&](const Body& body, Car& car) {
        world.each<const Pickup>([&](tw::Entity entity, const Pickup& pickup) {
            const Vec3 gap = pickup.position - body.position;
            if (step.frame() < pickup.back_at || dot(gap, gap) > 4) return;
            world.modify<Pickup>(entity).back_at = static_cast<std::int32_t>(step.frame()) + 4 * tick_rate;
            car.boost = static_cast<std::uint8_t>(std::min(car.boost + 60, 240));
        });
    });
}

Controls decide(const tw::World& world, tw::Player player, tw::Random& random) {
    const Body& body = world.get<Body>(car_of(player));
    const Vec3 forward = body.rotation.forward();
    const Vec3 way = world.get<Body>(ball).position - body.position;
    const float angle = std::atan2(forward.x * way.y - forward.y * way.x, dot(forward, way));
    const float steer = std::clamp(2 * angle + random.between(-0.2F, 0.2F), -1.0F, 1.0F);
    return {.throttle = 127,
            .steer = static_cast<std::int8_t>(steer * 127),
            .jump = dot(way, way) < 36 && random.chance(0.2F),
            .boost = std::abs(angle) < 0.2F};
}

} // namespace

tw::Game make_game() {
    tw::Game game({.tick_rate = tick_rate, .max_players = car_count});
    game.input<Controls>();
    game.component<Body>("Body");
    game.component<Car>("Car");
    game.component<Pickup>("Pickup");
    game.setup(set_up);
    game.system("drive", drive);
    game.system("fly", fly);
    game.system("collide", collide);
    game.system("pick up", pick_up);
    return game;
}

Driver make_driver(std::uint64_t seed) {
    return [random = tw::Random(seed), next = tw::Frame{0}](tw::Client& client, tw::Player player,
                                                            tw::Frame frame) mutable {
        if (frame < next) return;
        next = frame + random.between(6, 14);
        client.set_input(player, decide(client.timeline().world(), player, random));
    };
}

} // namespace bench::cars
