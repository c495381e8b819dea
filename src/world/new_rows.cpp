#include "base/noinline.hpp"
#include "world/copying.hpp"

#include <timewarp/codec/detail/inline.hpp>
#include <timewarp/world/detail/new_rows.hpp>

#include <bit>

namespace timewarp::detail {

Row NewRows::position(Entity entity) const noexcept {
    if (ids_.empty() || !entity) return no_row;
    if (ids_.back() == entity) return static_cast<Row>(ids_.size() - 1);
    index_.catch_up(ids_);
    return index_.find(ids_.data(), entity);
}

const void* NewRows::find(Entity entity) const noexcept {
    const Row i = position(entity);
    return i == no_row ? nullptr : value(i);
}

TIMEWARP_FLATTEN void* NewRows::add(Entity entity, const void* value) {
    const std::size_t i = ids_.size();
    if (value == nullptr || i % block == 0 || !type_->trivially_copyable) return add_any(entity, value);
    // Nothing destroys such values, so their block need not count them.
    void* const place = blocks_[i / block][i % block];
    ids_.push_back(entity);
    with_size(type_->size, [=](auto size) { std::memcpy(place, value, size); });
    return place;
}

TIMEWARP_NOINLINE void* NewRows::add_any(Entity entity, const void* value) {
    const std::size_t i = ids_.size();
    if (i / block == blocks_.size()) add_block();
    ValueArray& values = blocks_[i / block];
    if (type_->trivially_copyable) values.resize_unchecked(i % block);
    if (value != nullptr) {
        append_one(values, value);
    } else {
        values.append_default();
    }
    ids_.push_back(entity);
    return values[i % block];
}

void NewRows::add_block() {
    const std::size_t room = std::bit_ceil(blocks_.size() + 1) * block;
    ids_.reserve(room);
    index_.reserve(room);
    ValueArray values(*type_);
    values.reserve(block); // First, because add() counts on every listed block having its room.
    blocks_.push_back(std::move(values));
}

void NewRows::drop(Entity entity) noexcept {
    if (const Row i = position(entity); i != no_row) ids_[i] = Entity{};
}

void NewRows::clear() noexcept {
    for (std::size_t i = 0; i * block < ids_.size(); ++i) blocks_[i].clear();
    ids_.clear();
    index_.clear();
}

} // namespace timewarp::detail
