#include "match.hpp"

#include <iostream>

struct Sprite {
    float x = 0, longest = 0;
    void move_to(float to) {
        longest = std::max(longest, std::abs(to - x));
        x = to;
    }
};

int main() {
    Match match;
    tw::Presenter presenter;
    const auto raw_x = presenter.smooth(&Position::x, {.half_life = 0ms});
    const auto smooth_x = presenter.smooth(&Position::x, {.half_life = 50ms});
    Sprite raw, smooth;
    for (tw::Time now; now < tw::Time(30s); now += 10ms) {
        match.update(now);
        presenter.update(match.ann, now);
        for (const tw::Player bob : match.bob.players()) {
            raw.move_to(raw_x.at(runner_of(bob)).value_or(0));
            smooth.move_to(smooth_x.at(runner_of(bob)).value_or(0));
        }
    }
    std::cout << "Bob's longest step: " << raw.longest << " raw, " << smooth.longest << " smoothed.\n";
    return smooth.longest < raw.longest ? 0 : 1;
}
