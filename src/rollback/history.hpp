#pragma once

#include "rollback/column_history.hpp"
#include "rollback/grave_history.hpp"

#include <timewarp/game/detail/frame_context.hpp>

#include <vector>

namespace timewarp::detail {

/// The past of one store: each column's journals, and the graves. The store's open journals are its present.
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

    /// Says that a replay goes on to `phase`, which spares it a copy of each large column.
    void make_way(Phase phase) noexcept {
        for (ColumnHistory* column : large_) column->make_way(slot_of(phase));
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

    Store* store_;
    Frame depth_;
    Frame start_ = 0;
    Phase first_; ///< That of slot 0: the facts of the oldest frame.
    std::vector<ColumnHistory> columns_;
    std::vector<ColumnHistory*> large_; ///< As the last rewind found them.
    GraveHistory graves_;
};

} // namespace timewarp::detail
