#pragma once

#include <timewarp/base/detail/pool.hpp>
#include <timewarp/world/detail/column_view.hpp>

#include <utility>
#include <vector>

namespace timewarp::detail {

/// What one column held before a run of changes: all of it, or the old values of the rows that were written.
///
/// Column::exchange() swaps a journal's values with the column's, which undoes the changes and leaves the
/// journal able to redo them.
struct Journal {
    explicit Journal(const TypeInfo& type) noexcept : values(type) {}

    /// Set if `values` is the whole column. It always is when rows came or went.
    RowSetRef whole;
    ValueArray values;
    Journal* next_ready = nullptr; ///< For its pool.
    /// Otherwise values[i] is what row rows[i] held, in the order of writing. A row may recur. The vector is
    /// kept as long as the capacity of `values`.
    std::vector<Row> rows;

    [[nodiscard]] ColumnView view() const noexcept { return ColumnView::of(*whole, values); }

    /// The oldest and the newest value logged for `row`, or null.
    [[nodiscard]] const void* first_value_of(Row row) const noexcept;
    [[nodiscard]] const void* last_value_of(Row row) const noexcept;

    /// Writes the oldest value of each logged row into a copy of the column, or the newest.
    void undo_into(ValueArray& column) const;
    void redo_into(ValueArray& column) const;
};

/// One column's spare journals. Whole ones are kept apart, or every journal would grow to the column's size.
class JournalPool {
public:
    explicit JournalPool(const TypeInfo& type) noexcept
        : type_(&type), ready_room_(type.trivially_copyable ? 0 : SIZE_MAX) {}

    /// Says how many journals of either kind will usually be out at most.
    void expect(std::size_t count) noexcept;

    /// Keeps `count` journals at hand for as long as the column, which has `rows`, is small. Returns the rows
    /// that a whole one has room for.
    std::size_t stock(std::size_t count, std::size_t rows);

    /// An empty journal with room for a value for each of `rows`.
    [[nodiscard]] Journal* take_whole(const RowSetRef& rows);

    /// A whole journal of `rows`, whose trivially copyable values are to be overwritten. Null if none is at
    /// hand.
    [[nodiscard]] Journal* take_ready(const RowSetRef& rows) noexcept {
        return ready_ != nullptr && ready_->whole == rows ? pop_ready() : nullptr;
    }

    [[nodiscard]] Journal* take_rows();

    /// Makes room in a journal of rows for at least one more.
    void extend(Journal& journal);

    void give(Journal* journal) noexcept { journal->whole ? give_whole(journal) : put_away(journal); }
    void give_whole(Journal* journal) noexcept {
        if (journal->values.size() == 0 || journal->values.capacity() < ready_room_) return put_away(journal);
        if (ready_ != nullptr && ready_->whole != journal->whole) return put_away(journal);
        journal->next_ready = std::exchange(ready_, journal);
    }

private:
    [[nodiscard]] std::shared_ptr<Journal> make(std::size_t values, std::size_t rows) const;
    Journal* pop_ready() noexcept { return std::exchange(ready_, ready_->next_ready); }
    void put_away(Journal* journal) noexcept;
    void widen(std::size_t count) noexcept;
    void widen_spares();

    const TypeInfo* type_;
    /// A stack of whole journals of the same rows, left as they were: the next copies will most likely match.
    Journal* ready_ = nullptr;
    std::size_t ready_room_; ///< What those need: stocked_room_, or too much if values need destroying.
    // Every journal gets the most room that any has needed, so all are warm after one pass of the window.
    std::size_t whole_room_ = 0;
    std::size_t rows_room_ = 16;
    std::size_t stocked_ = 0;
    std::size_t stocked_room_ = 0; ///< What even the spare whole ones are to have room for.
    bool narrow_spares_ = false;   ///< Whether some of them may have less.
    Pool<Journal> whole_;
    Pool<Journal> rows_;
};

} // namespace timewarp::detail
