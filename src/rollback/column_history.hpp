#pragma once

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
        if (slot != streak_.next) return keep_any(slot, journal);
        Journal* const old = std::exchange((*++streak_.kept)[1], journal);
        done_ = slot + 1;
        streak_.next = slot < streak_.last ? slot + 2 : no_slot;
        if (Journal* older = std::exchange(superseded_whole_, old)) column_->recycle_whole(older);
    }

    /// Says that the phase in `slot` is about to be replayed. If the old run saved the whole column there,
    /// all that it left before is of no more use, and the replay can have that memory.
    void make_way(std::size_t slot) noexcept {
        if (const Journal* old = at(slot); old == nullptr || !old->whole) return;
        supersede(slot);
        release_superseded();
    }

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
        if (slot < scratch_slot_) scratch_slot_ = no_slot;
        if (empty_from_ != 0 && slot < done_) undo_from(slot, changed);
    }

    /// How many bytes the whole journals from `slot` on hold.
    [[nodiscard]] std::size_t whole_bytes_from(std::size_t slot) const noexcept;

    /// Ends a replay by redoing the old run from `slot` on. The column must be as that run had it there.
    void fast_forward(std::size_t slot) noexcept;

    /// Ends a replay, and forgets the old run.
    void finish() noexcept {
        streak_ = {};
        supersede(end());
        release_superseded();
    }

    void clear() noexcept;

    [[nodiscard]] bool written(std::size_t slot) const noexcept {
        return slot < done_ && at(slot) != nullptr;
    }

    /// The column as the phase in `slot` found it. It lasts until the next view is asked for.
    [[nodiscard]] ColumnView view(std::size_t slot) const;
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
    /// The first slot from `slot` on that has a journal, or `end` if none before that has.
    [[nodiscard]] std::size_t next_filled(std::size_t slot, std::size_t end) const noexcept;
    void pass_to(std::size_t slot) noexcept;
    void drop_oldest() noexcept;
    void undo_from(std::size_t slot, std::vector<Entity>* changed);
    /// Returns the slot of the oldest in the row, which is not before `slot`.
    [[nodiscard]] std::size_t pass_down(std::size_t place, std::size_t slot) noexcept;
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
    /// Undoes into scratch_ the rows that were logged between `slot` and `whole`.
    [[nodiscard]] ColumnView view_through_logs(std::size_t slot, const NextWhole& whole) const;

    /// Makes scratch_ equal to `whole`, which is in slot `end`, but for rows written from `slot` to there.
    void prepare_scratch(const ValueArray& whole, std::size_t slot, std::size_t end) const;

    static constexpr std::size_t no_slot = SIZE_MAX;

    /// Frames in a row in which the old run saved the column whole for the systems, and had no facts for it.
    /// Once a replay has kept one of them, there is nothing to check in the next.
    struct Streak {
        std::size_t first = 0; ///< These are all slots.
        std::size_t last = 0;
        std::size_t next = no_slot;
        boost::circular_buffer<Pair>::iterator kept{}; ///< The pair before that of `next`.
    };

    Column* column_;
    boost::circular_buffer<Pair> pairs_;
    std::size_t done_;           ///< Slots before this undo the present run; the rest redo the old one.
    std::size_t empty_from_ = 0; ///< No slot from this on has a journal.
    std::size_t restored_ = 0;
    Streak streak_; ///< The earliest that the replay has ahead of it when it starts.
    Journal* superseded_whole_ = nullptr;
    std::vector<Journal*> superseded_rows_;
    mutable ValueArray scratch_;
    mutable std::size_t scratch_slot_ = no_slot; ///< The phase that found the column as scratch_ has it.
};

} // namespace timewarp::detail
