#include <timewarp/codec/detail/hash.hpp>
#include <timewarp/world/detail/row_set.hpp>

#include <algorithm>
#include <bit>

namespace timewarp::detail {
namespace {

constexpr std::size_t smallest_capacity = 64;
constexpr std::size_t largest_cheap_capacity = 512;

/// Up to this size a binary search is as quick as an index.
constexpr std::size_t largest_unindexed = 64;

} // namespace

Row rows_before(std::span<const Entity> ids, Entity entity) noexcept {
    if (ids.empty()) return 0;
    // Branch-free, because hashed ids make every comparison a coin toss.
    std::size_t first = 0;
    for (std::size_t count = ids.size(); count > 1;) {
        const std::size_t half = count / 2;
        first += half * static_cast<std::size_t>(ids[first + half - 1].id() < entity.id());
        count -= half;
    }
    return static_cast<Row>(first + static_cast<std::size_t>(ids[first].id() < entity.id()));
}

Row row_among(std::span<const Entity> ids, Entity entity) noexcept {
    const Row row = rows_before(ids, entity);
    return row < ids.size() && ids[row] == entity ? row : no_row;
}

RowSet::RowSet(Pool<RowSet>& home, std::size_t capacity) : home_(&home) {
    ids_.reserve(capacity);
    if (capacity > largest_unindexed && capacity <= largest_cheap_capacity) index_.reserve(capacity);
}

std::uint64_t RowSet::hash() const {
    if (!hash_) hash_ = hash_bytes(std::as_bytes(ids()));
    return *hash_;
}

void RowSet::seal() noexcept {
    first_id_ = ids_.empty() ? 0 : ids_.front().id();
    const auto run_end = std::partition_point(ids_.begin(), ids_.end(), [&](const Entity& entity) {
        return entity.id() - first_id_ == static_cast<std::uint64_t>(&entity - ids_.data());
    });
    consecutive_ = static_cast<std::uint64_t>(run_end - ids_.begin());
    last_asked_ = Entity{};
    last_answer_ = row_among(ids_, last_asked_);
    index_.clear();
    searches_ = 0;
    hash_.reset();
}

Row RowSet::search(Entity entity) const {
    // An index costs about as much to build as one search for every sixteen rows. Waiting that long wastes
    // at most half, and spares the sets that last a single frame.
    if (ids_.size() > largest_unindexed && ++searches_ > ids_.size() / 16) {
        index_.reserve(ids_.capacity());
        index_.build(ids_);
    }
    return row_among(ids_, entity);
}

RowSet& RowSetPool::take(std::size_t count) {
    const std::size_t capacity = std::bit_ceil(std::max(count, smallest_capacity));
    Pool<RowSet>& pool = by_log_capacity_[static_cast<std::size_t>(std::countr_zero(capacity))];
    RowSet* set = pool.take([&] { return std::make_unique<RowSet>(pool, capacity); },
                            capacity <= largest_cheap_capacity);
    set->ids_.clear();
    return *set;
}

} // namespace timewarp::detail
