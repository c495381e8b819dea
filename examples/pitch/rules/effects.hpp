#pragma once

#include "pitch/rules/components.hpp"

// What is seen and heard, but changes nothing. Each is keyed by the entity that it happened to.

namespace pitch {

/// Something that happened at a place. `Kind` only tells the types apart.
template <class Kind> struct EffectAt {
    Vec2 position{};

    template <class Archive> void serialize(Archive& archive) {
        archive(tw::quantised(CEREAL_NVP(position), position_grid));
    }
};

using Kicked = EffectAt<struct KickedKind>;
using Dashed = EffectAt<struct DashedKind>;
using Thrown = EffectAt<struct ThrownKind>;
using Hit = EffectAt<struct HitKind>;
using ShieldTaken = EffectAt<struct ShieldTakenKind>;
using ShieldBroken = EffectAt<struct ShieldBrokenKind>;

/// A horn cannot be taken back, so it sounds only on the server's word.
struct GoalHorn {
    Team scorer = Team::red;

    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(scorer)); }
};

/// Play starts, or the match is over.
struct Whistle {
    bool full_time = false;

    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(full_time)); }
};

} // namespace pitch
