#include "pitch/window/canvas.hpp"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>

namespace pitch {

Colour faded(Colour colour, float share) {
    const auto opacity = static_cast<float>((colour & IM_COL32_A_MASK) >> IM_COL32_A_SHIFT);
    return (colour & ~IM_COL32_A_MASK) | static_cast<Colour>(opacity * std::clamp(share, 0.0F, 1.0F))
                                             << IM_COL32_A_SHIFT;
}

Vec2 towards(float angle) {
    return {std::cos(angle), std::sin(angle)};
}

Canvas::Canvas(const Fonts& fonts, ImVec2 size)
    : fonts_(fonts), list_(ImGui::GetBackgroundDrawList()), origin_(size.x / 2, size.y / 2),
      scale_(std::min(origin_.x / extent.x, origin_.y / extent.y)) {}

void Canvas::disc(Vec2 centre, float radius, Colour colour) const {
    list_->AddCircleFilled(pixel(centre), radius * scale_, colour);
}

void Canvas::ring(Vec2 centre, float radius, Colour colour, float width) const {
    list_->AddCircle(pixel(centre), radius * scale_, colour, 0, width * scale_);
}

void Canvas::arc(Vec2 centre, float radius, float from_angle, float to_angle, Colour colour,
                 float width) const {
    list_->PathArcTo(pixel(centre), radius * scale_, from_angle, to_angle, 24);
    list_->PathStroke(colour, ImDrawFlags_None, width * scale_);
}

void Canvas::line(Vec2 from, Vec2 to, Colour colour, float width) const {
    outline(std::array{from, to}, colour, width, false);
}

void Canvas::box(Vec2 corner, Vec2 opposite, Colour colour, float rounding) const {
    list_->AddRectFilled(pixel({std::min(corner.x, opposite.x), std::min(corner.y, opposite.y)}),
                         pixel({std::max(corner.x, opposite.x), std::max(corner.y, opposite.y)}), colour,
                         rounding * scale_);
}

void Canvas::fill(std::span<const Vec2> corners, Colour colour) const {
    for (const Vec2 corner : corners) list_->PathLineTo(pixel(corner));
    list_->PathFillConvex(colour);
}

void Canvas::outline(std::span<const Vec2> corners, Colour colour, float width, bool closed) const {
    for (const Vec2 corner : corners) list_->PathLineTo(pixel(corner));
    list_->PathStroke(colour, closed ? ImDrawFlags_Closed : ImDrawFlags_None, width * scale_);
}

void Canvas::inset(Vec2 centre, Vec2 half_size, Vec2 focus, float zoom,
                   const std::function<void(const Canvas&)>& draw) const {
    Canvas inner = *this;
    inner.origin_ = pixel(centre - focus * zoom);
    inner.scale_ = scale_ * zoom;
    list_->PushClipRect(pixel(centre - half_size), pixel(centre + half_size));
    draw(inner);
    list_->PopClipRect();
}

void Canvas::text(Vec2 centre, float height, Colour colour, std::string_view words) const {
    const float pixels = height * scale_;
    const ImFont* font = pixels > 1.4F * fonts_.label->FontSize ? fonts_.title : fonts_.label;
    const char* begin = words.data();
    const char* end = begin + words.size();
    const ImVec2 size = font->CalcTextSizeA(pixels, FLT_MAX, 0, begin, end);
    const ImVec2 middle = pixel(centre);
    list_->AddText(font, pixels, {std::round(middle.x - size.x / 2), std::round(middle.y - size.y / 2)},
                   colour, begin, end);
}

} // namespace pitch
