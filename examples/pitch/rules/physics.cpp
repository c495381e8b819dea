#include "pitch/rules/physics.hpp"

namespace pitch {
namespace {

constexpr float diagonal = std::numbers::sqrt2_v<float> / 2;
constexpr float wall_bounce = 0.8F;
constexpr float net_bounce = 0.1F;

/// Keeps the body's centre no further than `limit` along `normal`.
void stop_at(Body& body, Vec2 normal, float limit, float bounce) {
    const float depth = dot(body.position, normal) - limit;
    if (depth <= 0) return;
    body.position -= normal * depth;
    const float speed = dot(body.velocity, normal);
    if (speed > 0) body.velocity -= normal * (speed * (1 + bounce));
}

/// The field is symmetric, so only the walls of a body's own quarter matter.
Vec2 quarter_of(Vec2 place) {
    return {place.x < 0 ? -1.0F : 1.0F, place.y < 0 ? -1.0F : 1.0F};
}

void confine_to_field(Body& body, float radius, float bounce) {
    constexpr float corner = (field::half_length + field::half_width - field::corner_cut) * diagonal;
    const Vec2 quarter = quarter_of(body.position);
    stop_at(body, {quarter.x, 0}, field::half_length - radius, bounce);
    stop_at(body, {0, quarter.y}, field::half_width - radius, bounce);
    stop_at(body, quarter * diagonal, corner - radius, bounce);
}

} // namespace

void collide(Body& first, Body& second, const Contact& contact) {
    if (!within(first.position, second.position, contact.distance)) return;
    const Vec2 between = second.position - first.position;
    const Vec2 normal = direction(between);

    const float overlap = contact.distance - length(between);
    first.position -= normal * (overlap * contact.share);
    second.position += normal * (overlap * (1 - contact.share));

    const float closing = dot(first.velocity - second.velocity, normal);
    if (closing <= 0) return;
    const float shove = closing * (1 + contact.bounce);
    first.velocity -= normal * (shove * contact.share);
    second.velocity += normal * (shove * (1 - contact.share));
}

void confine_footballer(Body& body) {
    confine_to_field(body, field::footballer_radius, 0);
}

void confine_ball(Body& body) {
    constexpr float mouth = field::goal_half_width - field::ball_radius;
    const float past_end = std::abs(body.position.x) - (field::half_length - field::ball_radius);
    const float past_post = std::abs(body.position.y) - mouth;
    // A ball that is inside a post leaves it by the shorter way.
    if (past_end <= 0 || past_post >= past_end) {
        confine_to_field(body, field::ball_radius, wall_bounce);
        return;
    }
    const Vec2 quarter = quarter_of(body.position);
    stop_at(body, {quarter.x, 0}, field::half_length + field::goal_depth - field::ball_radius, net_bounce);
    stop_at(body, {0, quarter.y}, mouth, net_bounce);
}

} // namespace pitch
