#include "rollback/history.hpp"

#include <algorithm>

namespace timewarp::detail {

History::History(Store& store, Frame depth, Frame grave_depth)
    : store_(&store), depth_(depth), first_(facts_of(-depth)), graves_(store, grave_depth) {
    columns_.reserve(store.columns().size());
    saved_ahead_.reserve(store.columns().size());
    large_.reserve(store.columns().size());
    for (Column& column : store.columns()) columns_.emplace_back(column, slot_of(after(0)));
}

void History::stock(std::size_t phases) {
    store_->stock(phases);
    for (ColumnHistory& column : columns_) column.stock();
    graves_.stock(phases);
}

void History::slide() noexcept {
    for (ColumnHistory& column : columns_) column.slide();
    graves_.slide();
    first_ += 2;
}

void History::rewind(Phase phase, std::vector<Entity>* changed) {
    constexpr std::size_t large_bytes = 2048;
    for (ColumnHistory& column : columns_) column.prepare_rewind();
    large_.clear();
    const std::size_t slot = slot_of(phase);
    std::size_t replayed_bytes = 0;
    for (ColumnHistory& history : columns_) {
        history.rewind(slot, changed);
        Column& column = history.column();
        const bool ahead = history.can_save_ahead();
        if (ahead) begin_saving_ahead(history);
        if (column.values().size() * column.values().type().size <= large_bytes) continue;
        if (!ahead) large_.push_back(&history);
        replayed_bytes += history.whole_bytes_from(slot);
        column.expect_replay(replayed_bytes);
    }
    graves_.rewind(phase);
}

void History::fast_forward(Phase phase) noexcept {
    for (ColumnHistory& column : columns_) column.fast_forward(slot_of(phase));
    graves_.fast_forward(phase);
    end_saving_ahead();
}

void History::finish() noexcept {
    for (ColumnHistory& column : columns_) column.finish();
    graves_.finish();
    end_saving_ahead();
}

void History::abandon(Phase phase) noexcept {
    store_->abandon();
    for (ColumnHistory* column : saved_ahead_) column->abandon(slot_of(phase));
}

void History::clear(Frame frame) noexcept {
    for (ColumnHistory& column : columns_) column.clear();
    graves_.clear(frame);
    start_ = frame;
    first_ = facts_of(frame - depth_);
}

bool History::wrote(Phase phase) const noexcept {
    return std::ranges::any_of(columns_,
                               [&](const ColumnHistory& column) { return column.written(slot_of(phase)); });
}

Frame History::earliest() const noexcept {
    return std::max(start_, frame_of(first_));
}

void History::begin_saving_ahead(ColumnHistory& column) noexcept {
    saved_ahead_.push_back(&column);
    store_->saved_ahead().push_back(&column.column());
}

void History::end_saving_ahead() noexcept {
    journal_again();
    saved_ahead_.clear();
    store_->saved_ahead().clear();
}

} // namespace timewarp::detail
