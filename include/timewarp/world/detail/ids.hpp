#pragma once

#include <timewarp/world/entity.hpp>

#include <cstdint>

namespace timewarp::detail {

/// Resources are stored as the components of this one row, so that history, facts, edits and snapshots
/// need no second form for them.
inline constexpr Entity resource_row{};

/// Below the two bits of its origin an id has one that tells two series apart, and then its number.
inline constexpr std::uint64_t second_series = std::uint64_t{1} << 61;
inline constexpr std::uint64_t id_number_mask = second_series - 1;

[[nodiscard]] constexpr Entity numbered_id(Entity::Origin origin, std::uint64_t number) noexcept {
    return Entity::from_bits(static_cast<std::uint64_t>(origin) << 62 | (number & id_number_mask));
}

/// The SplitMix64 finaliser.
[[nodiscard]] constexpr std::uint64_t mix(std::uint64_t x) noexcept {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

/// The ids that spawn_by() gives are spread evenly over the 2^61 from this one.
inline constexpr std::uint64_t first_derived_id = numbered_id(Entity::Origin::system, 0).id() | second_series;

[[nodiscard]] constexpr Entity derived_id(Entity parent, std::uint64_t count) noexcept {
    const std::uint64_t number = mix(mix(parent.id() + 0x9e3779b97f4a7c15) + count);
    return Entity::from_bits(first_derived_id | (number & id_number_mask));
}

/// Entities outside rollback are one machine's own, like a client's edits, and share their range.
[[nodiscard]] constexpr Entity exempt_id(std::uint64_t number) noexcept {
    return Entity::from_bits(numbered_id(Entity::Origin::client_edit, number).id() | second_series);
}

} // namespace timewarp::detail
