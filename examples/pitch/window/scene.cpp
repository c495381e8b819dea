#include "pitch/window/scene.hpp"

#include "pitch/measure/position_smoothing.hpp"
#include "pitch/rules/rules.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

namespace pitch {
namespace {

constexpr Colour shadow = IM_COL32(0, 0, 0, 70);
constexpr Vec2 shadow_offset{0.12F, 0.18F};
constexpr float shield_swell_seconds = 0.15F;

void draw_streak(const Canvas& canvas, Vec2 head, Vec2 tail, float radius, Colour colour) {
    const Vec2 way = direction(head - tail);
    const Vec2 aside = Vec2{-way.y, way.x} * radius;
    if (!within(head, tail, 2 * radius)) canvas.fill(std::array{tail, head - aside, head + aside}, colour);
}

void draw_ball(const Canvas& canvas, Vec2 place, Vec2 velocity) {
    draw_streak(canvas, place, place - velocity * 0.1F, field::ball_radius, faded(colours::white, 0.3F));
    canvas.disc(place + shadow_offset, field::ball_radius + 0.05F, shadow);
    canvas.disc(place, field::ball_radius + 0.08F, colours::white);
    canvas.disc(place + Vec2{std::sin(place.x * 2), std::sin(place.y * 2)} * 0.14F, 0.12F, colours::slate);
}

void draw_dart(const Canvas& canvas, Vec2 place, Vec2 velocity, Team team) {
    draw_streak(canvas, place, place - velocity * 0.09F, field::dart_radius * 1.3F, colour_of(team));
    canvas.disc(place, field::dart_radius * 1.3F, colours::gold);
}

void draw_shield(const Canvas& canvas, Vec2 place, float size) {
    std::array<Vec2, 6> corners{
        {{0, -0.9F}, {0.75F, -0.6F}, {0.65F, 0.35F}, {0, 1}, {-0.65F, 0.35F}, {-0.75F, -0.6F}}};
    for (Vec2& corner : corners) corner = place + corner * (field::shield_radius * size);
    canvas.disc(place, 1.6F * field::shield_radius * size, faded(colours::cyan, 0.2F));
    canvas.fill(corners, colours::cyan);
    canvas.outline(corners, colours::white, 0.07F);
}

/// A marker above the player's own footballer, and an arc on each side for the dash and the dart when ready.
void draw_own_marks(const Canvas& canvas, Vec2 place, const Cooldowns& cooldowns, tw::Frame frame) {
    canvas.fill(std::array{place + Vec2{-0.42F, -2}, place + Vec2{0.42F, -2}, place + Vec2{0, -1.4F}},
                colours::gold);
    const auto charge = [&](float angle, tw::Frame ready, Colour colour) {
        canvas.arc(place, 1.35F, angle - 0.45F, angle + 0.45F, faded(colour, frame >= ready ? 0.9F : 0.2F),
                   0.13F);
    };
    charge(pi * 0.68F, cooldowns.dash, colours::white);
    charge(pi * 0.32F, cooldowns.throw_dart, colours::gold);
}

} // namespace

Scene::Scene()
    : presenter_({.from_confirmed = [this](const tw::World& world,
                                           tw::Entity e) { return from_confirmed(world, e); }}),
      positions_(presenter_.smooth(&Body::position)),
      facings_(presenter_.smooth(&Footballer::facing, {.geometry = tw::Geometry::angle})) {
    presenter_.track<ShieldPickup>();
}

bool Scene::from_confirmed(const tw::World& world, tw::Entity entity) const {
    return !options_.prediction ||
           (!options_.predict_others && entity != you_ && world.has<Footballer>(entity));
}

void Scene::update(const tw::Timeline& timeline, tw::Time now, double fraction, tw::Entity you,
                   const ViewOptions& options) {
    you_ = you;
    options_ = options;
    positions_.set_options(options.smoothing ? position_smoothing : no_smoothing);
    facings_.set_options(options.smoothing ? tw::SmoothingOptions{} : no_smoothing);
    presenter_.update(timeline, now, fraction);

    const float seconds = std::chrono::duration<float>(now - now_.value_or(now)).count();
    now_ = now;
    seconds_ += seconds;
    animate_shields(seconds);
    sparks_.advance(seconds);
    gather_cues();
    for (const Cue& cue : cues_) sparks_.take(cue);
}

void Scene::animate_shields(float seconds) {
    for (const tw::Entity entity : presenter_.vanished<ShieldPickup>()) shields_[entity].present = false;
    for (const tw::Entity entity : presenter_.appeared<ShieldPickup>()) shields_[entity].present = true;
    for (auto& [entity, sprite] : shields_) {
        if (const auto* pickup = presenter_.find<ShieldPickup>(entity)) sprite.position = pickup->position;
        sprite.size =
            std::min(1.0F, sprite.size + (sprite.present ? seconds : -seconds) / shield_swell_seconds);
    }
    std::erase_if(shields_, [](const auto& entry) { return entry.second.size < 0; });
}

template <class T> void Scene::gather(Cue::Kind kind) {
    presenter_.each_effect<T>([&](const tw::Effect<T>& effect) {
        Cue cue{kind, effect.phase, effect.id, effect.frame};
        if constexpr (std::is_same_v<T, GoalHorn>) {
            cue.team = effect.value.scorer;
            cue.position.x = forward(cue.team) * field::half_length;
        } else if constexpr (!std::is_same_v<T, Whistle>) {
            cue.position = effect.value.position;
        }
        cues_.push_back(cue);
    });
}

void Scene::gather_cues() {
    cues_.clear();
    gather<Kicked>(Cue::Kind::kick);
    gather<Dashed>(Cue::Kind::dash);
    gather<Thrown>(Cue::Kind::throw_dart);
    gather<Hit>(Cue::Kind::hit);
    gather<ShieldTaken>(Cue::Kind::shield_taken);
    gather<ShieldBroken>(Cue::Kind::shield_broken);
    gather<GoalHorn>(Cue::Kind::goal);
    gather<Whistle>(Cue::Kind::whistle);
}

void Scene::draw(const Canvas& canvas, const tw::Timeline& timeline) const {
    const float pulse = 1 + 0.08F * std::sin(seconds_ * 5);
    for (const auto& [entity, sprite] : shields_) draw_shield(canvas, sprite.position, sprite.size * pulse);
    if (options_.ghosts) draw_ghosts(canvas, timeline);
    facings_.each(
        [&](tw::Entity entity, float facing) { draw_footballer(canvas, timeline, entity, facing); });
    positions_.each([&](tw::Entity entity, Vec2 place) {
        const Vec2 velocity = presenter_.find<Body>(entity)->velocity;
        if (presenter_.find<Ball>(entity) != nullptr) draw_ball(canvas, place, velocity);
        if (const auto* dart = presenter_.find<Dart>(entity)) draw_dart(canvas, place, velocity, dart->team);
    });
    sparks_.draw(canvas);
    if (const std::optional<Vec2> place = positions_.at(you_)) {
        const auto* cooldowns = presenter_.find<Cooldowns>(you_);
        draw_own_marks(canvas, *place, cooldowns != nullptr ? *cooldowns : Cooldowns{}, timeline.frame());
    }
}

/// Where the server last said that each body was.
void Scene::draw_ghosts(const Canvas& canvas, const tw::Timeline& timeline) const {
    positions_.each([&](tw::Entity entity, Vec2 place) {
        const std::optional<Body> body = timeline.history<Body>().at(timeline.confirmed_frame(), entity);
        if (!body) return;
        const auto* footballer = presenter_.find<Footballer>(entity);
        const float radius = footballer != nullptr ? field::footballer_radius : field::ball_radius;
        const Colour colour = footballer != nullptr ? colour_of(team_of(footballer->player)) : colours::white;
        canvas.line(body->position, place, faded(colours::white, 0.35F), 0.05F);
        canvas.disc(body->position, radius, faded(colour, 0.3F));
        canvas.ring(body->position, radius, faded(colours::white, 0.6F), 0.06F);
    });
}

void Scene::draw_footballer(const Canvas& canvas, const tw::Timeline& timeline, tw::Entity entity,
                            float facing) const {
    constexpr float radius = field::footballer_radius;
    const std::optional<Vec2> drawn = positions_.at(entity);
    if (!drawn) return;
    const Vec2 place = *drawn;
    const tw::Player player = presenter_.find<Footballer>(entity)->player;
    const Colour shirt = colour_of(team_of(player));
    const Condition condition =
        timeline.world().alive(entity) ? condition_of(timeline.world(), entity) : Condition::running;

    if (condition == Condition::dashing) {
        draw_streak(canvas, place, place - towards(facing) * 3.2F, radius, faded(shirt, 0.5F));
    }
    canvas.disc(place + shadow_offset, radius + 0.05F, shadow);
    canvas.fill(std::array{place + towards(facing - 0.6F) * radius,
                           place + towards(facing) * (radius + 0.42F),
                           place + towards(facing + 0.6F) * radius},
                colours::white);
    canvas.disc(place, radius + 0.06F, colours::white);
    canvas.disc(place, radius - 0.05F, condition == Condition::stunned ? faded(shirt, 0.5F) : shirt);
    canvas.text(place, 0.95F, colours::white, std::to_string(player / 2 + 1));

    if (presenter_.find<Shielded>(entity) != nullptr) {
        canvas.disc(place, radius + 0.45F, faded(colours::cyan, 0.2F));
        canvas.ring(place, radius + 0.45F, colours::cyan, 0.09F);
    }
    if (condition == Condition::stunned) {
        for (const float star : {0.0F, 1.0F, 2.0F}) {
            canvas.disc(place + towards(seconds_ * 7 + star * 2 * pi / 3) * (radius + 0.25F), 0.17F,
                        colours::gold);
        }
    }
}

} // namespace pitch
