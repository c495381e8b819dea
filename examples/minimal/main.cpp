// The seed of a game: at frame 10 the server's value for frame 6 arrives, and the timeline corrects itself.

#include <timewarp/timewarp.hpp>

#include <iostream>

namespace tw = timewarp;

struct Pad {
    std::int8_t x = 0;
    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(x)); }
};

struct Position {
    float x = 0;
    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(x)); }
};

constexpr tw::Entity runner = tw::Entity::from_id(1);

// [game]
tw::Game make_game() {
    tw::Game game({.tick_rate = 60, .max_players = 1});
    game.input<Pad>();
    game.component<Position>("Position", {.log_corrections = true});

    game.setup([](tw::World& world) { world.spawn_as(runner, Position{}); });
    game.system("run", [](tw::World& world, const tw::Step& step) {
        const float speed = 60.0F * static_cast<float>(step.input<Pad>(0).x);
        world.modify<Position>(runner).x += speed * step.dt();
    });
    return game;
}
// [/game]

int main() {
    tw::Timeline timeline(make_game(), {.window = 30, .role = tw::Role::client});
    while (timeline.frame() < 10) {
        if (timeline.set_input(timeline.frame() + 1, 0, Pad{1}) != tw::Status::ok) return 1;
        timeline.advance();
    }
    std::cout << "Predicted: x = " << timeline.world().get<Position>(runner).x << " at frame 10.\n";

    // [correct]
    // The server saw the runner tripped: at the end of frame 6 it had come to 2, not 6.
    if (timeline.insert_at(6, runner, Position{2}) != tw::Status::ok) return 1;
    timeline.advance(); // rewinds to 6, replays 7 to 10, and runs 11

    std::cout << "Cause: " << to_string(timeline.last_rollback()->cause) << ".\n";
    for (const tw::TimewarpCorrection<Position>& c : timeline.corrections<Position>()) {
        std::cout << "Correction: x = " << c.before.x << " -> " << c.after.x << " at frame " << c.frame
                  << ".\n";
    }
    // [/correct]
}
