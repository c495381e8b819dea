#pragma once

#include <timewarp/base/time.hpp>

#include <cstdint>

namespace timewarp {

/// An effect is `started` once, and then either `confirmed` or `cancelled` once, perhaps in the same update.
enum class EffectPhase : std::uint8_t { started, confirmed, cancelled };

/// News of something that a system reported by Step::emit().
template <class T> struct Effect {
    EffectPhase phase;
    /// The same in each phase of one effect, and shared with no other: keep a playing sound under it.
    std::uint64_t id;
    std::uint64_t key; ///< As it was given to Step::emit().
    Frame frame;       ///< When it happened, as far as is known now. A replay may move it.
    T value;           ///< As it was last emitted.
};

} // namespace timewarp
