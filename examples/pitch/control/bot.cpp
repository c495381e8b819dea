#include "pitch/control/bot.hpp"

#include "pitch/rules/rules.hpp"

#include <algorithm>

namespace pitch {
namespace {

constexpr int decisions_per_second = 12;

/// What a bot takes in before it decides.
struct View {
    const tw::World& world;
    tw::Entity self;
    Team team;
    Vec2 place;
    Vec2 ball; ///< Where the nearest will be in a moment.
};

Vec2 goal_attacked_by(Team team) {
    return {forward(team) * (field::half_length + 1), 0};
}

int team_mates_nearer_the_ball(const View& view) {
    int nearer = 0;
    view.world.each<Footballer, Body>([&](tw::Entity other, const Footballer& footballer, const Body& body) {
        if (other == view.self || team_of(footballer.player) != view.team) return;
        if (condition_of(view.world, other) == Condition::stunned) return;
        if (within(body.position, view.ball, length(view.ball - view.place))) ++nearer;
    });
    return nearer;
}

bool opponent_in_line(const View& view, Vec2 aim) {
    bool found = false;
    view.world.each<Footballer, Body>([&](const Footballer& footballer, const Body& body) {
        if (team_of(footballer.player) == view.team || !within(body.position, view.place, 9)) return;
        if (dot(direction(body.position - view.place), aim) > 0.97F) found = true;
    });
    return found;
}

/// Gets behind the ball, and shoots.
Pad attack(const View& view, tw::Random& random) {
    const Vec2 target = goal_attacked_by(view.team) + Vec2{0, random.between(-3.0F, 3.0F)};
    const Vec2 aim = direction(target - view.ball);
    const Vec2 to_ball = direction(view.ball - view.place);
    const float lined_up = dot(to_ball, aim);
    const bool close = within(view.place, view.ball, field::kick_reach + 0.4F);

    Pad pad;
    if (lined_up > 0.4F) {
        // A kick goes halfway between the stick and the line to the ball, so lean as far the other way.
        pad.set_stick(close ? aim * (2 * lined_up) - to_ball : to_ball);
        pad.kick = close;
    } else {
        const Vec2 across{-aim.y, aim.x};
        const float side = dot(view.place - view.ball, across) < 0 ? -1.3F : 1.3F;
        pad.set_stick(
            direction(view.ball - aim * 1.4F + across * (lined_up < -0.3F ? side : 0) - view.place));
        pad.kick = close && random.chance(0.1); // Frees a ball against a wall, which nobody can get behind.
    }
    pad.dash = !within(view.place, view.ball, 6) && random.chance(0.2);
    return pad;
}

/// Goes to `post`, or to a shield that lies near.
Pad hold(const View& view, Vec2 post) {
    if (!view.world.has<Shielded>(view.self)) {
        view.world.each<ShieldPickup>([&](const ShieldPickup& shield) {
            if (within(shield.position, view.place, 7)) post = shield.position;
        });
    }
    Pad pad;
    if (!within(post, view.place, 1)) pad.set_stick((post - view.place) * 0.4F);
    return pad;
}

Pad decide(const tw::World& world, tw::Player player, tw::Random& random) {
    const Body* const self = world.find<Body>(footballer_id(player));
    const tw::Entity nearest = self != nullptr ? nearest_ball(world, self->position) : tw::Entity{};
    if (!nearest) return {};

    const Body& ball = world.get<Body>(nearest);
    const float look_ahead = std::min(0.4F, length(ball.position - self->position) * 0.04F);
    const View view{world, footballer_id(player), team_of(player), self->position,
                    ball.position + ball.velocity * look_ahead};
    const Vec2 goal = goal_attacked_by(view.team);

    Pad pad;
    switch (team_mates_nearer_the_ball(view) % 3) {
    case 0: pad = attack(view, random); break;
    case 1: pad = hold(view, view.ball * 0.4F + goal * 0.3F); break;
    default: pad = hold(view, view.ball * 0.4F - goal * 0.4F); break;
    }
    pad.throw_dart = opponent_in_line(view, direction(pad.stick(), {})) && random.chance(0.3);
    return pad;
}

} // namespace

Controller make_bot(std::uint64_t seed) {
    return [random = tw::Random(seed), pad = Pad{}, ticks_left = 0](const tw::Timeline& timeline,
                                                                    tw::Player player, tw::Frame) mutable {
        if (--ticks_left <= 0) {
            pad = decide(timeline.world(), player, random);
            const int usual = timeline.clock().tick_rate / decisions_per_second;
            ticks_left = random.between(usual * 3 / 4, usual * 5 / 4);
        }
        return pad;
    };
}

} // namespace pitch
