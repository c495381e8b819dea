#pragma once

#include "rollback/history.hpp"

#include <vector>

namespace timewarp::detail {

/// Tells when a replay has come to the same state as the run that it replaces.
///
/// Comparing whole worlds in each frame would cost as much as the replay. So it follows a *witness*, one
/// value that is known to differ, and looks at the rest only once that agrees.
class Convergence {
public:
    Convergence(Store& store, History& history);

    /// Starts on a replay, just after the restore.
    void begin() noexcept;

    /// Names a value that is likely to differ. Call it before the replay has changed anything.
    void suspect(TypeId type, Entity entity);

    /// Whether the store, which holds the new state `frame`, equals the old one. Frames must ascend.
    [[nodiscard]] bool reached(Frame frame) { return !differs_at_a_glance(frame) && look_closely(frame); }

private:
    /// In most frames the runs differ in the same byte as before. Whichever entities it is now a part of, the
    /// columns then differ.
    [[nodiscard]] bool differs_at_a_glance(Frame frame) const noexcept {
        if (telling_.column == nullptr) return false;
        const Journal* old = history_->superseded_in_streak(frame, *telling_.column);
        const ValueArray& now = telling_.column->column().values();
        if (old == nullptr || telling_.row >= old->values.size() || telling_.row >= now.size()) return false;
        return static_cast<const std::byte*>(old->values.data())[telling_.byte] !=
               static_cast<const std::byte*>(now.data())[telling_.byte];
    }

    [[nodiscard]] bool look_closely(Frame frame);
    [[nodiscard]] bool witness_differs(Frame frame);
    [[nodiscard]] bool find_witness(Frame frame);
    void follow(TypeId type, Entity entity, ColumnView old_column);

    struct Witness {
        TypeId type;
        Entity entity;
        Row row;               ///< In the old run's column.
        const void* old_value; ///< In old_values_ or a superseded journal. Null if the old run has none.
        bool dense;            ///< Whether other bytes mean another value.
        const Journal* whole_seen = nullptr;
        std::size_t rows_seen = 0;
    };

    /// Where the witness last differed, if its type is dense.
    struct TellingByte {
        const ColumnHistory* column = nullptr;
        Row row = 0;
        std::size_t byte = 0; ///< Of the whole column.
    };

    Store* store_;
    History* history_;
    std::optional<Witness> witness_;
    TellingByte telling_;
    std::vector<ValueArray> old_values_; ///< By type: the witness's value in the old run, if it has one.
    Frame next_search_ = 0;
    Frame search_gap_ = 1;
};

} // namespace timewarp::detail
