#include "pitch/window/sparks.hpp"

#include <cmath>

namespace pitch {
namespace {

constexpr float drag_per_second = 3;

struct Burst {
    Colour colour = colours::white;
    int sparks = 0;
    float speed = 0;
    float lifetime = 0;
    float ring_radius = 0;
};

Burst burst_of(const Cue& cue) {
    switch (cue.kind) {
    case Cue::Kind::kick: return {colours::white, 8, 7, 0.35F, 1.5F};
    case Cue::Kind::dash: return {faded(colours::white, 0.6F), 10, 4, 0.5F, 0};
    case Cue::Kind::throw_dart: return {colours::gold, 0, 0, 0.25F, 1.3F};
    case Cue::Kind::hit: return {colours::gold, 16, 10, 0.55F, 2};
    case Cue::Kind::shield_taken: return {colours::cyan, 8, 4, 0.5F, 2.2F};
    case Cue::Kind::shield_broken: return {colours::cyan, 20, 11, 0.6F, 2.6F};
    case Cue::Kind::goal: return {colour_of(cue.team), 140, 38, 1.8F, 12};
    case Cue::Kind::whistle: break;
    }
    return {};
}

} // namespace

void Sparks::take(const Cue& cue) {
    if (cue.phase == tw::EffectPhase::cancelled) {
        std::erase_if(sparks_, [&](const Spark& spark) { return spark.effect == cue.id; });
    }
    if (cue.phase != tw::EffectPhase::started) return;

    const Burst burst = burst_of(cue);
    if (burst.ring_radius > 0) {
        sparks_.push_back(
            {cue.id, cue.position, {}, burst.colour, burst.ring_radius, burst.lifetime, 0, true});
    }
    for (int i = 0; i < burst.sparks; ++i) {
        const Vec2 way = towards(random_.between(0.0F, 2 * pi));
        const float vigour = random_.between(0.2F, 1.0F);
        sparks_.push_back({cue.id, cue.position, way * (burst.speed * vigour),
                           i % 4 == 0 ? colours::white : burst.colour, 0.12F + 0.1F * burst.lifetime,
                           burst.lifetime * random_.between(0.6F, 1.0F)});
    }
}

void Sparks::advance(float seconds) {
    for (Spark& spark : sparks_) {
        spark.age += seconds;
        spark.position += spark.velocity * seconds;
        spark.velocity = spark.velocity * std::exp(-drag_per_second * seconds);
    }
    std::erase_if(sparks_, [](const Spark& spark) { return spark.age >= spark.lifetime; });
}

void Sparks::draw(const Canvas& canvas) const {
    for (const Spark& spark : sparks_) {
        const float left = 1 - spark.age / spark.lifetime;
        if (spark.ring) {
            canvas.ring(spark.position, spark.radius * (1 - 0.8F * left * left), faded(spark.colour, left),
                        0.14F);
        } else {
            canvas.disc(spark.position, spark.radius * (0.4F + 0.6F * left), faded(spark.colour, 2 * left));
        }
    }
}

} // namespace pitch
