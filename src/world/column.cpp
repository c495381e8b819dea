#include "base/noinline.hpp"
#include "base/prefetch.hpp"
#include "world/copying.hpp"
#include "world/room.hpp"

#include <timewarp/world/detail/column.hpp>

#include <algorithm>
#include <cstring>

namespace timewarp::detail {
namespace {

/// Past this share of the rows, too, one copy is the cheaper.
constexpr std::size_t most_rows_logged_divisor = 8;

/// A smaller column is saved by a plain memcpy, whatever the caches hold.
constexpr std::size_t large_column_bytes = std::size_t{32} << 10;

} // namespace

Column::Column(const StateType& type, RowSetRef rows, ColumnActivity& activity)
    : plain_rows_(rows->consecutive()), rows_(std::move(rows)), values_(type.info),
      copies_inline_(!this_processor().wide_vectors), id_(type.id), new_rows_(type.info),
      journals_(type.info), rounder_(type.rounds() ? type.info.codec.get() : nullptr), type_(&type),
      activity_(&activity) {
    while (values_.size() < rows_->ids().size()) values_.append_default();
}

void* Column::modify(Entity entity) {
    const Row row = visible_row(entity);
    if (row == no_row) return const_cast<void*>(find_new(entity));
    if (!saved_whole_) save_row(row);
    return values_[row];
}

void Column::remove(Entity entity) {
    const Row row = visible_row(entity);
    row != no_row ? hide(row) : new_rows_.drop(entity);
}

void Column::begin_hiding() {
    note_unmerged();
    if (hidden_.size() * 64 < values_.size()) make_room_to_hide();
    rows_->fetch();
    plain_rows_ = {};
    activity_->hiding = Hiding::yes;
}

void Column::round_each(std::vector<Entity>* moved) {
    const std::size_t count = saved_whole_ ? values_.size() : journal_->values.size();
    for (std::size_t i = 0; i < count; ++i) {
        const std::size_t row = saved_whole_ ? i : journal_->rows[i];
        if (rounder_->round(values_[row]) && moved != nullptr) moved->push_back(rows_->ids()[row]);
    }
}

void Column::exchange(Journal& journal, bool backwards) noexcept {
    if (journal.whole) {
        rows_.swap(journal.whole);
        values_.swap(journal.values);
        plain_rows_ = rows_->consecutive();
    } else {
        const TypeInfo& info = values_.type();
        info.lifetime->swap_rows(values_.data(), journal.values.data(), journal.rows.data(),
                                 journal.values.size(), backwards, info.size);
    }
}

void Column::list_differences(const Journal& journal, std::vector<Entity>& entities) const {
    if (journal.whole) {
        visit_differences(journal.view(), view(), Sameness::exact,
                          [&](Entity entity, const void*, const void*) {
                              entities.push_back(entity);
                              return true;
                          });
        return;
    }
    for (std::size_t i = 0; i < journal.values.size(); ++i) {
        const Row row = journal.rows[i];
        if (mismatch(type_->info, Sameness::exact, journal.values[i], values_[row], 1) == 0) {
            entities.push_back(rows_->ids()[row]);
        }
    }
}

void Column::discard_unmerged() noexcept {
    for (const Row row : removed_) hidden_[row / 64] = 0;
    removed_.clear();
    plain_rows_ = rows_->consecutive();
    new_rows_.clear();
    unmerged_ = false;
}

void Column::shrink() {
    new_rows_ = NewRows(type_->info);
    journals_ = JournalPool(type_->info);
}

void Column::expect_journals(std::size_t count) noexcept {
    journals_.expect(count);
    // Where a window's worth of copies outgrows the caches, passing through them would fetch each line only
    // to overwrite it, and push out the live columns.
    constexpr std::size_t least_history_bytes = std::size_t{2} << 20;
    streamed_from_ = least_history_bytes / count;
}

void Column::expect_replay(std::size_t bytes) noexcept {
    // One replay after another overwrites the same few journals, which are best left in a cache that holds
    // them.
    streamed_from_ = bytes > room_for_journals(this_processor()) ? 0 : SIZE_MAX;
}

void Column::expect_writes(const Journal& like) const noexcept {
    // Systems would wait for these rows a few at a time. Asked for together, they come side by side.
    const std::size_t size = values_.type().size;
    if (values_.size() * size <= core_cache_bytes) return;
    constexpr std::size_t most_rows = core_cache_bytes / cache_line_bytes;
    for (const Row row : std::span(like.rows).first(std::min(like.values.size(), most_rows))) {
        if (row >= values_.size()) continue;
        const auto* const first = static_cast<const std::byte*>(values_[row]);
        prefetch(first);
        prefetch(first + size - 1); // Even a short row may lie across two lines.
    }
}

void Column::stock(std::size_t journals) {
    values_.reserve(journals_.stock(journals, values_.size()));
    if (type_->resource()) return;
    make_room_to_hide();
    if (usual_rows(type_->info) > 1) new_rows_.stock();
}

void Column::make_room_to_hide() {
    hidden_.resize(std::max<std::size_t>(values_.capacity() / 64 + 1, 8));
    removed_.reserve(64);
}

void Column::save_row(Row row) {
    const std::size_t most = values_.size() / most_rows_logged_divisor;
    const std::size_t logged = journal_ != nullptr ? journal_->values.size() : 0;
    if (logged >= most || values_.size() * values_.type().size <= small_column_bytes) {
        save_whole();
        return;
    }
    if (journal_ == nullptr) {
        journal_ = journals_.take_rows();
        activity_->journaled.push_back(this);
    }
    if (logged == 0 || logged == journal_->rows.size()) journals_.extend(*journal_);
    journal_->values.append(values_[row], 1);
    journal_->rows[logged] = row;
    log_ = journal_->rows.data() + logged + 1;
    log_end_ = journal_->rows.data() + std::min(most, journal_->rows.size());
}

inline void Column::copy_values_to(Journal& whole) noexcept {
    const std::size_t bytes = values_.size() * values_.type().size;
    if (copies_inline_ && is_few_lines(bytes))
        return copy_few_lines(whole.values.data(), values_.data(), bytes);
    if (bytes >= large_column_bytes) [[unlikely]] {
        return copy_large_to(whole, bytes);
    }
    std::memcpy(whole.values.data(), values_.data(), bytes);
}

TIMEWARP_NOINLINE void Column::copy_large_to(Journal& whole, std::size_t bytes) noexcept {
    copy_large(whole.values.data(), values_.data(), bytes, best_copy_method(bytes >= streamed_from_));
}

void Column::save_whole() {
    Journal* ready = journal_ == nullptr ? journals_.take_ready(rows_) : nullptr;
    if (ready == nullptr) return save_whole_afresh();
    journal_ = ready;
    saved_whole_ = true;
    activity_->journaled.push_back(this);
    copy_values_to(*ready);
}

TIMEWARP_NOINLINE void Column::save_whole_afresh() {
    Journal* whole = journals_.take_whole(rows_);
    if (values_.type().trivially_copyable && values_.size() != 0) {
        whole->values.resize_unchecked(values_.size());
        copy_values_to(*whole);
    } else {
        whole->values.append(values_.data(), values_.size());
    }
    adopt_whole(whole);
}

bool Column::cheap_to_save() const noexcept {
    return values_.type().trivially_copyable && values_.size() * values_.type().size < large_column_bytes;
}

Journal* Column::save_ahead() {
    save_whole();
    activity_->journaled.pop_back();
    return std::exchange(journal_, nullptr);
}

void Column::save_ahead(Journal& whole) noexcept {
    saved_whole_ = true;
    copy_values_to(whole);
}

/// Makes a copy of the column as it is now into the open journal, in place of any log of rows.
void Column::adopt_whole(Journal* whole) {
    if (journal_ != nullptr) [[unlikely]] {
        journal_->undo_into(whole->values);
        journals_.give(journal_);
        log_end_ = log_;
    } else {
        activity_->journaled.push_back(this);
    }
    journal_ = whole;
    saved_whole_ = true;
}

void Column::note_unmerged() {
    if (!std::exchange(unmerged_, true)) activity_->unmerged.push_back(this);
}

} // namespace timewarp::detail
