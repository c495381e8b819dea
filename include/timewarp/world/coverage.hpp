#pragma once

#include <timewarp/world/entity.hpp>
#include <timewarp/world/type_key.hpp>

#include <vector>

namespace timewarp {

/// The part of a world that a snapshot or a checksum speaks for. The default is all that is replicated.
///
/// It never takes in entities outside rollback, a client's own spawns by edit, or Tracking::none types.
struct Coverage {
    /// Whether Tracking::unsent types are covered too, as between peers.
    bool unsent = false;

    /// Whether `entities` lists the only ones covered, or the only ones not covered.
    bool only_listed = false;

    /// Ascending. The null entity, which sorts last, stands for the resources.
    std::vector<Entity> entities{};

    /// Components and resources that are left out, whatever the entity: `type_key<T>` or `resource_key<T>`.
    std::vector<TypeKey> skipped_types{};

    /// All that rolls back.
    [[nodiscard]] static Coverage everything() { return {.unsent = true}; }

    /// These entities alone, given in any order. Add the null entity to cover the resources.
    [[nodiscard]] static Coverage only(std::vector<Entity> entities);

    /// The resources and all entities but these, given in any order.
    [[nodiscard]] static Coverage all_but(std::vector<Entity> entities);

    /// Whether the list takes the entity in, and it is no client's own. The null entity asks about the
    /// resources.
    [[nodiscard]] bool covers(Entity entity) const noexcept;

    friend bool operator==(const Coverage&, const Coverage&) = default;
};

} // namespace timewarp
