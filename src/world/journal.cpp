#include "base/prefetch.hpp"
#include "world/copying.hpp"
#include "world/room.hpp"

#include <timewarp/world/detail/journal.hpp>

#include <algorithm>

namespace timewarp::detail {

namespace {

/// Most journals lack any one row, and a loop with no way out goes through several at a time.
bool has_logged(const Journal& journal, Row row) noexcept {
    Row found = 0;
    for (const Row logged : std::span(journal.rows).first(journal.values.size()))
        found |= logged == row ? 1 : 0;
    return found != 0;
}

} // namespace

const void* Journal::first_value_of(Row row) const noexcept {
    if (!has_logged(*this, row)) return nullptr;
    return values[static_cast<std::size_t>(std::ranges::find(rows, row) - rows.begin())];
}

const void* Journal::last_value_of(Row row) const noexcept {
    if (!has_logged(*this, row)) return nullptr;
    std::size_t i = values.size() - 1;
    while (rows[i] != row) --i;
    return values[i];
}

void Journal::undo_into(ValueArray& column) const {
    const TypeInfo& type = values.type();
    if (!type.trivially_copyable) {
        for (std::size_t i = values.size(); i-- > 0;) assign_value(type, column[rows[i]], values[i]);
        return;
    }
    // Every look at a past state of a sparse world comes through here, for each frame since.
    with_size(type.size, [&](auto size) {
        auto* const to = static_cast<std::byte*>(column.data());
        const auto* const from = static_cast<const std::byte*>(values.data());
        const Row* const row = rows.data();
        constexpr std::size_t lead = 16; // Stores would wait for their lines one after another.
        for (std::size_t i = values.size(); i-- > 0;) {
            if (i >= lead) prefetch(to + row[i - lead] * size);
            std::memcpy(to + row[i] * size, from + i * size, size);
        }
    });
}

void Journal::redo_into(ValueArray& column) const {
    for (std::size_t i = 0; i < values.size(); ++i) assign_value(values.type(), column[rows[i]], values[i]);
}

void JournalPool::expect(std::size_t count) noexcept {
    whole_.expect(count);
    rows_.expect(count);
}

std::size_t JournalPool::stock(std::size_t count, std::size_t rows) {
    stocked_ = count;
    widen(rows);
    if (cheap(*type_, whole_room_)) whole_.stock(count, [this] { return make(whole_room_, 0); });
    if (rows * type_->size > small_column_bytes) give(take_rows());
    return whole_room_;
}

Journal* JournalPool::take_whole(const RowSetRef& rows) {
    while (ready_ != nullptr) put_away(pop_ready());
    if (rows->ids().size() > whole_room_) widen(rows->ids().size());
    if (narrow_spares_) widen_spares();
    Journal* journal = whole_.take([this] { return make(whole_room_, 0); }, cheap(*type_, whole_room_));
    journal->values.reserve(whole_room_);
    journal->whole = rows;
    return journal;
}

Journal* JournalPool::take_rows() {
    const auto make_rows = [this] { return make(rows_room_, rows_room_); };
    if (cheap(*type_, rows_room_)) rows_.stock(stocked_, make_rows);
    return rows_.take(make_rows, cheap(*type_, rows_room_));
}

void JournalPool::extend(Journal& journal) {
    if (journal.values.size() == rows_room_) rows_room_ *= 2;
    journal.values.reserve(rows_room_);
    journal.rows.resize(rows_room_);
}

std::shared_ptr<Journal> JournalPool::make(std::size_t values, std::size_t rows) const {
    auto journal = std::make_shared<Journal>(*type_);
    journal->values.reserve(values);
    journal->rows.resize(rows);
    return journal;
}

void JournalPool::put_away(Journal* journal) noexcept {
    Pool<Journal>& home = journal->whole ? whole_ : rows_;
    if (journal->whole && journal->values.capacity() < stocked_room_) narrow_spares_ = true;
    journal->whole = {};
    journal->values.clear();
    home.give(journal);
}

void JournalPool::widen(std::size_t count) noexcept {
    // A column that has never grown may never do so, and gets no slack unless it is small.
    const std::size_t slack = whole_room_ == 0 ? 0 : count / 8;
    whole_room_ =
        std::max({count + slack, usual_rows(*type_), cheap(*type_, whole_room_) ? whole_room_ * 2 : 0});
    if (stocked_ == 0 || !cheap(*type_, whole_room_)) return;
    stocked_room_ = whole_room_;
    ready_room_ = std::max(ready_room_, stocked_room_);
    narrow_spares_ = true;
}

/// Or each would grow only when the window first needs so many, which may be hours later.
void JournalPool::widen_spares() {
    whole_.each_spare([this](Journal& spare) { spare.values.reserve(stocked_room_); });
    narrow_spares_ = false;
}

} // namespace timewarp::detail
