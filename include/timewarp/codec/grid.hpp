#pragma once

namespace timewarp {

/// The values that a quantised number can take: the multiples of `step` from `min` to `max`.
/// Anything else goes to the nearest of them, and NaN to the one nearest zero.
/// A grid is part of its type's encoding, so it must not depend on the value.
struct Grid {
    /// Both ends are at most 2^40 steps from zero, or 2^23 for a `float`.
    double min = 0;
    double max = 0;
    /// An integer field takes a whole number, and 0 for 1. Any other field needs one over 0.
    double step = 0;
    /// False: the field itself is rounded after each frame, so a change of under half a step is lost.
    /// True: the field keeps its precision, and is rounded only to be sent and compared.
    bool wire_only = false;
};

/// The precision of a quantised unit quaternion, which takes `2 + 3 * bits` bits.
struct RotationGrid {
    /// From 4 to 20. Ten keep a rotation within 0.4 degrees, and each further bit halves that.
    unsigned bits = 10;
    /// As for Grid.
    bool wire_only = false;
};

/// Specialise this to say which values of an enum are valid:
///
///     template <> struct timewarp::EnumRange<Stance> {
///         static constexpr Stance min = Stance::standing, max = Stance::prone;
///     };
///
/// The enum then takes only the bits that it needs, is clamped like a quantised integer, and is refused
/// if it arrives out of range. Without a range, every value of the underlying type is accepted.
template <class Enum> struct EnumRange {};

} // namespace timewarp
