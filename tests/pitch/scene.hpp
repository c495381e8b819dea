#pragma once

#include "pitch/control/bot.hpp"
#include "pitch/rules/rules.hpp"
#include "support/check.hpp"

#include <timewarp/codec/encode.hpp>

#include <cmath>
#include <vector>

namespace pitch::test {

/// The rules on a bare timeline, with every player joined in frame 1.
class Scene {
public:
    explicit Scene(const RulesOptions& rules = {.players = 2}, const MatchConfig& config = {},
                   std::uint64_t seed = 1)
        : timeline(make_game(rules), {.seed = seed, .config = tw::encode(config)}), pads(rules.players) {
        for (tw::Player player = 0; player < rules.players; ++player) REQUIRE_OK(timeline.join(1, player));
    }

    void add_bots(std::uint64_t seed) {
        while (bots_.size() < pads.size()) bots_.push_back(make_bot(seed * 100 + bots_.size()));
    }

    void step() {
        const tw::Frame frame = timeline.frame() + 1;
        for (tw::Player player = 0; player < std::ssize(pads); ++player) {
            if (!bots_.empty()) pads[player] = bots_[player](timeline, player, frame);
            REQUIRE_OK(timeline.set_input(frame, player, pads[player]));
        }
        timeline.advance();
    }

    void run(double seconds) {
        for (long left = std::lround(seconds * timeline.clock().tick_rate); left > 0; --left) step();
    }

    /// Whether `done` came true within the time.
    template <class Done> [[nodiscard]] bool run_until(double seconds, Done done) {
        for (long left = std::lround(seconds * timeline.clock().tick_rate); left > 0 && !done(); --left)
            step();
        return done();
    }

    [[nodiscard]] bool reaches(Phase phase, double seconds) {
        return run_until(seconds, [&] { return phase_of(world()) == phase; });
    }

    void place(tw::Entity entity, Vec2 position, Vec2 velocity = {}) {
        timeline.edit().set(entity, Body{position, velocity});
    }

    [[nodiscard]] const tw::World& world() const { return timeline.world(); }
    [[nodiscard]] const Body& body(tw::Entity entity) const { return world().get<Body>(entity); }
    [[nodiscard]] const Score& score() const { return world().resource<Score>(); }
    template <class T> [[nodiscard]] std::size_t count() const { return world().entities<T>().size(); }

    tw::Timeline timeline;
    std::vector<Pad> pads; ///< Held until they are changed.

private:
    std::vector<Controller> bots_;
};

} // namespace pitch::test
