#include "support/check.hpp"

#include <timewarp/timewarp.hpp>

#include <map>

/// A timeline takes short cuts in predicting inputs. These tests hold it to the rule, worked out the long
/// way.
namespace predictions_test {

namespace tw = timewarp;

namespace {

struct Stick {
    std::int16_t x = 0;
    template <class Archive> void serialize(Archive& archive) { archive(x); }
};

using Predict = std::function<Stick(const Stick& last, tw::Frame age)>;

/// What a system sees of one frame.
struct Sight {
    int x = 0;
    bool predicted = true;
    tw::ViewLag lag = 0;

    friend bool operator==(const Sight&, const Sight&) = default;
};

struct Script {
    Predict predict;
    /// With no value, the player leaves.
    std::map<tw::Frame, std::optional<std::pair<Stick, tw::ViewLag>>> said{};

    [[nodiscard]] Sight at(tw::Frame frame) const {
        const auto later = said.upper_bound(frame);
        if (later == said.begin()) return {};
        const auto& [basis, input] = *std::prev(later);
        if (!input) return {};
        const auto [stick, lag] = *input;
        return {basis < frame && predict ? predict(stick, frame - basis).x : stick.x, basis < frame, lag};
    }
};

void check_against_the_rule(const Predict& predict, std::uint64_t seed) {
    constexpr tw::Frame window = 100;
    std::map<tw::Frame, int> seen;
    tw::Game game({.max_players = 1, .max_view_lag = 2});
    game.input<Stick>({.predict = predict});
    game.watch("look", [&](const tw::World&, const tw::WatchStep& step) {
        seen[step.frame()] = step.input<Stick>(0).x;
    });
    tw::Timeline timeline(game, {.window = window});

    Script script{predict};
    tw::Random random(seed);
    Stick stick{100};
    tw::Frame delay = 0;
    for (int turn = 0; turn < 1500; ++turn) {
        if (random.chance(0.01)) delay = random.between(-3, 90);
        if (random.chance(0.1)) stick.x = static_cast<std::int16_t>(100 * random.between(-1, 2));
        const tw::Frame frame = timeline.frame() - delay - (random.chance(0.1) ? random.between(0, 8) : 0);
        const bool in_reach = frame > std::max(timeline.clock().oldest, timeline.confirmed_frame());
        if (in_reach && random.chance(0.6) && !script.said.contains(frame)) {
            const tw::ViewLag lag = random.chance(0.05) ? 256 : 0;
            const bool leaves = random.chance(0.02);
            REQUIRE_OK(leaves ? timeline.leave(frame, 0) : timeline.set_input(frame, 0, stick, lag));
            script.said[frame] = leaves ? std::nullopt : std::optional(std::pair(stick, lag));
        }
        if (random.chance(0.01)) REQUIRE_OK(timeline.request_rollback(timeline.clock().oldest));
        timeline.advance();
        if (random.chance(0.02)) REQUIRE_OK(timeline.confirm(timeline.frame() - random.between(0, 120)));

        bool right = true;
        for (tw::Frame held = timeline.clock().oldest + 1; held <= timeline.frame(); ++held) {
            const tw::PlayerInput& used = timeline.inputs(held)->players[0];
            const Sight expected = script.at(held);
            right = right && expected == Sight{seen[held], timeline.input_missing(held, 0), used.view_lag} &&
                    used.value == tw::encode(Stick{static_cast<std::int16_t>(expected.x)});
        }
        REQUIRE_MESSAGE(right, "seed ", seed, ", frame ", timeline.frame());
    }
    CHECK(timeline.stats().rollbacks > 50);
}

} // namespace

TEST_CASE("each frame runs with what the latest input before it predicts in whatever order inputs come") {
    const Predict twitchy = [](const Stick& last, tw::Frame age) {
        return age % 7 == 3 ? Stick{static_cast<std::int16_t>(last.x + age)} : last;
    };
    for (const std::uint64_t seed : {1U, 2U}) {
        check_against_the_rule({}, seed);
        check_against_the_rule(tw::fade_to_neutral({.hold_frames = 10, .fade_frames = 70}, &Stick::x), seed);
        check_against_the_rule(twitchy, seed);
    }
}

} // namespace predictions_test
