#include <timewarp/world/detail/row_merger.hpp>

#include <algorithm>

namespace timewarp::detail {

void RowMerger::merge(Column& column, std::span<const Column> all, RowSetPool& sets) {
    if (!planned_for(column)) {
        plan(column, sets);
        const auto twin = std::ranges::find_if(
            all, [&](const Column& other) { return std::ranges::equal(other.rows()->ids(), after_->ids()); });
        if (twin != all.end()) after_ = twin->rows();
    }

    Journal* merged = column.journals_.take_whole(after_, after_->ids().size());
    for (const Piece& piece : pieces_) {
        merged->values.append(column.values_[piece.first], piece.count);
        if (piece.added != no_row) merged->values.append(column.new_rows_.value(piece.added), 1);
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

bool RowMerger::planned_for(const Column& column) const noexcept {
    return before_ == column.rows_ && removed_ == column.removed_ &&
           std::ranges::equal(added_, column.new_rows_.ids());
}

void RowMerger::plan(const Column& column, RowSetPool& sets) {
    before_ = column.rows_;
    removed_ = column.removed_;
    added_.assign(column.new_rows_.ids().begin(), column.new_rows_.ids().end());

    sorted_removed_ = removed_;
    std::ranges::sort(sorted_removed_);
    sorted_added_.clear();
    for (Row i = 0; i < added_.size(); ++i) {
        if (added_[i]) sorted_added_.emplace_back(added_[i], i);
    }
    std::ranges::sort(sorted_added_, {}, [](const auto& entry) { return entry.first.id(); });
    cut_pieces();

    const std::span<const Entity> ids = before_->ids();
    after_ = sets.make(ids.size() - removed_.size() + sorted_added_.size(), [&](std::vector<Entity>& out) {
        for (const Piece& piece : pieces_) {
            out.insert(out.end(), ids.begin() + piece.first, ids.begin() + piece.first + piece.count);
            if (piece.added != no_row) out.push_back(added_[piece.added]);
        }
    });
}

void RowMerger::cut_pieces() {
    const std::span<const Entity> ids = before_->ids();
    pieces_.clear();
    Row next = 0;
    auto gone = sorted_removed_.begin();
    const auto keep_until = [&](Row end, Row added) {
        for (; gone != sorted_removed_.end() && *gone < end; ++gone) {
            pieces_.push_back({next, *gone - next, no_row});
            next = *gone + 1;
        }
        pieces_.push_back({next, end - next, added});
        next = end;
    };
    for (const auto& [entity, added] : sorted_added_) keep_until(rows_before(ids, entity), added);
    keep_until(static_cast<Row>(ids.size()), no_row);
}

} // namespace timewarp::detail
