#pragma once

#include "world/merge_plan.hpp"

#include <timewarp/world/detail/column.hpp>

#include <span>
#include <vector>

namespace timewarp::detail {

/// Takes columns' hidden rows out and puts their new rows in. The columns of an entity usually change alike,
/// and those that do follow one plan.
class RowMerger {
public:
    explicit RowMerger(std::size_t columns);

    /// Empties `unmerged`. Each of them comes to share its ids with any of `all` that it can.
    void merge(std::vector<Column*>& unmerged, std::span<const Column> all, RowSetPool& sets);

    /// Makes room for a merge in which so many rows come, and as many go.
    void reserve(std::size_t rows);

private:
    /// Whether `column`, whose first row is the plan's `first_row`, gains and loses what the plan does.
    [[nodiscard]] bool changes_as_planned(const Column& column, Row first_row) const noexcept;
    [[nodiscard]] bool narrow_plan(const Column& column, RowSetPool& sets);
    void plan(const Column& column, RowSetPool& sets);
    void share_ids(std::span<const Column> all, RowSetPool& sets);
    void shift_in_place() noexcept;
    [[nodiscard]] bool can_shift(const Column& column) const noexcept;
    void merge_into_copy(Column& column) const;
    void fill_in_arrivals(const Column& column, ValueArray& merged) const noexcept;

    MergePlan plan_;
    RowSetRef after_;
    std::vector<Row> removed_;
    std::vector<Column*> alike_; ///< Those that follow the plan.
    std::vector<ValueArray*> shifted_;
};

} // namespace timewarp::detail
