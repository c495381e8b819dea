#pragma once

#include "pitch/window/cue.hpp"

#include <timewarp/math/random.hpp>

#include <vector>

namespace pitch {

/// The particles that effects throw. They are no part of the simulation.
class Sparks {
public:
    /// Throws them when an effect starts, and takes them back if it is cancelled.
    void take(const Cue& cue);
    void advance(float seconds);
    void draw(const Canvas& canvas) const;

private:
    struct Spark {
        std::uint64_t effect;
        Vec2 position;
        Vec2 velocity;
        Colour colour;
        float radius;
        float lifetime;
        float age = 0;
        bool ring = false; ///< It grows to its radius, where the others shrink from theirs.
    };

    std::vector<Spark> sparks_;
    tw::Random random_{1};
};

} // namespace pitch
