#pragma once

#include <timewarp/base/fail.hpp>

#include <compare>
#include <cstdint>
#include <functional>
#include <string>

namespace timewarp {

/// The name of a thing in the world. It is the same on every machine and in every replay, and survives
/// death and revival, so a component may hold one. The default, the null entity, names nothing.
/// It has a `std::hash`.
class Entity {
public:
    /// Who chose the id. Each has a range of its own, and the ranges ascend in this order.
    enum class Origin : std::uint8_t { caller, system, authority_edit, client_edit };

    constexpr Entity() noexcept = default;

    /// An id of the caller's own choosing, below 2^32, for spawn_as() and for facts.
    [[nodiscard]] static constexpr Entity from_id(std::uint64_t id) {
        if (id > UINT32_MAX) {
            detail::fail("Entity::from_id takes ids below 2^32. To rebuild an entity from its id(), "
                         "call Entity::from_bits.");
        }
        return from_bits(id);
    }

    /// The entity whose id() is `bits`, whatever its origin.
    [[nodiscard]] static constexpr Entity from_bits(std::uint64_t bits) noexcept {
        Entity entity;
        entity.id_ = bits;
        return entity;
    }

    /// All 64 bits, the origin among them: what to keep, send or use as a key.
    [[nodiscard]] constexpr std::uint64_t id() const noexcept { return id_; }
    /// Meaningless for the null entity.
    [[nodiscard]] constexpr Origin origin() const noexcept { return static_cast<Origin>(id_ >> 62); }

    /// Whether it names anything. World::alive() says whether that thing exists.
    constexpr explicit operator bool() const noexcept { return id_ != UINT64_MAX; }

    /// By id(), which is the order of every query. The null entity sorts last.
    friend constexpr auto operator<=>(Entity, Entity) noexcept = default;

    template <class Archive> void serialize(Archive& archive) { archive(id_); }

private:
    std::uint64_t id_ = UINT64_MAX;
};

/// For people: "7" for the caller's id 7, and otherwise the origin and a number, such as "system:1f".
[[nodiscard]] std::string to_string(Entity entity);

} // namespace timewarp

/// @cond
template <> struct std::hash<timewarp::Entity> {
    std::size_t operator()(timewarp::Entity entity) const noexcept {
        return std::hash<std::uint64_t>{}(entity.id());
    }
};
/// @endcond
