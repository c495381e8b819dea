#pragma once

#include "pitch/rules/vec2.hpp"

#include <cmath>
#include <cstdint>

namespace pitch {

/// One player's gamepad in one frame. The buttons say what is held; the rules tell a press from a hold.
struct Pad {
    static constexpr int full_tilt = 127;

    std::int8_t x = 0;
    std::int8_t y = 0;
    bool kick = false;
    bool dash = false;
    bool throw_dart = false;

    /// No longer than 1, so that a diagonal is no faster.
    [[nodiscard]] Vec2 stick() const {
        return limited(Vec2{static_cast<float>(x), static_cast<float>(y)} * (1.0F / full_tilt), 1);
    }

    /// The reverse of stick().
    void set_stick(Vec2 tilt) {
        const Vec2 scaled = limited(tilt, 1) * full_tilt;
        x = static_cast<std::int8_t>(std::lround(scaled.x));
        y = static_cast<std::int8_t>(std::lround(scaled.y));
    }

    friend bool operator==(const Pad&, const Pad&) = default;

    template <class Archive> void serialize(Archive& archive) {
        archive(CEREAL_NVP(x), CEREAL_NVP(y), CEREAL_NVP(kick), CEREAL_NVP(dash), CEREAL_NVP(throw_dart));
    }
};

} // namespace pitch
