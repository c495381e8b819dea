#pragma once

#include "base/prefetch.hpp"

#include <timewarp/world/detail/column.hpp>

#include <boost/circular_buffer.hpp>

#include <algorithm>
#include <array>
#include <span>
#include <vector>

namespace timewarp::detail {

/// One column's journals, a slot for each phase in the window, oldest first.
///
/// rewind() leaves the journals that it undoes in their slots, able to redo the old run. As a replay passes
/// them they are *superseded*: put aside for as long as they say what the old run held at that point.
///
/// Mostly a column is saved whole in every frame that is undone, and has no facts there. Each journal of such
/// a *streak* redoes the frame before it, so only the first is exchanged, and the rest are read one frame
/// early. The replay will most likely write the column in each of those frames too, so a small one is *saved
/// ahead*: before the frame, over the old run's journal, which spares opening, closing and pooling one.
class ColumnHistory {
public:
    /// `slots` is odd: the first and the last are for facts, and so is every second between them.
    ColumnHistory(Column& column, std::size_t slots);

    [[nodiscard]] Column& column() const noexcept { return *column_; }

    /// Drops the oldest frame's two slots and adds two empty ones.
    void slide() noexcept {
        scratch_slot_ = scratch_slot_ < 2 || scratch_slot_ == no_slot ? no_slot : scratch_slot_ - 2;
        if (empty_from_ != 0) drop_oldest();
    }

    /// Takes the journal of the phase that has just run.
    void keep(std::size_t slot, Journal* journal) noexcept {
        if (slot != streak_.next || !journal->whole) return keep_any(slot, journal);
        pass_frame_of_streak(slot, journal);
    }

    /// Says that the phase in `slot` is about to be replayed. If the old run saved the whole column there,
    /// all that it left before is of no more use, and the replay can have that memory. If it wrote
    /// single rows, the replay will most likely write the same.
    void make_way(std::size_t slot) noexcept {
        if (streak_.next == no_slot) {
            const Journal* old = at(slot);
            if (old == nullptr) return;
            if (!old->whole) return column_->expect_writes(*old);
        }
        supersede(slot);
        release_superseded();
    }

    /// After a rewind, whether save_ahead() may take the place of make_way() and keep() in each frame. Never
    /// if the rewind listed what it changed: those who want that learn of edits from the open journals.
    [[nodiscard]] bool can_save_ahead() const noexcept {
        return streak_.next != no_slot && column_->cheap_to_save();
    }

    /// Files the journal of the streak's next frame, whose systems have `slot`, before they run.
    void save_ahead(std::size_t slot) {
        Journal* old = superseded_whole_;
        if (old == nullptr || !column_->fits(*old)) [[unlikely]] {
            return save_ahead_afresh(slot);
        }
        superseded_whole_ = advance_streak(slot, old);
        prefetch(superseded_whole_);
        column_->save_ahead(*old);
    }

    /// Undoes the phase in `slot`, which did not end, if it was saved ahead. The column must be merged.
    void abandon(std::size_t slot) noexcept;

    void stock() {
        if (!column_->type().resource()) superseded_rows_.reserve(end()); // A resource is always saved whole.
    }

    /// Makes the room that a rewind needs, so that running out of memory cannot leave one half done.
    void prepare_rewind() {
        if (empty_from_ != 0 && superseded_rows_.capacity() == 0) stock();
    }

    /// Undoes the phases from `slot` on, and lists the entities that this changes if `changed` is not null.
    void rewind(std::size_t slot, std::vector<Entity>* changed) {
        restored_ = slot;
        if (scratch_slot_ != no_slot && slot < scratch_slot_) rewind_scratch(slot);
        if (empty_from_ != 0 && slot < done_) undo_from(slot, changed);
    }

    /// About how many bytes the whole journals from `slot` on hold.
    [[nodiscard]] std::size_t whole_bytes_from(std::size_t slot) const noexcept;

    /// Ends a replay by redoing the old run from `slot` on. The column must be as that run had it there.
    void fast_forward(std::size_t slot) noexcept;

    /// Ends a replay, and forgets the old run.
    void finish() noexcept {
        if (empty_from_ == 0) return;
        if (streak_.next != no_slot) end_streak();
        supersede(end());
        release_superseded();
    }

    void clear() noexcept;

    [[nodiscard]] bool written(std::size_t slot) const noexcept {
        return slot < done_ && at(slot) != nullptr;
    }

    /// The column as the phase in `slot` found it. It lasts until the next view is asked for.
    [[nodiscard]] ColumnView view(std::size_t slot) const {
        if (slot >= empty_from_ && column_->open_journal() == nullptr) return column_->view();
        const Journal* next = slot < done_ ? at(slot) : nullptr;
        return next != nullptr && next->whole ? next->view() : search_for_view(slot);
    }
    [[nodiscard]] const void* find(std::size_t slot, Entity entity) const;

    /// Puts aside the old run's journals before `slot`.
    void supersede(std::size_t slot) noexcept {
        if (done_ >= slot) return;
        if (slot != streak_.next && !caught_up(slot, pairs_[slot / 2])) return pass_to(slot);
        done_ = slot;
    }

    /// The old run's column at the superseded point is its last whole journal, or else the column as it was
    /// restored, with the later journals of rows redone.
    [[nodiscard]] const Journal* superseded_whole() const noexcept { return superseded_whole_; }
    [[nodiscard]] std::span<Journal* const> superseded_rows() const noexcept { return superseded_rows_; }
    [[nodiscard]] ColumnView superseded_view() const;

    /// If so, nothing before `slot` is left to supersede, and no journal of rows has been.
    [[nodiscard]] bool streak_is_at(std::size_t slot) const noexcept { return slot == streak_.next; }

private:
    /// One frame's facts and the next one's systems, which a replay passes together.
    using Pair = std::array<Journal*, 2>;

    [[nodiscard]] Journal*& at(std::size_t slot) noexcept { return pairs_[slot / 2][slot % 2]; }
    [[nodiscard]] const Journal* at(std::size_t slot) const noexcept { return pairs_[slot / 2][slot % 2]; }
    [[nodiscard]] std::size_t end() const noexcept { return 2 * pairs_.size() - 1; }

    /// True in most frames of a replay, when all that lies before `slot` is a phase without facts.
    [[nodiscard]] bool caught_up(std::size_t slot, const Pair& pair) const noexcept {
        return slot % 2 != 0 && done_ + 1 >= slot && pair[0] == nullptr;
    }

    void keep_any(std::size_t slot, Journal* journal) noexcept;
    void save_ahead_afresh(std::size_t slot);
    /// The first slot from `slot` on that has a journal, or `end` if none before that has.
    [[nodiscard]] std::size_t next_filled(std::size_t slot, std::size_t end) const noexcept;
    void pass_to(std::size_t slot) noexcept;
    void drop_oldest() noexcept;
    void undo_from(std::size_t slot, std::vector<Entity>* changed);
    void break_before(std::size_t slot) noexcept { unbroken_from_ = std::max(unbroken_from_, slot); }
    void begin_streak(std::size_t slot) noexcept;
    /// Files a journal or none for the streak's next frame, which is in `slot`. Returns the old run's.
    [[nodiscard]] Journal* advance_streak(std::size_t slot, Journal* journal) noexcept {
        Pair* pair = streak_.pair;
        (*pair)[1] = journal;
        done_ = slot + 1;
        if (pair == streak_.last_pair) {
            streak_.next = no_slot;
            return std::exchange(streak_.last, nullptr);
        }
        streak_.next = slot + 2;
        streak_.pair = pair = pair + 1 != ring_end_ ? pair + 1 : ring_begin_;
        return std::exchange((*pair)[1], nullptr);
    }
    /// The same, and supersedes the old run's.
    void pass_frame_of_streak(std::size_t slot, Journal* journal) noexcept {
        Journal* passed = advance_streak(slot, journal);
        prefetch(passed); // It is recycled a frame later.
        if (Journal* older = std::exchange(superseded_whole_, passed)) column_->recycle_whole(older);
    }
    /// Moves each journal that is left of the streak to the frame that it redoes.
    void end_streak() noexcept;
    void undo(Journal& journal, std::vector<Entity>* changed);

    void put_aside(Journal* journal) noexcept {
        if (journal->whole) {
            release_superseded(journal);
        } else {
            superseded_rows_.push_back(journal);
        }
    }

    void release_superseded(Journal* successor = nullptr) noexcept {
        if (!superseded_rows_.empty()) release_superseded_rows();
        if (Journal* whole = std::exchange(superseded_whole_, successor)) column_->recycle_whole(whole);
    }
    void release_superseded_rows() noexcept;

    /// The journal in a slot that is done, or, in the slot after them, the open one. It may be null.
    [[nodiscard]] const Journal* journal_at(std::size_t slot) const noexcept {
        return slot < done_ ? at(slot) : column_->open_journal();
    }

    struct NextWhole {
        const Journal* journal; ///< Null for the live column.
        std::size_t slot;       ///< Where it is.
        std::size_t first_log;  ///< Where the first journal of rows before it is, or else `slot`.
    };

    /// The first whole column from `slot` on.
    [[nodiscard]] NextWhole next_whole(std::size_t slot) const noexcept;

    [[nodiscard]] ColumnView view_of(const Journal* whole) const noexcept {
        return whole != nullptr ? whole->view() : column_->view();
    }
    [[nodiscard]] ColumnView search_for_view(std::size_t slot) const;
    /// Undoes into scratch_ the rows that were logged between `slot` and `whole`.
    [[nodiscard]] ColumnView view_through_logs(std::size_t slot, const NextWhole& whole) const;

    /// Takes scratch_ back to an earlier slot, or gives it up.
    void rewind_scratch(std::size_t slot) noexcept;
    /// Makes scratch_ equal to `whole`, which is in slot `end`, but for rows written from `slot` to there.
    void prepare_scratch(const ValueArray& whole, std::size_t slot, std::size_t end) const;

    static constexpr std::size_t no_slot = SIZE_MAX;

    struct Streak {
        std::size_t next = no_slot; ///< The slot of the next frame to be replayed, which is empty.
        Pair* pair = nullptr;       ///< That of `next`.
        Pair* last_pair = nullptr;  ///< That of the newest frame's systems.
        Journal* last = nullptr;    ///< It redoes the newest frame.
    };

    Column* column_;
    boost::circular_buffer<Pair> pairs_;
    Pair* ring_begin_; ///< Of the memory in which they lie.
    Pair* ring_end_;
    std::size_t done_;           ///< Slots before this undo the present run; the rest redo the old one.
    std::size_t empty_from_ = 0; ///< No slot from this on has a journal.
    /// From this slot to the last journal, every frame's systems have a whole one and no facts have any.
    std::size_t unbroken_from_ = 0;
    std::size_t restored_ = 0;
    Streak streak_;
    Journal* superseded_whole_ = nullptr;
    std::vector<Journal*> superseded_rows_;
    mutable ValueArray scratch_;
    mutable std::size_t scratch_slot_ = no_slot; ///< The phase that found the column as scratch_ has it.
};

} // namespace timewarp::detail
