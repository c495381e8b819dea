#pragma once

#include <timewarp/world/detail/column.hpp>

#include <span>
#include <utility>
#include <vector>

namespace timewarp::detail {

/// Takes a column's hidden rows out and puts its new rows in, in one pass. The columns of an entity usually
/// change alike, so the last plan is kept and tried on the next.
class RowMerger {
public:
    /// `column` comes to share its RowSet with any of `all` that has the same ids.
    void merge(Column& column, std::span<const Column> all, RowSetPool& sets);

    /// Makes room for a merge in which so many rows come, and as many go.
    void reserve(std::size_t rows);

private:
    /// A run of rows that stay, and then perhaps one new row.
    struct Piece {
        Row first;
        Row count;
        Row to; ///< Where `first` goes.
        Row added;
    };

    [[nodiscard]] bool planned_for(const Column& column) const noexcept;
    void plan(const Column& column, RowSetPool& sets);
    void sort_added(std::span<const Entity> added);
    void sort_removed(const Column& column);
    void cut_pieces();
    void copy_pieces(const Column& column, void* merged) const noexcept;
    void shift_pieces(Column& column) const noexcept;
    /// In place if the journal has the old values already and there is room.
    void carry_out(Column& column) const;
    void merge_into_copy(Column& column) const;

    RowSetRef before_;
    RowSetRef after_;
    std::vector<Row> removed_;
    std::vector<Entity> added_;
    std::vector<Row> sorted_removed_;
    std::vector<std::pair<Entity, Row>> sorted_added_;
    std::vector<Row> places_; ///< For each of sorted_added_, how many old rows come before it.
    std::vector<Piece> pieces_;
};

} // namespace timewarp::detail
