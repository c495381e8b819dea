#include "base/noinline.hpp"
#include "world/copying.hpp"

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

bool is_derived(Entity entity) noexcept {
    return entity.id() - first_derived_id <= id_number_mask;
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
    own_ids_.reserve(capacity);
    if (capacity <= largest_unindexed) return;
    directory_.reserve(capacity);
    if (capacity <= largest_cheap_capacity) index_.reserve(capacity);
}

Row RowSet::rows_before(Entity entity) const noexcept {
    if (host_ == nullptr) return own_rows_before(entity);
    const auto end = static_cast<Row>(first_in_host_ + ids_.size());
    return std::clamp(host_->own_rows_before(entity), first_in_host_, end) - first_in_host_;
}

inline Row RowSet::own_rows_before(Entity entity) const noexcept {
    if (ids_.size() <= largest_unindexed || !is_derived(entity)) {
        return detail::rows_before(ids_, entity);
    }
    if (!directory_.built()) directory_.build(ids_);
    return directory_.rows_before(ids_, entity);
}

Row RowSet::find_run(std::span<const Entity> ids) const noexcept {
    if (ids.size() > ids_.size()) return no_row;
    const Row first = row_among(ids_.first(ids_.size() - ids.size() + 1), ids.front());
    return first != no_row && same_ids(ids_.subspan(first, ids.size()), ids) ? first : no_row;
}

std::uint64_t RowSet::hash() const {
    if (hash_ == 0) hash_ = hash_bytes(std::as_bytes(ids()));
    return hash_;
}

void RowSet::fetch() const noexcept {
    const RowSet& owner = host_ != nullptr ? *host_ : *this;
    if (!owner.directory_.built() || std::exchange(owner.fetched_, true)) return;
    fetch_ahead(owner.directory_.bytes());
    fetch_ahead(std::as_bytes(owner.ids_));
}

void RowSet::follow(const RowSet& before, const std::vector<Row>& removed,
                    std::span<const Entity> added) const noexcept {
    if (host_ == nullptr && !directory_.built())
        directory_.follow(before.directory_, before.ids_, removed, added);
}

void RowSet::seal() noexcept {
    const std::uint64_t first = ids_.empty() ? 0 : ids_.front().id();
    const auto run_end = std::partition_point(ids_.begin(), ids_.end(), [&](const Entity& entity) {
        return entity.id() - first == static_cast<std::uint64_t>(&entity - ids_.data());
    });
    consecutive_ = {first, static_cast<std::uint64_t>(run_end - ids_.begin())};
    last_asked_ = Entity{};
    last_answer_ = !ids_.empty() && !ids_.back() ? static_cast<Row>(ids_.size() - 1) : no_row;
    directory_.clear();
    index_.clear();
    fetched_ = false;
    derived_searches_ = other_searches_ = 0;
    hash_ = 0;
}

void RowSet::go_home() noexcept {
    if (host_ != nullptr) std::exchange(host_, nullptr)->release();
    first_in_host_ = 0;
    home_->give(this);
}

Row RowSet::look_up(Entity entity) const {
    const IdDirectory& directory = (host_ != nullptr ? host_ : this)->directory_;
    if (directory.tagged()) {
        // The processor takes the guess for right, and fetches the row's values beside its id.
        const Row row = directory.guess(entity) - first_in_host_;
        if (row < ids_.size() && ids_[row] == entity) [[likely]] {
            last_asked_ = entity;
            return last_answer_ = row;
        }
    }
    return search_and_remember(entity);
}

TIMEWARP_NOINLINE Row RowSet::search_and_remember(Entity entity) const {
    last_answer_ = search(entity);
    last_asked_ = entity;
    return last_answer_;
}

Row RowSet::search(Entity entity) const {
    if (consecutive_.holds(entity)) return consecutive_.row_of(entity);
    if (ids_.empty() || entity.id() > ids_.back().id()) return no_row;
    if (host_ != nullptr) {
        const Row row = host_->find(entity) - first_in_host_;
        return row < ids_.size() ? row : no_row;
    }
    if (ids_.size() > largest_unindexed) {
        // An index or tags cost about as much to make as one search for every eight rows. Waiting that long
        // wastes at most half, and spares the sets that last a single frame.
        const std::size_t enough = ids_.size() / 8;
        if (!is_derived(entity)) {
            if (++other_searches_ > enough) return find_in_index(entity);
        } else if (!directory_.tagged() && ++derived_searches_ > enough) {
            directory_.tag(ids_);
        }
    }
    const Row row = own_rows_before(entity);
    return row < ids_.size() && ids_[row] == entity ? row : no_row;
}

Row RowSet::find_in_index(Entity entity) const {
    if (!index_.built()) {
        index_.reserve(own_ids_.capacity());
        index_.build(ids_);
    }
    return index_.find(ids_.data(), entity);
}

RowSetRef RowSetPool::part_of(const RowSetRef& whole, Row first, Row count) {
    RowSet& part = take(0);
    part.ids_ = whole->ids().subspan(first, count);
    part.host_ = whole->host_ != nullptr ? whole->host_ : whole.set_;
    part.first_in_host_ = static_cast<Row>(part.ids_.data() - part.host_->ids_.data());
    ++part.host_->references_;
    part.seal();
    return RowSetRef(part);
}

void RowSetPool::stock(std::size_t count) {
    stocked_ = count;
    const RowSetRef smallest(take(0));
}

RowSet& RowSetPool::take(std::size_t count) {
    const std::size_t capacity = std::bit_ceil(std::max(count, smallest_capacity));
    Pool<RowSet>& pool = by_log_capacity_[static_cast<std::size_t>(std::countr_zero(capacity))];
    const auto make_set = [&] { return std::make_shared<RowSet>(pool, capacity); };
    const bool cheap = capacity <= largest_cheap_capacity;
    if (cheap) pool.stock(stocked_, make_set);
    RowSet* set = pool.take(make_set, cheap);
    set->own_ids_.resize(count);
    set->ids_ = set->own_ids_;
    return *set;
}

} // namespace timewarp::detail
