#include "rollback/history.hpp"

#include <algorithm>

namespace timewarp::detail {

History::History(Store& store, Frame depth, Frame grave_depth)
    : store_(&store), depth_(depth), first_(facts_of(-depth)), graves_(store, grave_depth) {
    columns_.reserve(store.columns().size());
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
    for (ColumnHistory& column : columns_) {
        column.rewind(slot_of(phase), changed);
        const ValueArray& values = column.column().values();
        if (values.size() * values.type().size > large_bytes) large_.push_back(&column);
    }
    std::size_t replayed_bytes = 0;
    for (const ColumnHistory* column : large_) {
        replayed_bytes += column->whole_bytes_from(slot_of(phase));
        column->column().expect_replay(replayed_bytes);
    }
    graves_.rewind(phase);
}

void History::fast_forward(Phase phase) noexcept {
    for (ColumnHistory& column : columns_) column.fast_forward(slot_of(phase));
    graves_.fast_forward(phase);
}

void History::finish() noexcept {
    for (ColumnHistory& column : columns_) column.finish();
    graves_.finish();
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

} // namespace timewarp::detail
