// One match, recorded by one build and checked by others: see scripts/check-platforms.sh.
//
//   test-platforms record FILE   plays the match, with late inputs, and records it
//   test-platforms check FILE    plays the recording back, and then the match itself, and compares both
//   test-platforms stray FILE    the same with one multiply-add fused, as a careless build would; it must
//   fail

#include <timewarp/game/game.hpp>
#include <timewarp/math/fixed.hpp>
#include <timewarp/math/float_check.hpp>
#include <timewarp/math/trigonometry.hpp>
#include <timewarp/record/playback.hpp>
#include <timewarp/record/recorder.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>

#if !defined(__cpp_exceptions) && !defined(_CPPUNWIND)
#include <boost/throw_exception.hpp>

void boost::throw_exception(const std::exception&) {
    std::terminate();
}
void boost::throw_exception(const std::exception&, const boost::source_location&) {
    std::terminate();
}
#endif

namespace {

namespace tw = timewarp;

struct Pad {
    float turn = 0;
    bool fire = false;

    template <class Archive> void serialize(Archive& archive) {
        archive(tw::quantised(CEREAL_NVP(turn), {.min = -1, .max = 1, .step = 0.01}), CEREAL_NVP(fire));
    }
};

/// Plain floats, which keep every bit of a difference.
struct Body {
    float x = 0, y = 0, vx = 0, vy = 0;

    template <class Archive> void serialize(Archive& archive) {
        archive(CEREAL_NVP(x), CEREAL_NVP(y), CEREAL_NVP(vx), CEREAL_NVP(vy));
    }
};

struct Ship {
    double heading = 0;
    float heat = 0;
    std::vector<std::int16_t> shots{};

    template <class Archive> void serialize(Archive& archive) {
        archive(CEREAL_NVP(heading), tw::quantised(CEREAL_NVP(heat), {.min = 0, .max = 9, .step = 0.001}),
                CEREAL_NVP(shots));
    }
};

struct Moon {
    tw::Fixed x = 9, y = 0, speed = 1;

    template <class Archive> void serialize(Archive& archive) {
        archive(CEREAL_NVP(x), CEREAL_NVP(y), CEREAL_NVP(speed));
    }
};

constexpr int players = 4;
constexpr tw::Frame frames = 3600;

void steer(tw::World& world, const tw::Step& step) {
    world.each<Ship, Body>([&](tw::Entity entity, Ship& ship, Body& body) {
        const Pad& pad = step.input<Pad>(static_cast<tw::Player>(entity.id()));
        ship.heading = tw::atan2(tw::sin(ship.heading), tw::cos(ship.heading)) + pad.turn * 0.1;
        body.vx += tw::cos(static_cast<float>(ship.heading)) * 0.2F;
        body.vy += tw::sin(static_cast<float>(ship.heading)) * 0.2F;
        ship.heat *= 0.97F;
        if (!pad.fire || ship.heat > 1) return;

        ship.heat += static_cast<float>(world.random().between(1.0, 3.0));
        ship.shots.push_back(world.random().between<std::int16_t>(-999, 999));
        world.random().shuffle(ship.shots);
        const float aim = tw::atan2(body.vy, body.vx) + world.random().between(-0.3F, 0.3F);
        world.spawn_by(entity, Body{body.x, body.y, 9 * tw::cos(aim), 9 * tw::sin(aim)});
    });
}

void orbit(tw::World& world, const tw::Step& step) {
    Moon& moon = world.modify_resource<Moon>();
    const tw::Fixed radius = sqrt(moon.x * moon.x + moon.y * moon.y);
    const tw::Fixed angle = atan2(moon.y, moon.x) + moon.speed * tw::Fixed(step.dt()) / radius;
    moon = {radius * cos(angle), radius * sin(angle), 4 + abs(sin(3 * angle))};
}

void attract(tw::World& world, const tw::Step&) {
    const auto pull = [](Body& body, float x, float y, float mass) {
        const float squared = (x - body.x) * (x - body.x) + (y - body.y) * (y - body.y) + 1;
        body.vx += (x - body.x) * mass / (squared * std::sqrt(squared));
        body.vy += (y - body.y) * mass / (squared * std::sqrt(squared));
    };
    const Moon& moon = world.resource<Moon>();
    world.each<Body>(
        [&](Body& body) { pull(body, static_cast<float>(moon.x), static_cast<float>(moon.y), 5); });
    world.each_pair<Body>([&](tw::Entity, Body& a, tw::Entity, Body& b) {
        pull(a, b.x, b.y, 0.1F);
        pull(b, a.x, a.y, 0.1F);
    });
}

tw::Game make_game(bool fused) {
    tw::Game game({.tick_rate = 60, .max_players = players});
    game.input<Pad>();
    game.component<Body>("Body");
    game.component<Ship>("Ship");
    game.resource<Moon>("Moon");
    game.setup([](tw::World& world) {
        for (tw::Player player = 0; player < players; ++player) {
            world.spawn_as(tw::Entity::from_id(player), Ship{}, Body{world.random().between(-9.0F, 9.0F)});
        }
    });
    game.system("steer", steer);
    game.system("orbit", orbit);
    game.system("attract", attract);
    game.system("move", [fused](tw::World& world, const tw::Step& step) {
        world.each<Body>([&](tw::Entity entity, Body& body) {
            body.vx = body.vx * 0.99F - body.x * 0.01F;
            body.vy = body.vy * 0.99F - body.y * 0.01F;
            body.x = fused ? std::fma(body.vx, step.dt(), body.x) : body.vx * step.dt() + body.x;
            body.y = body.vy * step.dt() + body.y;
            if (!world.has<Ship>(entity) && world.random().chance(0.01)) world.despawn(entity);
        });
    });
    return game;
}

/// Player N's inputs come N frames late, so that there are rollbacks.
tw::Result<tw::Recording> play(const tw::Game& game) {
    tw::Bytes bytes;
    tw::Recorder recorder([&](tw::ByteView more) {
        bytes.insert(bytes.end(), more.begin(), more.end());
        return true;
    });
    tw::Timeline timeline(game, {.seed = 11});
    recorder.follow(timeline);
    tw::Random hands(12);
    while (timeline.frame() < frames) {
        const tw::Player player = hands.below(players);
        const Pad pad{hands.between(-1.0F, 1.0F), hands.chance(0.3)}; // Braces are evaluated in order.
        std::ignore = timeline.set_input(timeline.frame() + 1 - player, player, pad);
        timeline.advance();
        std::ignore = timeline.confirm(timeline.frame() - players);
    }
    if (!recorder.finish()) return tw::Failure{recorder.error()};
    std::cout << timeline.stats().rollbacks << " rollbacks, last checksum " << std::hex
              << timeline.checksum(frames, tw::Coverage::everything()).value() << std::dec << '\n';
    return tw::Recording::parse(std::move(bytes));
}

int fail(std::string_view why) {
    std::cerr << "test-platforms: " << why << '\n';
    return 1;
}

int record(const std::string& path) {
    const tw::Result<std::size_t> saved = play(make_game(false))->save(path);
    return saved ? 0 : fail(saved.error());
}

int check(const tw::Game& game, const std::string& path) {
    const tw::Result<tw::Recording> recording = tw::Recording::load(path);
    if (!recording) return fail(recording.error());
    const tw::Verification verification = verify(game, *recording);
    if (!verification || verification.compared_frames != frames) return fail(to_string(verification));
    std::cout << verification.compared_frames << " frames agree; ";
    const bool same = std::ranges::equal(play(game)->bytes(), recording->bytes());
    return same ? 0 : fail("this build makes another recording of the same match");
}

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): a missing value is meant to end the run.
int main(int argc, char** argv) {
    for (const std::string_view warning : tw::float_warnings()) std::cerr << warning << '\n';
    const std::string_view command = argc == 3 ? argv[1] : "";
    if (command == "record") return record(argv[2]);
    if (command == "check" || command == "stray") return check(make_game(command == "stray"), argv[2]);
    return fail("usage: test-platforms record|check|stray FILE");
}
