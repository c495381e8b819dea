#include "world/row_merger.hpp"

#include "world/copying.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <ranges>

namespace timewarp::detail {

void RowMerger::merge(Column& column, std::span<const Column> all, RowSetPool& sets) {
    if (!planned_for(column)) {
        plan(column, sets);
        const auto twin = std::ranges::find_if(
            all, [&](const Column& other) { return same_ids(other.rows()->ids(), after_->ids()); });
        if (twin != all.end()) after_ = twin->rows();
    }
    carry_out(column);
}

void RowMerger::reserve(std::size_t rows) {
    removed_.reserve(rows);
    added_.reserve(rows);
    sorted_removed_.reserve(rows);
    sorted_added_.reserve(rows);
    places_.reserve(rows);
    pieces_.reserve(2 * rows + 1);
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
    after_->follow(*before_, removed_, added_);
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
    // In a loop of their own, the searches wait for memory side by side.
    places_.clear();
    for (const auto& entry : sorted_added_) places_.push_back(before_->rows_before(entry.first));
    for (std::size_t i = 0; i < places_.size(); ++i) keep_until(places_[i], sorted_added_[i].second);
    keep_until(static_cast<Row>(before_->ids().size()), no_row);
}

void RowMerger::copy_pieces(const Column& column, void* merged) const noexcept {
    with_size(column.values_.type().size, [&](auto size) {
        auto* const to = static_cast<std::byte*>(merged);
        const auto* const from = static_cast<const std::byte*>(column.values_.data());
        for (const Piece& piece : pieces_) {
            if (piece.count != 0)
                std::memcpy(to + piece.to * size, from + piece.first * size, piece.count * size);
            if (piece.added == no_row) continue;
            std::memcpy(to + (piece.to + piece.count) * size, column.new_rows_.value(piece.added), size);
        }
    });
}

/// A piece that moves down can land only on earlier ones that move down too, and likewise upwards.
void RowMerger::shift_pieces(Column& column) const noexcept {
    with_size(column.values_.type().size, [&](auto size) {
        auto* const values = static_cast<std::byte*>(column.values_.data());
        const auto shift = [&](const Piece& piece) {
            std::memmove(values + piece.to * size, values + piece.first * size, piece.count * size);
        };
        for (const Piece& piece : pieces_) {
            if (piece.to < piece.first) shift(piece);
        }
        for (const Piece& piece : std::views::reverse(pieces_)) {
            if (piece.to > piece.first) shift(piece);
            if (piece.added == no_row) continue;
            std::memcpy(values + (piece.to + piece.count) * size, column.new_rows_.value(piece.added), size);
        }
    });
}

void RowMerger::carry_out(Column& column) const {
    const std::size_t count = after_->ids().size();
    if (column.saved_whole_ && column.type().info.trivially_copyable && count <= column.values_.capacity()) {
        if (!column.type().info.lifetime->stateless) shift_pieces(column);
        column.values_.resize_unchecked(count);
        column.rows_ = after_;
        column.discard_unmerged();
    } else {
        merge_into_copy(column);
    }
}

void RowMerger::merge_into_copy(Column& column) const {
    Journal* merged = column.journals_.take_whole(after_);
    if (column.type().info.lifetime->stateless) {
        merged->values.resize_unchecked(after_->ids().size());
    } else if (column.type().info.trivially_copyable) {
        merged->values.resize_unchecked(after_->ids().size());
        copy_pieces(column, merged->values.data());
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
