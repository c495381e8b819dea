#include <timewarp/codec/detail/hash.hpp>
#include <timewarp/world/detail/ids.hpp>
#include <timewarp/world/detail/row_set.hpp>

#include <algorithm>
#include <bit>

namespace timewarp::detail {
namespace {

constexpr std::size_t smallest_capacity = 64;
constexpr std::size_t largest_cheap_capacity = 512;

/// Up to this size a binary search is as quick as an index.
constexpr std::size_t largest_unindexed = 64;

/// rows_before() for more than largest_unindexed derived ids. They are spread so evenly that the distance
/// between two says roughly how many lie between, and a few such guesses come within reach of the answer.
Row rows_before_derived(std::span<const Entity> ids, Entity entity) noexcept {
    constexpr std::int64_t reach = 8;
    const std::int64_t count = std::ssize(ids);
    std::int64_t row = 0;
    std::uint64_t id_there = first_derived_id;
    for (int guess = 0; guess < 3; ++guess) {
        const auto distance = static_cast<std::int64_t>(entity.id() - id_there);
        row += (distance >> 31) * count >> 30; // distance * count / 2^61
        row = std::min(std::max(row, reach), count - 1 - reach);
        id_there = ids[row].id();
    }
    if (entity.id() <= ids[row - reach].id() || entity.id() > ids[row + reach].id()) {
        return rows_before(ids, entity);
    }
    auto before = static_cast<Row>(row - reach);
    for (const Entity near : ids.subspan(before, 2 * reach))
        before += static_cast<Row>(near.id() < entity.id());
    return before;
}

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

Row RowSet::rows_before(Entity entity) const noexcept {
    if (derived_.size() <= largest_unindexed || entity.id() - first_derived_id > id_number_mask) {
        return detail::rows_before(ids_, entity);
    }
    return static_cast<Row>(derived_.data() - ids_.data()) + rows_before_derived(derived_, entity);
}

std::uint64_t RowSet::hash() const {
    if (!hash_) hash_ = hash_bytes(std::as_bytes(ids()));
    return *hash_;
}

void RowSet::seal() noexcept {
    const std::uint64_t first = ids_.empty() ? 0 : ids_.front().id();
    const auto run_end = std::partition_point(ids_.begin(), ids_.end(), [&](const Entity& entity) {
        return entity.id() - first == static_cast<std::uint64_t>(&entity - ids_.data());
    });
    consecutive_ = {first, static_cast<std::uint64_t>(run_end - ids_.begin())};
    derived_ = ids().subspan(detail::rows_before(ids_, Entity::from_bits(first_derived_id)));
    derived_ =
        derived_.first(detail::rows_before(derived_, Entity::from_bits(first_derived_id + second_series)));
    last_asked_ = Entity{};
    last_answer_ = row_among(ids_, last_asked_);
    index_.clear();
    searches_ = 0;
    hash_.reset();
}

Row RowSet::search(Entity entity) const {
    // An index costs about as much to build as one search for every eight rows. Waiting that long wastes
    // at most half, and spares the sets that last a single frame.
    if (ids_.size() > largest_unindexed && ++searches_ > ids_.size() / 8) {
        index_.reserve(ids_.capacity());
        index_.build(ids_);
    }
    const Row row = rows_before(entity);
    return row < ids_.size() && ids_[row] == entity ? row : no_row;
}

RowSet& RowSetPool::take(std::size_t count) {
    const std::size_t capacity = std::bit_ceil(std::max(count, smallest_capacity));
    Pool<RowSet>& pool = by_log_capacity_[static_cast<std::size_t>(std::countr_zero(capacity))];
    RowSet* set = pool.take([&] { return std::make_shared<RowSet>(pool, capacity); },
                            capacity <= largest_cheap_capacity);
    set->ids_.resize(count);
    return *set;
}

} // namespace timewarp::detail
