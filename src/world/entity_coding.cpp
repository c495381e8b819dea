#include "world/entity_coding.hpp"

#include <utility>

namespace timewarp::detail {
namespace {

constexpr unsigned number_bits = 61;
constexpr std::uint64_t hashed_series = derived_id(Entity{}, 0).id() >> number_bits;
constexpr std::uint64_t last_series = Entity{}.id() >> number_bits;

/// The number from which one in `series` is counted.
std::uint64_t base_in(std::uint64_t series, Entity previous) noexcept {
    return previous && previous.id() >> number_bits == series ? (previous.id() & id_number_mask) + 1 : 0;
}

} // namespace

void put_entity(BitWriter& out, Entity entity, Entity previous) {
    const std::uint64_t series = entity.id() >> number_bits;
    const std::uint64_t number = entity.id() & id_number_mask;
    out.put(series, 3);
    if (series == last_series) out.put_bool(!entity);
    if (!entity) return;
    if (series == hashed_series) {
        out.put(number, number_bits);
    } else {
        out.put_varint(number - base_in(series, previous));
    }
}

Entity get_entity(BitReader& in, Entity previous) {
    const std::uint64_t series = in.get(3);
    if (series == last_series && in.get_bool()) return {};
    const std::uint64_t number = series == hashed_series
                                     ? in.get(number_bits)
                                     : base_in(series, previous) + in.get_varint(id_number_mask);
    const Entity entity = Entity::from_bits(series << number_bits | number);
    if (number > id_number_mask || !entity || (previous && entity <= previous)) in.refuse();
    return entity;
}

void put_entities(BitWriter& out, std::span<const Entity> ids) {
    out.put_varint(ids.size());
    Entity previous;
    for (const Entity entity : ids) put_entity(out, entity, std::exchange(previous, entity));
}

void get_entities(BitReader& in, std::vector<Entity>& ids) {
    ids.clear();
    for (std::uint64_t left = in.get_varint(in.bits_left() / 4); left > 0 && in.ok(); --left) {
        if (!ids.empty() && !ids.back()) in.refuse(); // nothing follows the null entity
        ids.push_back(get_entity(in, ids.empty() ? Entity{} : ids.back()));
    }
}

} // namespace timewarp::detail
