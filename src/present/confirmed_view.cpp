#include "present/confirmed_view.hpp"

#include "world/builtins.hpp"

#include <algorithm>
#include <cmath>

namespace timewarp::detail {
namespace {

/// Confirmations come in bursts, so the view closes on its target over this time instead of following it.
constexpr double settling_seconds = 0.5;
/// The most by which it runs fast or slow to do so, as a share of its speed.
constexpr double max_steering = 0.2;
/// Further behind its target than this, it jumps.
constexpr double jump_seconds = 0.25;

} // namespace

ConfirmedView::ConfirmedView(PresenterOptions options) : options_(std::move(options)) {
    if (options_.confirmed_delay < Duration::zero())
        fail("PresenterOptions::confirmed_delay must not be negative.");
}

void ConfirmedView::restart() noexcept {
    stops_.clear();
    running_ = false;
}

void ConfirmedView::confirmed(const GameClock& clock) {
    stops_.erase(stops_.begin(), std::ranges::lower_bound(stops_, clock.oldest));
    stops_.push_back(clock.confirmed);
}

void ConfirmedView::update(const Timeline& timeline, double elapsed_frames) {
    steer(timeline.clock(), elapsed_frames);
    find_frames(timeline.clock());
    if (options_.from_confirmed) choose_entities(timeline);
}

bool ConfirmedView::holds(Entity entity) const noexcept {
    return std::ranges::binary_search(entities_, entity);
}

const void* ConfirmedView::find(const Timeline& timeline, Entity entity, const TypeKey& type) const {
    if (rules_of(timeline)->schema->at(type).tracking != Tracking::none)
        return timeline.find_at(to_, entity, type);
    if (timeline.find_at(to_, entity, type_key<Alive>) == nullptr) return nullptr;
    const std::optional<DespawnMarker> marker = timeline.despawn_marker(entity);
    return marker ? marker->find(type) : timeline.world().find(entity, type);
}

double ConfirmedView::fraction() const noexcept {
    return from_ == to_ ? 1 : (time_ - static_cast<double>(from_)) / static_cast<double>(to_ - from_);
}

void ConfirmedView::steer(const GameClock& clock, double elapsed_frames) {
    const auto oldest = static_cast<double>(clock.oldest);
    const double newest = std::max(oldest, static_cast<double>(clock.confirmed));
    const double delay = std::chrono::duration<double>(options_.confirmed_delay).count() * clock.tick_rate;
    const double target = newest - delay;
    const double behind = target - (time_ + elapsed_frames);

    jumped_ = !running_ || behind > jump_seconds * clock.tick_rate;
    running_ = true;
    const double steering =
        std::clamp(behind / (settling_seconds * clock.tick_rate), -max_steering, max_steering);
    time_ = std::clamp(jumped_ ? target : time_ + elapsed_frames * (1 + steering), oldest, newest);
}

void ConfirmedView::find_frames(const GameClock& clock) {
    const auto next = std::ranges::lower_bound(stops_, static_cast<Frame>(std::ceil(time_)));
    const bool between_stops = next != stops_.end() && time_ > static_cast<double>(clock.oldest);
    to_ = between_stops ? *next : static_cast<Frame>(std::ceil(time_));
    from_ = between_stops && next != stops_.begin() ? std::max(next[-1], clock.oldest) : clock.oldest;
}

/// The dead can no longer be asked about, so they stay for as long as the view has yet to reach their death.
void ConfirmedView::choose_entities(const Timeline& timeline) {
    const World& world = timeline.world();
    chosen_.clear();
    for (const Entity entity : entities_) {
        if (world.alive(entity)) continue;
        const std::optional<DespawnMarker> marker = timeline.despawn_marker(entity);
        const bool dies_later = marker && marker->frame() > to_;
        if (dies_later || timeline.find_at(to_, entity, type_key<Alive>) != nullptr)
            chosen_.push_back(entity);
    }
    const bool any_dead = !chosen_.empty();
    for (const Entity entity : world.entities()) {
        if (options_.from_confirmed(world, entity)) chosen_.push_back(entity);
    }
    if (any_dead) std::ranges::sort(chosen_);
    entities_.swap(chosen_);
}

} // namespace timewarp::detail
