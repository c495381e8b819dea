#pragma once

#include <timewarp/world/detail/schema.hpp>

#include <cstdint>
#include <vector>

/// The state that the library itself keeps in every world. It rolls back and replicates like the game's.
namespace timewarp::detail {

struct Alive {};

struct Owner {
    Entity entity;
    template <class Archive> void serialize(Archive& archive) { archive(entity); }
};

/// On a parent, how many ids spawn_by() has drawn. As a resource, how many spawn() has.
struct SpawnCount {
    std::uint32_t count = 0;
    template <class Archive> void serialize(Archive& archive) { archive(count); }
};

struct TeleportCount {
    std::uint8_t count = 0;
    template <class Archive> void serialize(Archive& archive) { archive(count); }
};

[[nodiscard]] std::vector<StateType> builtin_types();

} // namespace timewarp::detail
