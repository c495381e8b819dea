#include "world/row_merger.hpp"

#include "world/copying.hpp"

#include <algorithm>
#include <cstring>

namespace timewarp::detail {

RowMerger::RowMerger(std::size_t columns) {
    alike_.reserve(columns);
    shifted_.reserve(columns);
}

void RowMerger::merge(std::vector<Column*>& unmerged, std::span<const Column> all, RowSetPool& sets) {
    const auto length = [](const Column* column) { return column->values_.size(); };
    for (RowSetRef before; !unmerged.empty();) {
        // The longest goes first, because the ids of others may be a part of its own.
        const Column& lead = **std::ranges::max_element(unmerged, {}, length);
        const bool part_of_last = before && lead.rows_->host() == &*before;
        if (!part_of_last || !narrow_plan(lead, sets)) plan(lead, sets);
        before = lead.rows_;
        removed_ = lead.removed_;
        share_ids(all, sets);
        after_->follow(*before, removed_, lead.new_rows_.ids());

        alike_.clear();
        for (Column* column : unmerged) {
            if (column == &lead || (column->rows_ == before && changes_as_planned(*column, 0)))
                alike_.push_back(column);
        }
        shift_in_place();
        for (Column* column : alike_) {
            if (column->unmerged_) merge_into_copy(*column);
        }
        std::erase_if(unmerged, [](const Column* column) { return !column->unmerged_; });
    }
}

void RowMerger::reserve(std::size_t rows) {
    plan_.reserve(rows);
    removed_.reserve(rows);
}

bool RowMerger::changes_as_planned(const Column& column, Row first_row) const noexcept {
    if (!plan_.adds(column.new_rows_.ids())) return false;
    if (first_row == 0) return column.removed_ == removed_;
    return std::ranges::equal(column.removed_, removed_, {},
                              [first_row](Row row) { return first_row + row; });
}

bool RowMerger::narrow_plan(const Column& column, RowSetPool& sets) {
    const Row first = column.rows_->first_in_host();
    const auto count = static_cast<Row>(column.values_.size());
    if (!changes_as_planned(column, first) || !plan_.narrow(first, count)) return false;
    after_ = sets.part_of(after_, first, plan_.size());
    return true;
}

void RowMerger::plan(const Column& column, RowSetPool& sets) {
    const RowSet& before = *column.rows_;
    plan_.make(before, column.new_rows_.ids(), column.hidden_, column.removed_.size());
    after_ = sets.make(plan_.size(), [&](Entity* ids) {
        plan_.copy_pieces(ids, before.ids().data(), sizeof(Entity));
        for (const MergePlan::Arrival& arrival : plan_.arrivals()) ids[arrival.to] = arrival.entity;
    });
}

/// A column that has just the same ids comes first, because then the two line up.
void RowMerger::share_ids(std::span<const Column> all, RowSetPool& sets) {
    const std::span<const Entity> ids = after_->ids();
    const auto twin =
        std::ranges::find_if(all, [&](const Column& other) { return same_ids(other.rows_->ids(), ids); });
    if (twin != all.end()) {
        after_ = twin->rows_;
    } else if (ids.size() >= RowSetPool::smallest_part) {
        for (auto other = all.begin(); other != all.end() && after_->host() == nullptr; ++other) {
            if (const Row first = other->rows_->find_run(ids); first != no_row) {
                after_ = sets.part_of(other->rows_, first, plan_.size());
            }
        }
    }
}

void RowMerger::shift_in_place() noexcept {
    shifted_.clear();
    for (Column* column : alike_) {
        if (can_shift(*column) && !column->values_.type().lifetime->stateless)
            shifted_.push_back(&column->values_);
    }
    plan_.shift_pieces(shifted_);
    for (Column* column : alike_) {
        if (!can_shift(*column)) continue;
        fill_in_arrivals(*column, column->values_);
        column->rows_ = after_;
        column->discard_unmerged();
    }
}

/// It can if the journal has the old values already, and there is room.
bool RowMerger::can_shift(const Column& column) const noexcept {
    return column.saved_whole_ && column.values_.type().trivially_copyable &&
           plan_.size() <= column.values_.capacity();
}

void RowMerger::merge_into_copy(Column& column) const {
    Journal* merged = column.journals_.take_whole(after_);
    if (const TypeInfo& type = column.values_.type(); type.trivially_copyable) {
        if (!type.lifetime->stateless)
            plan_.copy_pieces(merged->values.data(), column.values_.data(), type.size);
        fill_in_arrivals(column, merged->values);
    } else {
        auto arrival = plan_.arrivals().begin();
        for (const MergePlan::Piece& piece : plan_.pieces()) {
            merged->values.append(column.values_[piece.first], piece.count);
            if (arrival == plan_.arrivals().end() || arrival->to != merged->values.size()) continue;
            merged->values.append(column.new_rows_.value(arrival++->index), 1);
        }
    }
    column.discard_unmerged();

    // The old values change places with the merged ones, and can serve as the journal without a copy.
    column.exchange(*merged, false);
    if (column.saved_whole_) {
        column.recycle(merged);
    } else {
        column.adopt_whole(merged);
    }
}

/// Completes trivially copyable values whose pieces are in place.
void RowMerger::fill_in_arrivals(const Column& column, ValueArray& merged) const noexcept {
    merged.resize_unchecked(plan_.size());
    if (merged.type().lifetime->stateless) return;
    auto* const rows = static_cast<std::byte*>(merged.data());
    with_size(merged.type().size, [&](auto size) {
        for (const MergePlan::Arrival& arrival : plan_.arrivals()) {
            std::memcpy(rows + arrival.to * size, column.new_rows_.value(arrival.index), size);
        }
    });
}

} // namespace timewarp::detail
