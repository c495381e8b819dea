#pragma once

#include <timewarp/world/detail/column.hpp>

#include <boost/circular_buffer.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace timewarp::detail {

/// One column's journals, a slot for each phase in the window, oldest first.
///
/// rewind() leaves the journals that it undoes in their slots, able to redo the old run. As a replay passes
/// them they are *superseded*: put aside for as long as they say what the old run held at that point.
class ColumnHistory {
public:
    ColumnHistory(Column& column, std::size_t slots);

    [[nodiscard]] Column& column() const noexcept { return *column_; }

    /// Drops the oldest frame's two slots and adds two empty ones.
    void slide() noexcept;

    /// Takes the journal of the phase that has just run.
    void keep(std::size_t slot, Journal* journal) noexcept {
        supersede(slot);
        if (Journal* old = std::exchange(slots_[slot], journal)) put_aside(old);
        done_ = std::max(done_, slot + 1);
        ++held_;
    }

    /// Undoes the phases from `slot` on, and lists the entities that this changes if `changed` is not null.
    void rewind(std::size_t slot, std::vector<Entity>* changed);

    /// Ends a replay by redoing the old run from `slot` on. The column must be as that run had it there.
    void fast_forward(std::size_t slot) noexcept;

    /// Ends a replay, and forgets the old run.
    void finish() noexcept;

    void clear() noexcept;

    [[nodiscard]] bool written(std::size_t slot) const noexcept {
        return slot < done_ && slots_[slot] != nullptr;
    }

    /// The column as the phase in `slot` found it. It lasts until the next view is asked for.
    [[nodiscard]] ColumnView view(std::size_t slot) const;
    [[nodiscard]] const void* find(std::size_t slot, Entity entity) const;

    /// Puts aside the old run's journals before `slot`.
    void supersede(std::size_t slot) noexcept {
        for (; done_ < slot; ++done_) {
            if (Journal*& journal = slots_[done_]; journal != nullptr)
                put_aside(std::exchange(journal, nullptr));
        }
    }

    /// The old run's column at the superseded point is its last whole journal, or else the column as it was
    /// restored, with the later journals of rows redone.
    [[nodiscard]] const Journal* superseded_whole() const noexcept { return superseded_whole_; }
    [[nodiscard]] std::span<Journal* const> superseded_rows() const noexcept { return superseded_rows_; }
    [[nodiscard]] ColumnView superseded_view() const;

private:
    void undo(Journal& journal, std::vector<Entity>* changed);

    void put_aside(Journal* journal) noexcept {
        --held_;
        if (journal->whole) {
            release_superseded();
            superseded_whole_ = journal;
        } else {
            superseded_rows_.push_back(journal);
        }
    }

    void release_superseded() noexcept {
        if (!superseded_rows_.empty()) release_superseded_rows();
        if (superseded_whole_ != nullptr) column_->recycle(std::exchange(superseded_whole_, nullptr));
    }
    void release_superseded_rows() noexcept;

    /// The journal in a slot that is done, or, in the slot after them, the open one. It may be null.
    [[nodiscard]] const Journal* journal_at(std::size_t slot) const noexcept {
        return slot < done_ ? slots_[slot] : column_->open_journal();
    }

    /// The first whole column from `slot` on, and the slot where it is.
    [[nodiscard]] std::pair<ColumnView, std::size_t> next_whole(std::size_t slot) const noexcept;

    /// `column`, in memory that may be overwritten.
    [[nodiscard]] ColumnView in_scratch(ColumnView column) const;

    Column* column_;
    boost::circular_buffer<Journal*> slots_;
    std::size_t done_;     ///< Slots before this undo the present run; the rest redo the old one.
    std::size_t held_ = 0; ///< How many slots have a journal.
    std::size_t restored_ = 0;
    Journal* superseded_whole_ = nullptr;
    std::vector<Journal*> superseded_rows_;
    mutable ValueArray scratch_;
};

} // namespace timewarp::detail
