#pragma once

#include <timewarp/game/detail/rules.hpp>
#include <timewarp/world/world.hpp>

#include <memory>
#include <vector>

namespace timewarp::detail {

/// One timeline's locals, and the entities that they have yet to be told were changed from outside the
/// systems.
class Locals {
public:
    Locals(std::span<const LocalType> types, World& world);

    [[nodiscard]] bool empty() const noexcept { return types_.empty(); }

    /// Misuse if there is no such local.
    [[nodiscard]] void* find(const TypeKey& key) const;

    /// Where to list changed entities, or null if no local asks for them.
    [[nodiscard]] std::vector<Entity>* changed() noexcept { return listening_ ? &changed_ : nullptr; }

    /// Lists what the open journals show to have changed.
    void note_open_changes();

    /// Lists every entity, merged or not.
    void note_everything();

    void tell();
    void save();
    void load();

private:
    std::span<const LocalType> types_;
    World* world_;
    std::vector<std::shared_ptr<void>> objects_;
    std::vector<Entity> changed_;
    bool listening_ = false;
};

} // namespace timewarp::detail
