#pragma once

#include "present/confirmed_view.hpp"

#include <vector>

namespace timewarp::detail {

/// The net change, from one update to the next, in which entities are drawn with a component.
class Presence {
public:
    explicit Presence(const TypeKey& type) noexcept : type_(type) {}

    /// With `afresh`, all that there was vanishes and all that there is appears, even under the same id.
    void update(const Timeline& timeline, const ConfirmedView& view, bool afresh);

    [[nodiscard]] const TypeKey& type() const noexcept { return type_; }
    [[nodiscard]] std::span<const Entity> appeared() const noexcept { return appeared_; }
    [[nodiscard]] std::span<const Entity> vanished() const noexcept { return vanished_; }

private:
    TypeKey type_;
    std::vector<Entity> present_;
    std::vector<Entity> before_;
    std::vector<Entity> appeared_;
    std::vector<Entity> vanished_;
};

} // namespace timewarp::detail
