#include "world/row_merger.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace timewarp::detail {
namespace {

bool same_ids(std::span<const Entity> a, std::span<const Entity> b) noexcept {
    return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size_bytes()) == 0);
}

} // namespace

void RowMerger::merge(Column& column, std::span<const Column> all, RowSetPool& sets) {
    if (!planned_for(column)) {
        plan(column, sets);
        const auto twin = std::ranges::find_if(
            all, [&](const Column& other) { return same_ids(other.rows()->ids(), after_->ids()); });
        if (twin != all.end()) after_ = twin->rows();
    }
    const TypeInfo& type = column.type().info;
    const bool fits = after_->ids().size() <= column.values_.capacity();
    if (column.saved_whole_ && type.trivially_copyable && fits) {
        merge_in_place(column);
    } else {
        merge_by_copy(column);
    }
}

bool RowMerger::planned_for(const Column& column) const noexcept {
    return before_ == column.rows_ && removed_ == column.removed_ && same_ids(added_, column.new_rows_.ids());
}

void RowMerger::plan(const Column& column, RowSetPool& sets) {
    before_ = column.rows_;
    if (!same_ids(added_, column.new_rows_.ids())) sort_added(column.new_rows_.ids());
    sort_removed(column);
    cut_pieces();

    const std::span<const Entity> ids = before_->ids();
    after_ = sets.make(ids.size() - removed_.size() + sorted_added_.size(), [&](Entity* out) {
        for (const Piece& piece : pieces_) {
            std::copy_n(ids.data() + piece.first, piece.count, out + piece.to);
            if (piece.added != no_row) out[piece.to + piece.count] = added_[piece.added];
        }
    });
}

void RowMerger::sort_added(std::span<const Entity> added) {
    added_.assign(added.begin(), added.end());
    sorted_added_.clear();
    for (Row i = 0; i < added_.size(); ++i) {
        if (added_[i]) sorted_added_.emplace_back(added_[i], i);
    }
    std::ranges::sort(sorted_added_, {}, [](const auto& entry) { return entry.first.id(); });
}

void RowMerger::sort_removed(const Column& column) {
    removed_ = column.removed_;
    sorted_removed_.clear();
    for (Row word = 0; sorted_removed_.size() < removed_.size(); ++word) {
        for (std::uint64_t bits = column.hidden_[word]; bits != 0; bits &= bits - 1) {
            sorted_removed_.push_back(word * 64 + static_cast<Row>(std::countr_zero(bits)));
        }
    }
}

void RowMerger::cut_pieces() {
    pieces_.clear();
    Row next = 0;
    Row to = 0;
    const auto cut = [&](Row end, Row added) {
        pieces_.push_back({next, end - next, to, added});
        to += end - next + (added != no_row ? 1 : 0);
        next = end;
    };
    auto gone = sorted_removed_.begin();
    const auto keep_until = [&](Row end, Row added) {
        for (; gone != sorted_removed_.end() && *gone < end; ++gone, ++next) cut(*gone, no_row);
        cut(end, added);
    };
    for (const auto& [entity, added] : sorted_added_) keep_until(before_->rows_before(entity), added);
    keep_until(static_cast<Row>(before_->ids().size()), no_row);
}

/// For a column whose old values are in the journal already.
void RowMerger::merge_in_place(Column& column) const noexcept {
    ValueArray& values = column.values_;
    const std::size_t size = values.type().size;
    const auto move = [&](const Piece& piece) {
        std::memmove(values[piece.to], values[piece.first], piece.count * size);
    };
    // In this order no piece lands on one that has yet to move.
    for (const Piece& piece : pieces_) {
        if (piece.to < piece.first) move(piece);
    }
    for (std::size_t i = pieces_.size(); i-- > 0;) {
        if (pieces_[i].to > pieces_[i].first) move(pieces_[i]);
    }
    for (const Piece& piece : pieces_) {
        if (piece.added != no_row) {
            std::memcpy(values[piece.to + piece.count], column.new_rows_.value(piece.added), size);
        }
    }
    values.resize_unchecked(after_->ids().size());
    column.rows_ = after_;
    column.discard_unmerged();
}

void RowMerger::merge_by_copy(Column& column) const {
    Journal* merged = column.journals_.take_whole(after_);
    if (column.type().info.lifetime->stateless) {
        merged->values.resize_unchecked(after_->ids().size());
    } else {
        for (const Piece& piece : pieces_) {
            merged->values.append(column.values_[piece.first], piece.count);
            if (piece.added != no_row) merged->values.append(column.new_rows_.value(piece.added), 1);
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

} // namespace timewarp::detail
