#include "rollback/column_history.hpp"

#include "base/noinline.hpp"
#include "base/prefetch.hpp"

#include <timewarp/codec/detail/inline.hpp>

#include <algorithm>

namespace timewarp::detail {

ColumnHistory::ColumnHistory(Column& column, std::size_t slots)
    : column_(&column), pairs_(slots / 2 + 1, Pair{}), ring_begin_(&pairs_.front()),
      ring_end_(ring_begin_ + pairs_.size()), done_(slots), scratch_(column.type().info) {
    // Most games leave several columns empty for good, so those get their room when they are first rewound.
    if (!column.type().resource() && column.values().size() != 0) superseded_rows_.reserve(slots);
    // One for each frame, and those that are open, superseded or being merged into.
    column.expect_journals(slots / 2 + 4);
}

std::size_t ColumnHistory::whole_bytes_from(std::size_t slot) const noexcept {
    const std::size_t size = column_->type().info.size;
    if (streak_.last != nullptr) return (end() - slot) / 2 * streak_.last->values.size() * size;
    std::size_t values = 0;
    for (; slot < empty_from_; ++slot) {
        if (const Journal* journal = at(slot); journal != nullptr && journal->whole)
            values += journal->values.size();
    }
    return values * size;
}

void ColumnHistory::fast_forward(std::size_t slot) noexcept {
    supersede(slot);
    if (streak_.next != no_slot) end_streak();
    for (; done_ < end(); ++done_) {
        if (Journal* journal = at(done_)) column_->exchange(*journal, false);
    }
    release_superseded();
}

void ColumnHistory::abandon(std::size_t slot) noexcept {
    if (done_ <= slot) return;
    done_ = slot;
    Journal* journal = std::exchange(at(slot), nullptr);
    column_->exchange(*journal, true);
    column_->recycle_whole(journal);
}

void ColumnHistory::clear() noexcept {
    finish();
    while (empty_from_ != 0) drop_oldest();
    scratch_slot_ = no_slot;
}

TIMEWARP_FLATTEN ColumnView ColumnHistory::search_for_view(std::size_t slot) const {
    slot = std::min(slot, done_);
    const NextWhole whole = next_whole(slot);
    return whole.first_log == whole.slot ? view_of(whole.journal) : view_through_logs(slot, whole);
}

TIMEWARP_NOINLINE ColumnView ColumnHistory::view_through_logs(std::size_t slot,
                                                              const NextWhole& whole) const {
    ColumnView column = view_of(whole.journal);
    prepare_scratch(*std::exchange(column.values, &scratch_), slot, whole.slot);
    for (std::size_t later = whole.slot; later > whole.first_log; --later) {
        if (const Journal* journal = journal_at(later - 1)) journal->undo_into(scratch_);
    }
    scratch_slot_ = slot;
    return column;
}

const void* ColumnHistory::find(std::size_t slot, Entity entity) const {
    const auto [whole, end, first_log] = next_whole(std::min(slot, done_));
    const ColumnView column = view_of(whole);
    const Row row = column.rows->find(entity);
    if (row == no_row) return nullptr;
    for (slot = first_log; slot < end; ++slot) {
        const Journal* journal = journal_at(slot);
        if (const void* value = journal != nullptr ? journal->first_value_of(row) : nullptr) return value;
    }
    return (*column.values)[row];
}

ColumnView ColumnHistory::superseded_view() const {
    ColumnView column = superseded_whole_ != nullptr ? superseded_whole_->view() : view(restored_);
    if (superseded_rows_.empty()) return column;
    scratch_slot_ = no_slot;
    scratch_ = *std::exchange(column.values, &scratch_);
    for (const Journal* journal : superseded_rows_) journal->redo_into(scratch_);
    return column;
}

TIMEWARP_NOINLINE void ColumnHistory::keep_any(std::size_t slot, Journal* journal) noexcept {
    supersede(slot);
    if (slot % 2 == 0 || !journal->whole) {
        break_before(slot + 1);
    } else if (slot >= 2 && at(slot - 2) == nullptr) {
        break_before(slot - 1);
    }
    if (slot == streak_.next) return pass_frame_of_streak(slot, journal);
    done_ = std::max(done_, slot + 1);
    if (Journal* old = std::exchange(at(slot), journal)) put_aside(old);
    empty_from_ = std::max(empty_from_, slot + 1);
}

TIMEWARP_NOINLINE void ColumnHistory::save_ahead_afresh(std::size_t slot) {
    pass_frame_of_streak(slot, column_->save_ahead());
}

std::size_t ColumnHistory::next_filled(std::size_t slot, std::size_t end) const noexcept {
    const std::size_t limit = std::min(end, empty_from_);
    if (slot >= limit) return end;
    auto pair = pairs_.begin() + static_cast<std::ptrdiff_t>(slot / 2);
    if (slot % 2 != 0) {
        if ((*pair++)[1] != nullptr) return slot;
        ++slot;
    }
    for (; slot < limit; slot += 2, ++pair) {
        if ((*pair)[0] != nullptr) return slot;
        if ((*pair)[1] != nullptr) return std::min(slot + 1, end);
    }
    return end;
}

TIMEWARP_NOINLINE void ColumnHistory::pass_to(std::size_t slot) noexcept {
    break_before(slot);
    while (streak_.next < slot) pass_frame_of_streak(streak_.next, nullptr);
    for (std::size_t place = next_filled(done_, slot); place < slot; place = next_filled(place + 1, slot))
        put_aside(std::exchange(at(place), nullptr));
    done_ = std::max(done_, slot);
}

void ColumnHistory::drop_oldest() noexcept {
    for (Journal* oldest : pairs_.front()) {
        if (oldest != nullptr) column_->recycle(oldest);
    }
    pairs_.push_back({});
    empty_from_ -= std::min<std::size_t>(empty_from_, 2);
    unbroken_from_ -= std::min<std::size_t>(unbroken_from_, 2);

    // The journal that is dropped is the one that the next frame fills.
    constexpr std::size_t far_ahead = 6;
    if (pairs_.size() <= far_ahead) return;
    if (const Journal* next = pairs_[0][1])
        prefetch(next->values.data(), next->values.size() * next->values.type().size);
    if (const Journal* later = pairs_[1][1]) prefetch_object(*later);
    prefetch(&pairs_[far_ahead]);
}

void ColumnHistory::undo_from(std::size_t slot, std::vector<Entity>* changed) {
    const bool is_streak = unbroken_from_ <= slot && slot < empty_from_ && at(end() - 2) != nullptr;
    if (is_streak && changed == nullptr) return begin_streak(slot);
    for (std::size_t place = std::min(std::exchange(done_, slot), empty_from_); place > slot;) {
        if (Journal* journal = at(--place)) undo(*journal, changed);
    }
}

void ColumnHistory::begin_streak(std::size_t slot) noexcept {
    done_ = slot;
    Pair& first = pairs_[slot / 2];
    streak_ = {slot | 1, &first, &pairs_[pairs_.size() - 2], std::exchange(first[1], nullptr)};
    column_->exchange(*streak_.last, true);
}

void ColumnHistory::end_streak() noexcept {
    Journal* carried = streak_.last;
    for (std::size_t slot = end(); slot > streak_.next; slot -= 2) std::swap(carried, at(slot - 2));
    streak_ = {};
}

void ColumnHistory::undo(Journal& journal, std::vector<Entity>* changed) {
    if (changed != nullptr) column_->list_differences(journal, *changed);
    column_->exchange(journal, true);
}

void ColumnHistory::release_superseded_rows() noexcept {
    for (Journal* journal : superseded_rows_) column_->recycle(journal);
    superseded_rows_.clear();
}

ColumnHistory::NextWhole ColumnHistory::next_whole(std::size_t slot) const noexcept {
    std::size_t first_log = no_slot;
    for (; slot <= done_; ++slot) {
        slot = next_filled(slot, done_);
        const Journal* journal = journal_at(slot);
        if (journal == nullptr) continue;
        if (journal->whole) return {journal, slot, std::min(first_log, slot)};
        first_log = std::min(first_log, slot);
    }
    return {nullptr, slot, std::min(first_log, slot)};
}

/// A client mostly looks at a frame, rolls back to it, and looks at one just after.
void ColumnHistory::rewind_scratch(std::size_t slot) noexcept {
    std::size_t later = std::exchange(scratch_slot_, no_slot);
    if (!scratch_.type().trivially_copyable || next_whole(slot).slot < later) return;
    while (later > slot) {
        if (const Journal* journal = at(--later)) journal->undo_into(scratch_);
    }
    scratch_slot_ = slot;
}

void ColumnHistory::prepare_scratch(const ValueArray& whole, std::size_t slot, std::size_t end) const {
    std::size_t earlier = std::exchange(scratch_slot_, no_slot);
    if (earlier == no_slot || next_whole(earlier).slot != end) {
        scratch_ = whole;
        return;
    }
    // Snapshots and checksums ask for one frame after another, between which few rows were written.
    for (; earlier < slot; ++earlier) {
        const Journal* journal = journal_at(earlier);
        if (journal == nullptr) continue;
        for (const Row row : std::span(journal->rows).first(journal->values.size())) {
            assign_value(whole.type(), scratch_[row], whole[row]);
        }
    }
}

} // namespace timewarp::detail
