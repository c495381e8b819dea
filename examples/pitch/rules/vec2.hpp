#pragma once

#include <cereal/cereal.hpp>

#include <cmath>

// Arithmetic and sqrt are exact in IEEE 754, so all of this gives the same bits on every machine. std::hypot
// and std::sin do not.

namespace pitch {

/// A place in metres from the centre spot, or a velocity in metres a second.
struct Vec2 {
    float x = 0;
    float y = 0;

    friend constexpr Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
    friend constexpr Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
    friend constexpr Vec2 operator*(Vec2 v, float factor) { return {v.x * factor, v.y * factor}; }
    constexpr Vec2& operator+=(Vec2 other) { return *this = *this + other; }
    constexpr Vec2& operator-=(Vec2 other) { return *this = *this - other; }
    friend constexpr bool operator==(Vec2, Vec2) = default;

    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(x), CEREAL_NVP(y)); }
};

[[nodiscard]] constexpr float dot(Vec2 a, Vec2 b) {
    return a.x * b.x + a.y * b.y;
}

[[nodiscard]] inline float length(Vec2 v) {
    return std::sqrt(dot(v, v));
}

[[nodiscard]] constexpr bool within(Vec2 a, Vec2 b, float distance) {
    return dot(a - b, a - b) < distance * distance;
}

/// `v` at length 1, or `otherwise` if it is too short to point anywhere.
[[nodiscard]] inline Vec2 direction(Vec2 v, Vec2 otherwise = {1, 0}) {
    const float size = length(v);
    return size > 1e-4F ? v * (1 / size) : otherwise;
}

/// `v`, shortened to `most` if it is longer.
[[nodiscard]] inline Vec2 limited(Vec2 v, float most) {
    const float size = length(v);
    return size > most ? v * (most / size) : v;
}

/// Goes from `from` towards `to` by at most `most`.
[[nodiscard]] inline Vec2 approach(Vec2 from, Vec2 to, float most) {
    return from + limited(to - from, most);
}

} // namespace pitch
