#pragma once

#include "pitch/rules/field.hpp"
#include "pitch/window/display.hpp"

#include <functional>
#include <numbers>
#include <span>
#include <string_view>

namespace pitch {

using Colour = ImU32;

inline constexpr float pi = std::numbers::pi_v<float>;

namespace colours {
inline constexpr Colour white = IM_COL32(245, 248, 250, 255);
inline constexpr Colour grey = IM_COL32(150, 164, 178, 255);
inline constexpr Colour slate = IM_COL32(30, 41, 53, 255);
inline constexpr Colour black = IM_COL32(8, 12, 16, 255);
inline constexpr Colour red = IM_COL32(235, 77, 66, 255);
inline constexpr Colour blue = IM_COL32(58, 139, 245, 255);
inline constexpr Colour gold = IM_COL32(255, 209, 74, 255);
inline constexpr Colour cyan = IM_COL32(112, 232, 240, 255);
} // namespace colours

[[nodiscard]] constexpr Colour colour_of(Team team) {
    return team == Team::red ? colours::red : colours::blue;
}

/// The colour with this share of its opacity.
[[nodiscard]] Colour faded(Colour colour, float share);

/// The vector of length 1 at this angle.
[[nodiscard]] Vec2 towards(float angle);

/// Draws in metres on a part of the window, into which it fits the field, its stands and the scoreboard.
class Canvas {
public:
    /// From the centre spot to the edges of what is shown.
    static constexpr Vec2 extent{field::half_length + 4, field::half_width + 7};

    Canvas(const Fonts& fonts, ImVec2 size);

    void disc(Vec2 centre, float radius, Colour colour) const;
    void ring(Vec2 centre, float radius, Colour colour, float width) const;
    void arc(Vec2 centre, float radius, float from_angle, float to_angle, Colour colour, float width) const;
    void line(Vec2 from, Vec2 to, Colour colour, float width) const;
    /// Between two opposite corners.
    void box(Vec2 corner, Vec2 opposite, Colour colour, float rounding = 0) const;
    /// The corners go clockwise round a convex shape.
    void fill(std::span<const Vec2> corners, Colour colour) const;
    void outline(std::span<const Vec2> corners, Colour colour, float width, bool closed = true) const;
    /// Centred.
    void text(Vec2 centre, float height, Colour colour, std::string_view words) const;

    /// Calls draw(canvas) with a canvas that is cut off at this box, and in whose middle is `focus`, enlarged
    /// by `zoom`.
    void inset(Vec2 centre, Vec2 half_size, Vec2 focus, float zoom,
               const std::function<void(const Canvas&)>& draw) const;

private:
    [[nodiscard]] ImVec2 pixel(Vec2 place) const {
        return {origin_.x + place.x * scale_, origin_.y + place.y * scale_};
    }

    Fonts fonts_;
    ImDrawList* list_;
    ImVec2 origin_;
    float scale_; ///< Pixels to the metre.
};

} // namespace pitch
