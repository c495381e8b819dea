#pragma once

#include <timewarp/world/detail/row_set.hpp>
#include <timewarp/world/detail/value_array.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace timewarp::detail {

/// Where the rows of a column go when some are taken out and others put in. Hashed ids scatter both at
/// random, so the work is arranged to take few branches that depend on where they fall.
class MergePlan {
public:
    /// A run of rows that stay.
    struct Piece {
        Row first;
        Row count;
        Row to; ///< Where `first` goes.
    };

    /// A new row.
    struct Arrival {
        Entity entity;
        Row index; ///< Among the new rows, in the order in which they came.
        Row to;
    };

    /// Makes room for a merge in which so many rows come, and as many go.
    void reserve(std::size_t rows);

    /// Plans for `before` to gain `added`, whose null entities do not count, and to lose the `removed` rows
    /// that have a bit in `hidden`.
    void make(const RowSet& before, std::span<const Entity> added, std::span<const std::uint64_t> hidden,
              std::size_t removed);

    /// Whether it was made for just these.
    [[nodiscard]] bool adds(std::span<const Entity> added) const noexcept;

    /// Makes this the plan for `count` of its rows from `first`, unless it changes others.
    [[nodiscard]] bool narrow(Row first, Row count) noexcept;

    /// How many rows there will be.
    [[nodiscard]] Row size() const noexcept { return pieces_.back().to + pieces_.back().count; }

    /// Both ascend. Each arrival directly follows a piece, which may be empty.
    [[nodiscard]] std::span<const Piece> pieces() const noexcept { return pieces_; }
    [[nodiscard]] std::span<const Arrival> arrivals() const noexcept { return arrivals_; }

    /// These bring trivially copyable rows that stay to their places, in another array or in their own.
    void copy_pieces(void* to, const void* from, std::size_t row_bytes) const noexcept;
    void shift_pieces(std::span<ValueArray* const> arrays) const noexcept;

private:
    void list_arrivals(std::span<const Entity> added);
    [[nodiscard]] bool spread_arrivals();
    void list_removed(std::span<const std::uint64_t> hidden, std::size_t count);
    void cut_pieces(Row rows);

    std::vector<Entity> added_;
    bool listed_ = true; ///< Whether arrivals_ are those of added_.
    std::vector<Arrival> arrivals_;
    std::vector<Arrival> unsorted_;
    std::vector<Row> buckets_;
    std::vector<Row> removed_; ///< Ascending, and then no_row.
    std::vector<Row> places_;  ///< For each arrival, how many old rows come before it, and then no_row.
    std::vector<Piece> pieces_;
};

} // namespace timewarp::detail
