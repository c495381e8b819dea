#include "rollback/column_history.hpp"

#include <algorithm>

namespace timewarp::detail {

ColumnHistory::ColumnHistory(Column& column, std::size_t slots)
    : column_(&column), slots_(slots, nullptr), done_(slots), scratch_(column.type().info) {
    superseded_rows_.reserve(slots);
    // One for each frame, and those that are open, superseded or being merged into.
    column.expect_journals(slots / 2 + 4);
}

void ColumnHistory::slide() noexcept {
    if (held_ == 0) return;
    for (int phase = 0; phase < 2; ++phase) {
        if (Journal* oldest = slots_.front()) {
            column_->recycle(oldest);
            --held_;
        }
        slots_.push_back(nullptr);
    }
}

void ColumnHistory::rewind(std::size_t slot, std::vector<Entity>* changed) {
    restored_ = slot;
    if (held_ == 0) return;
    // Of several whole journals in a row, each redoes its phase with what the next had saved. So they only
    // move down one place, and the oldest, which ends in the newest's slot, is exchanged with the column.
    Journal** newest = nullptr;
    for (std::size_t place = std::exchange(done_, std::min(done_, slot)); place-- > slot;) {
        Journal*& journal = slots_[place];
        if (journal == nullptr) continue;
        if (newest != nullptr && (*newest)->whole && journal->whole && changed == nullptr) {
            std::swap(*newest, journal);
            continue;
        }
        if (newest != nullptr) undo(**newest, changed);
        newest = &journal;
    }
    if (newest != nullptr) undo(**newest, changed);
}

void ColumnHistory::fast_forward(std::size_t slot) noexcept {
    for (supersede(slot); done_ < slots_.size(); ++done_) {
        if (Journal* journal = slots_[done_]) column_->exchange(*journal, false);
    }
    release_superseded();
}

void ColumnHistory::finish() noexcept {
    supersede(slots_.size());
    release_superseded();
}

void ColumnHistory::clear() noexcept {
    done_ = 0;
    finish();
}

ColumnView ColumnHistory::view(std::size_t slot) const {
    slot = std::min(slot, done_);
    auto [column, end] = next_whole(slot);
    for (std::size_t later = end; later > slot; --later) {
        if (const Journal* journal = journal_at(later - 1)) {
            column = in_scratch(column);
            journal->undo_into(scratch_);
        }
    }
    return column;
}

const void* ColumnHistory::find(std::size_t slot, Entity entity) const {
    slot = std::min(slot, done_);
    const auto [column, end] = next_whole(slot);
    const Row row = column.rows->find(entity);
    if (row == no_row) return nullptr;
    for (; slot < end; ++slot) {
        const Journal* journal = journal_at(slot);
        if (const void* value = journal != nullptr ? journal->first_value_of(row) : nullptr) return value;
    }
    return (*column.values)[row];
}

ColumnView ColumnHistory::superseded_view() const {
    ColumnView column = superseded_whole_ != nullptr ? superseded_whole_->view() : view(restored_);
    for (const Journal* journal : superseded_rows_) {
        column = in_scratch(column);
        journal->redo_into(scratch_);
    }
    return column;
}

void ColumnHistory::undo(Journal& journal, std::vector<Entity>* changed) {
    if (changed != nullptr) column_->list_differences(journal, *changed);
    column_->exchange(journal, true);
}

void ColumnHistory::release_superseded_rows() noexcept {
    for (Journal* journal : superseded_rows_) column_->recycle(journal);
    superseded_rows_.clear();
}

std::pair<ColumnView, std::size_t> ColumnHistory::next_whole(std::size_t slot) const noexcept {
    if (held_ == 0) slot = done_;
    for (; slot <= done_; ++slot) {
        const Journal* journal = journal_at(slot);
        if (journal != nullptr && journal->whole) return {journal->view(), slot};
    }
    return {column_->view(), slot};
}

ColumnView ColumnHistory::in_scratch(ColumnView column) const {
    scratch_ = *column.values;
    column.values = &scratch_;
    return column;
}

} // namespace timewarp::detail
