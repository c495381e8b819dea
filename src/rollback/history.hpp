#pragma once

#include "rollback/column_history.hpp"
#include "rollback/grave_history.hpp"

#include <timewarp/game/detail/frame_context.hpp>

#include <vector>

namespace timewarp::detail {

/// The past of one store: each column's journals, and the graves. The running phase is in the store's open
/// journals, but for columns that a replay has saved ahead.
class History final : public Past {
public:
    /// It can undo `depth` frames, and keeps graves for `grave_depth`. It starts at frame 0.
    History(Store& store, Frame depth, Frame grave_depth);

    /// Takes now the memory that a small world needs if so many `phases` change it.
    void stock(std::size_t phases);

    /// Makes room for a fresh frame.
    void slide() noexcept;

    /// Files what has been done to the store, which must be merged, as that phase.
    void keep(Phase phase) {
        graves_.keep(phase);
        store_->close_journals(
            [columns = columns_.data(), slot = slot_of(phase)](const Column& column, Journal* journal) {
                columns[column.id()].keep(slot, journal);
            });
    }

    /// Puts the store, which must have no open journal, back as `phase` found it. A replay follows, and ends
    /// in fast_forward() or finish(). The entities that change are listed if `changed` is not null.
    void rewind(Phase phase, std::vector<Entity>* changed);
    void fast_forward(Phase phase) noexcept;
    void finish() noexcept;

    /// Undoes what there is of `phase`, which is the first that has not been kept.
    void abandon(Phase phase) noexcept;

    /// A replay must call this before each frame's edits and systems, which are `phase`. It saves small
    /// columns ahead, and frees the old run's copies of large ones.
    void begin_replayed_frame(Phase phase) {
        const std::size_t slot = slot_of(phase);
        for (ColumnHistory* column : saved_ahead_) column->save_ahead(slot);
        for (ColumnHistory* column : large_) column->make_way(slot);
    }

    /// Has writes to the columns that were saved ahead open journals again, as a frame's facts need.
    void journal_again() noexcept {
        for (Column* column : store_->saved_ahead()) column->journal_again();
    }

    /// Starts afresh, with the store as state `frame`.
    void clear(Frame frame) noexcept;

    [[nodiscard]] Frame earliest() const noexcept override;

    [[nodiscard]] const void* find(Frame frame, Entity entity, TypeId type) const override {
        return columns_[type].find(slot_of(after(frame)), entity);
    }

    /// It lasts until the same type is asked for again.
    [[nodiscard]] ColumnView view(Frame frame, TypeId type) const {
        return columns_[type].view(slot_of(after(frame)));
    }

    /// Whether a phase of the present run wrote to any column.
    [[nodiscard]] bool wrote(Phase phase) const noexcept;

    /// A column's history, with the old run superseded up to the end of `frame`.
    [[nodiscard]] const ColumnHistory& superseded(Frame frame, TypeId type) noexcept {
        columns_[type].supersede(slot_of(after(frame)));
        return columns_[type];
    }

    /// The old run's whole column at the end of `frame`, if a streak has just passed it. Otherwise null.
    [[nodiscard]] const Journal* superseded_in_streak(Frame frame,
                                                      const ColumnHistory& column) const noexcept {
        return column.streak_is_at(slot_of(after(frame))) ? column.superseded_whole() : nullptr;
    }

    [[nodiscard]] const GraveHistory& graves() const noexcept { return graves_; }

private:
    [[nodiscard]] std::size_t slot_of(Phase phase) const noexcept {
        return static_cast<std::size_t>(phase - first_);
    }

    void begin_saving_ahead(ColumnHistory& column) noexcept;
    void end_saving_ahead() noexcept;

    Store* store_;
    Frame depth_;
    Frame start_ = 0;
    Phase first_; ///< That of slot 0: the facts of the oldest frame.
    std::vector<ColumnHistory> columns_;
    /// Those of the store's list, so that a frame need not look them up.
    std::vector<ColumnHistory*> saved_ahead_;
    std::vector<ColumnHistory*> large_; ///< The rest that the last rewind found large.
    GraveHistory graves_;
};

} // namespace timewarp::detail
