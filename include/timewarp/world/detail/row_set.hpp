#pragma once

#include <timewarp/base/detail/pool.hpp>
#include <timewarp/world/detail/id_directory.hpp>
#include <timewarp/world/detail/id_index.hpp>
#include <timewarp/world/entity.hpp>

#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace timewarp::detail {

/// How many of the ascending `ids` come before `entity`.
[[nodiscard]] Row rows_before(std::span<const Entity> ids, Entity entity) noexcept;

/// The position of `entity` among the ascending `ids`, or no_row.
[[nodiscard]] Row row_among(std::span<const Entity> ids, Entity entity) noexcept;

/// The first rows of a column, as far as their ids count up by one.
struct ConsecutiveIds {
    std::uint64_t first = 0;
    std::uint64_t count = 0;

    [[nodiscard]] bool holds(Entity entity) const noexcept { return entity.id() - first < count; }
    [[nodiscard]] Row row_of(Entity entity) const noexcept { return static_cast<Row>(entity.id() - first); }
};

/// The ascending ids of a column's rows. A set never changes once made, so frames in which no row came or
/// went share one, and so do columns that line up. They share its index and its hash with it.
///
/// A large set may be a part of another, its host, and then uses that one's memory and index.
class RowSet {
public:
    RowSet(Pool<RowSet>& home, std::size_t capacity);

    [[nodiscard]] std::span<const Entity> ids() const noexcept { return ids_; }
    [[nodiscard]] ConsecutiveIds consecutive() const noexcept { return consecutive_; }

    /// If this is a part of another set, that set, and the row at which the part starts there.
    [[nodiscard]] const RowSet* host() const noexcept { return host_; }
    [[nodiscard]] Row first_in_host() const noexcept { return first_in_host_; }

    /// The row of `entity`, or no_row.
    [[nodiscard]] Row find(Entity entity) const {
        if (consecutive_.holds(entity)) return consecutive_.row_of(entity);
        return find_scattered(entity);
    }

    /// The same, without the short cut for consecutive ids.
    [[nodiscard]] Row find_scattered(Entity entity) const {
        // Systems tend to ask for several components of one entity in a row.
        return entity == last_asked_ ? last_answer_ : look_up(entity);
    }

    /// How many of the ids come before `entity`.
    [[nodiscard]] Row rows_before(Entity entity) const noexcept;

    /// The row from which it has all of `ids` side by side, or no_row. There must be at least one.
    [[nodiscard]] Row find_run(std::span<const Entity> ids) const noexcept;

    [[nodiscard]] std::uint64_t hash() const;

    /// Brings the set into the caches for a merge, which reads all of it, and for the look-ups until then.
    void fetch() const noexcept;

    /// Says that this set is `before` less the rows `removed` and with `added`, which may spare it some work.
    void follow(const RowSet& before, const std::vector<Row>& removed,
                std::span<const Entity> added) const noexcept;

private:
    friend class RowSetPool;
    friend class RowSetRef;

    void seal() noexcept;
    void release() noexcept {
        if (--references_ == 0) go_home();
    }
    void go_home() noexcept;
    [[nodiscard]] Row own_rows_before(Entity entity) const noexcept;
    [[nodiscard]] Row look_up(Entity entity) const;
    [[nodiscard]] Row search_and_remember(Entity entity) const;
    [[nodiscard]] Row search(Entity entity) const;
    [[nodiscard]] Row find_in_index(Entity entity) const;

    ConsecutiveIds consecutive_;
    mutable Entity last_asked_;
    mutable Row last_answer_ = no_row;
    mutable bool fetched_ = false;
    std::uint32_t references_ = 0;
    std::span<const Entity> ids_; ///< own_ids_, or some of the host's.
    RowSet* host_ = nullptr;      ///< It counts this among its references, and has no host itself.
    Row first_in_host_ = 0;
    std::vector<Entity> own_ids_;
    mutable IdDirectory directory_;
    mutable IdIndex index_;
    mutable std::size_t derived_searches_ = 0; ///< For ids from spawn_by(), which have built the directory.
    mutable std::size_t other_searches_ = 0;
    mutable std::uint64_t hash_ = 0; ///< Zero until it is asked for.
    Pool<RowSet>* home_;
};

/// Shared ownership of a RowSet, on one thread. The last reference returns the set to its pool.
class RowSetRef {
public:
    RowSetRef() noexcept = default;
    explicit RowSetRef(RowSet& set) noexcept : set_(&set) { ++set.references_; }
    RowSetRef(const RowSetRef& other) noexcept : set_(other.set_) {
        if (set_ != nullptr) ++set_->references_;
    }
    RowSetRef(RowSetRef&& other) noexcept { swap(other); }
    RowSetRef& operator=(RowSetRef other) noexcept {
        swap(other);
        return *this;
    }
    ~RowSetRef() {
        if (set_ != nullptr) set_->release();
    }

    void swap(RowSetRef& other) noexcept { std::swap(set_, other.set_); }

    explicit operator bool() const noexcept { return set_ != nullptr; }
    const RowSet& operator*() const noexcept { return *set_; }
    const RowSet* operator->() const noexcept { return set_; }
    friend bool operator==(const RowSetRef&, const RowSetRef&) = default;

private:
    friend class RowSetPool;

    RowSet* set_ = nullptr;
};

/// Makes RowSets out of the memory of those that nobody holds any more. It must outlive them all.
class RowSetPool {
public:
    /// A set of the `count` ascending ids that `fill` writes to the array that it is given.
    template <class Fill> [[nodiscard]] RowSetRef make(std::size_t count, const Fill& fill) {
        RowSet& set = take(count);
        RowSetRef reference(set);
        fill(set.own_ids_.data());
        set.seal();
        return reference;
    }

    /// A smaller set is copied sooner than a host is found for it.
    static constexpr std::size_t smallest_part = 1024;

    /// The set of `count` of the ids of `whole`, from its row `first`. It has no copy of them.
    [[nodiscard]] RowSetRef part_of(const RowSetRef& whole, Row first, Row count);

    /// Keeps `count` sets at hand of each size that is asked for, unless it is large.
    void stock(std::size_t count);

private:
    [[nodiscard]] RowSet& take(std::size_t count);

    std::size_t stocked_ = 0;
    std::array<Pool<RowSet>, 33> by_log_capacity_;
};

} // namespace timewarp::detail
