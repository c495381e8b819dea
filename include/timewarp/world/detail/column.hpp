#pragma once

#include <timewarp/world/detail/journal.hpp>
#include <timewarp/world/detail/new_rows.hpp>
#include <timewarp/world/detail/schema.hpp>

#include <type_traits>
#include <vector>

namespace timewarp::detail {

class Column;

/// A type of its own, so that the compiler knows that writing a component does not change it.
enum class Hiding : std::uint8_t { no, yes };

/// Some of a world's columns, each at most once. It has room for all, so adding one needs no check.
class ColumnList {
public:
    explicit ColumnList(std::size_t columns) : places_(columns), end_(places_.data()) {}
    ColumnList(const ColumnList&) = delete;
    ColumnList& operator=(const ColumnList&) = delete;

    [[nodiscard]] Column* const* begin() const noexcept { return places_.data(); }
    [[nodiscard]] Column* const* end() const noexcept { return end_; }

    void push_back(Column* column) noexcept { *end_++ = column; }
    void pop_back() noexcept { --end_; }
    void clear() noexcept { end_ = places_.data(); }

private:
    std::vector<Column*> places_;
    Column** end_;
};

/// Where the columns of one world note that they need attention, so that nobody has to ask them all.
struct ColumnActivity {
    explicit ColumnActivity(std::size_t columns) : journaled(columns), saved_ahead(columns) {
        unmerged.reserve(columns);
    }

    Hiding hiding = Hiding::no;    ///< Whether any row has been hidden since the last merge.
    ColumnList journaled;          ///< Those with an open journal.
    ColumnList saved_ahead;        ///< Those that the running replay saves before each frame's systems.
    std::vector<Column*> unmerged; ///< Those with hidden or new rows.
};

/// The live values of one type, side by side in ascending id, and the journal of what has been done to them.
/// Rows move only in merge(): until then a removed row is hidden and a new one waits aside.
class Column {
public:
    Column(const StateType& type, RowSetRef rows, ColumnActivity& activity);

    [[nodiscard]] const StateType& type() const noexcept { return *type_; }
    [[nodiscard]] TypeId id() const noexcept { return id_; }

    /// The merged rows, hidden ones included.
    [[nodiscard]] const RowSetRef& rows() const noexcept { return rows_; }
    [[nodiscard]] const ValueArray& values() const noexcept { return values_; }
    [[nodiscard]] ColumnView view() const noexcept { return ColumnView::of(*rows_, values_); }
    [[nodiscard]] bool empty() const noexcept { return values_.size() == 0 && new_rows_.empty(); }
    [[nodiscard]] bool hidden(Row row) const noexcept {
        return !removed_.empty() && (hidden_[row / 64] >> row % 64 & 1) != 0;
    }

    /// The merged row of `entity` if it is not hidden, or no_row.
    [[nodiscard]] Row visible_row(Entity entity) const {
        if (plain_rows_.holds(entity)) return plain_rows_.row_of(entity);
        const Row row = rows_->find_scattered(entity);
        return row == no_row || hidden(row) ? no_row : row;
    }

    /// The value of `entity`, merged or new, or null.
    [[nodiscard]] const void* find(Entity entity) const {
        const Row row = visible_row(entity);
        return row != no_row ? values_[row] : find_new(entity);
    }
    [[nodiscard]] const void* find_new(Entity entity) const noexcept {
        return new_rows_.empty() ? nullptr : new_rows_.find(entity);
    }
    [[nodiscard]] const NewRows& new_rows() const noexcept { return new_rows_; }

    /// Journals a merged row and returns it.
    template <class T> [[nodiscard]] T& write(Row row) {
        T& value = static_cast<T*>(values_.data())[row];
        if constexpr (std::is_trivially_copyable_v<T>) {
            if (log_ != log_end_) [[likely]] {
                *log_++ = row;
                journal_->values.append_unchecked(value);
                return value;
            }
        }
        if (!saved_whole_) save_row(row);
        return value;
    }

    /// Journals every merged row and returns the first.
    [[nodiscard]] void* write_all() {
        if (!saved_whole_) save_whole();
        return values_.data();
    }

    /// Like find(), for writing.
    [[nodiscard]] void* modify(Entity entity);

    /// Gives a value to an entity that has none: a copy of `value`, or the default if that is null.
    void* add(Entity entity, const void* value) {
        // If the entity has a hidden row, that one still goes, and references to it keep the old value.
        if (!unmerged_) note_unmerged();
        return new_rows_.add(entity, value);
    }
    void remove(Entity entity);
    /// Removes a merged row that is not hidden yet.
    void hide(Row row) {
        if (removed_.empty()) begin_hiding();
        removed_.push_back(row);
        hidden_[row / 64] |= std::uint64_t{1} << row % 64;
    }

    /// A copy of `value` that belongs to no entity, and stays where it is until the next merge.
    [[nodiscard]] const void* hold(const void* value) { return add(Entity{}, value); }

    /// Rounds the quantised fields of the journaled rows, and lists those that moved if `moved` is not null.
    void round(std::vector<Entity>* moved) {
        if (rounder_ == nullptr) return;
        if (!saved_whole_ || moved != nullptr) return round_each(moved);
        rounder_->round_all(values_.data(), values_.size());
    }

    /// Null if nothing has been written since the last was closed, or if the column is saved ahead.
    [[nodiscard]] const Journal* open_journal() const noexcept { return journal_; }

    /// Hands over the open journal, which must come back through recycle().
    [[nodiscard]] Journal* close_journal() noexcept {
        saved_whole_ = false;
        log_end_ = log_;
        return std::exchange(journal_, nullptr);
    }

    /// Whether one plain memcpy saves it whole.
    [[nodiscard]] bool cheap_to_save() const noexcept;

    /// Saves a trivially copyable column that has no open journal, and hands the whole journal over at once.
    /// Writes then open none until journal_again().
    [[nodiscard]] Journal* save_ahead();
    /// The same over a whole journal that the caller has, if it fits().
    void save_ahead(Journal& whole) noexcept;
    [[nodiscard]] bool fits(const Journal& whole) const noexcept {
        return whole.whole == rows_ && values_.size() != 0;
    }
    [[nodiscard]] bool saved_ahead() const noexcept { return saved_whole_ && journal_ == nullptr; }
    void journal_again() noexcept { saved_whole_ = false; }

    void recycle(Journal* journal) noexcept { journals_.give(journal); }
    void recycle_whole(Journal* journal) noexcept { journals_.give_whole(journal); }

    /// Says how many closed journals will usually be out at most.
    void expect_journals(std::size_t count) noexcept;

    /// Says how many bytes of whole journals a replay is about to overwrite, in this column and earlier ones.
    void expect_replay(std::size_t bytes) noexcept;

    /// Says that the rows which a journal logged are likely to be written again soon.
    void expect_writes(const Journal& like) const noexcept;

    /// Makes the room that a small column can come to need while so many `journals` are out.
    void stock(std::size_t journals);

    /// Undoes a journal (`backwards`), or redoes one that was undone. The column must be merged.
    void exchange(Journal& journal, bool backwards) noexcept;

    /// Lists the entities whose values exchanging `journal` would change. The column must be merged.
    void list_differences(const Journal& journal, std::vector<Entity>& entities) const;

    /// Forgets the hidden and new rows, as though they had not been asked for.
    void discard_unmerged() noexcept;

    /// Frees the memory that only building a large world needs. There must be no journal, open or closed.
    void shrink();

private:
    friend class RowMerger;

    void begin_hiding();
    void make_room_to_hide();
    void round_each(std::vector<Entity>* moved);
    void save_row(Row row);
    void save_whole();
    void save_whole_afresh();
    void copy_values_to(Journal& whole) noexcept;
    void copy_large_to(Journal& whole, std::size_t bytes) noexcept;
    void adopt_whole(Journal* whole);
    void note_unmerged();

    ConsecutiveIds plain_rows_; ///< Those of rows_, or none while any row is hidden.
    RowSetRef rows_;
    ValueArray values_;
    Journal* journal_ = nullptr;
    Row* log_ = nullptr; ///< From here to log_end_ is the room in its rows that write() may fill by itself.
    Row* log_end_ = nullptr;
    bool saved_whole_ = false;
    bool unmerged_ = false;
    bool copies_inline_; ///< Whether this processor saves a few lines sooner without a call of memcpy.
    TypeId id_;
    std::vector<Row> removed_;
    std::vector<std::uint64_t> hidden_; ///< A bit for each row.
    NewRows new_rows_;
    /// From this size a large column is saved past the caches. It goes by what the last replay's copies took,
    /// or by a window's until there has been one.
    std::size_t streamed_from_ = SIZE_MAX;
    JournalPool journals_;
    const Codec* rounder_; ///< Null unless the type rounds.
    const StateType* type_;
    ColumnActivity* activity_;
};

} // namespace timewarp::detail
