#pragma once

#include <timewarp/present/detail/numbers.hpp>
#include <timewarp/present/smoothing_options.hpp>
#include <timewarp/world/entity.hpp>

#include <optional>
#include <span>

namespace timewarp {

class Presenter;

namespace detail {

class Track;

/// One entity's value as the last update left it.
struct DrawnValue {
    Entity entity;
    Numbers value{};
    Numbers offset{};
    bool confirmed = false;     ///< Whether it comes from confirmed states.
    std::uint8_t teleports = 0; ///< In the state that it comes from.
};

[[nodiscard]] std::span<const DrawnValue> drawn_values(const Track& track) noexcept;
[[nodiscard]] const DrawnValue* find_drawn(const Track& track, Entity entity) noexcept;
[[nodiscard]] double length(const Numbers& numbers) noexcept;
void set_options(Track& track, const SmoothingOptions& options);

} // namespace detail

/// One value of each entity, such as its position, as it should be drawn after the last Presenter::update().
/// It is a handle: cheap to copy, and valid as long as its presenter, from match to match.
template <class T> class Smoothed {
public:
    /// Nothing if the entity lacks the component in the state that it is drawn from.
    [[nodiscard]] std::optional<T> at(Entity entity) const {
        const detail::DrawnValue* drawn = detail::find_drawn(*track_, entity);
        if (drawn == nullptr) return std::nullopt;
        return detail::from_numbers<T>(drawn->value);
    }

    /// Calls f(Entity, T) for each entity that has a value, in ascending id.
    template <class F> void each(F&& f) const {
        for (const detail::DrawnValue& drawn : detail::drawn_values(*track_)) {
            f(drawn.entity, detail::from_numbers<T>(drawn.value));
        }
    }

    /// The size of the entity's offset: how far smoothing holds it from where it would be drawn without.
    [[nodiscard]] double error(Entity entity) const noexcept {
        const detail::DrawnValue* drawn = detail::find_drawn(*track_, entity);
        return drawn != nullptr ? detail::length(drawn->offset) : 0;
    }

    /// Takes effect at the next update. The geometry and the full turn stay as they were.
    void set_options(const SmoothingOptions& options) { detail::set_options(*track_, options); }

private:
    friend class Presenter;

    explicit Smoothed(detail::Track& track) noexcept : track_(&track) {}

    detail::Track* track_;
};

} // namespace timewarp
