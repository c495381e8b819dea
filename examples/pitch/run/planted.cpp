#include "pitch/run/planted.hpp"

#include <timewarp/rollback/timeline.hpp>

namespace pitch {

tw::Game make_drifting_game(const RulesOptions& options) {
    tw::Game game = make_game(options);
    game.system("drift", [](tw::World& world, const tw::Step&) {
        for (Body& body : world.column<Body>()) body.position.x += static_cast<float>(position_grid.step);
    });
    return game;
}

void Corruption::note(tw::Client& client, tw::Time now) {
    if (!ball_) {
        if (now >= due_ && client.state() == tw::ClientState::playing) strike(client.timeline(), now);
    } else if (!repaired_after_ && !client.final_frames().empty() &&
               client.final_frames().back() > last_sound_frame_) {
        repaired_after_ = now - struck_;
    }
}

void Corruption::strike(tw::Timeline& timeline, tw::Time now) {
    constexpr float shift = 0.25F;
    const auto balls = static_cast<std::uint64_t>(timeline.world().resource<MatchConfig>().balls);
    const tw::Entity ball = ball_id(static_cast<int>(tw::Random(seed_++).below(balls)));
    Body body = timeline.world().get<Body>(ball);
    if (!moving(body)) return;

    body.position.y += body.position.y < 0 ? shift : -shift;
    timeline.edit().set(ball, body);
    ball_ = ball;
    struck_ = now;
    last_sound_frame_ = timeline.frame();
}

} // namespace pitch
