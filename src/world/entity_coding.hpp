#pragma once

#include <timewarp/codec/detail/bits.hpp>
#include <timewarp/world/detail/ids.hpp>

#include <span>
#include <vector>

/// Entities on the wire: three bits for the series, then a varint where ids are counted and 61 bits where
/// they are hashed.
namespace timewarp::detail {

/// `previous`, if it is not null, is a lesser id that the reader knows too, and may make this one shorter.
void put_entity(BitWriter& out, Entity entity, Entity previous = {});

/// The reader is refused if the id is not above `previous`.
[[nodiscard]] Entity get_entity(BitReader& in, Entity previous = {});

/// A count and then ascending ids.
void put_entities(BitWriter& out, std::span<const Entity> ids);
void get_entities(BitReader& in, std::vector<Entity>& ids);

} // namespace timewarp::detail
