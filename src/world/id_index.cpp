#include <timewarp/world/detail/id_index.hpp>

#include <algorithm>
#include <bit>

namespace timewarp::detail {

std::size_t IdIndex::slots_for(std::size_t ids) noexcept {
    return std::bit_ceil(std::max<std::size_t>(ids, 64) * 3);
}

void IdIndex::reserve(std::size_t ids) {
    slots_.reserve(slots_for(ids));
}

void IdIndex::build(std::span<const Entity> ids) {
    slots_.assign(slots_for(ids.size()), no_row);
    shift_ = 64 - std::countr_zero(slots_.size());
    for (Row row = 0; row < ids.size(); ++row) insert(ids[row], row);
    known_ = ids.size();
}

void IdIndex::catch_up(std::span<const Entity> ids) {
    if (ids.size() * 2 > slots_.size()) build(ids);
    for (; known_ < ids.size(); ++known_) insert(ids[known_], static_cast<Row>(known_));
}

void IdIndex::insert(Entity entity, Row row) noexcept {
    if (!entity) return;
    std::size_t slot = home(entity);
    while (slots_[slot] != no_row) slot = (slot + 1) & (slots_.size() - 1);
    slots_[slot] = row;
}

} // namespace timewarp::detail
