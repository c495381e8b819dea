#pragma once

/// @file
/// The standard library's trigonometry differs between platforms in its last bit. These functions use only
/// operations that IEEE 754 defines exactly, so they give the same bits everywhere. Angles are in radians.

namespace timewarp {

/// The sine, within 2.5e-16 for angles up to 2^28 either way. A larger angle is in effect first moved by
/// less than its own last place. Infinity and NaN give NaN.
[[nodiscard]] double sin(double angle) noexcept;
/// The cosine, as exact as sin().
[[nodiscard]] double cos(double angle) noexcept;
/// The angle of the point (x, y), from -pi to pi and within 6e-16. Zeros, infinities and NaN are treated as
/// by std::atan2.
[[nodiscard]] double atan2(double y, double x) noexcept;

/// The double result rounded to a float, so within 3e-8.
[[nodiscard]] float sin(float angle) noexcept;
/// The double result rounded to a float, so within 3e-8.
[[nodiscard]] float cos(float angle) noexcept;
/// The double result rounded to a float, so within 1.2e-7.
[[nodiscard]] float atan2(float y, float x) noexcept;

} // namespace timewarp
