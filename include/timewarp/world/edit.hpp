#pragma once

#include <timewarp/codec/encoded.hpp>
#include <timewarp/world/entity.hpp>

#include <cstdint>

namespace timewarp {

/// One change that was made from outside the systems, as plain data that can be logged, recorded and sent.
/// Timeline::edit() makes them.
struct Edit {
    /// The call of Editor that made it. A spawn with values is a `spawn`, and then a `set` for each.
    enum class Kind : std::uint8_t { spawn, set, remove, despawn, teleport };

    Kind kind = Kind::spawn;
    Entity entity{};        ///< Null when a resource is set.
    std::uint16_t type = 0; ///< For `set` and `remove`: the type's place in the game's schema.
    Encoded value{};        ///< For `set`.

    friend bool operator==(const Edit&, const Edit&) = default;
};

} // namespace timewarp
