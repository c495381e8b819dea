#include "world/row_merger.hpp"

#include <timewarp/world/detail/ids.hpp>
#include <timewarp/world/detail/store.hpp>

namespace timewarp::detail {

Store::Store(std::shared_ptr<const Schema> schema)
    : schema_(std::move(schema)), activity_(schema_->types().size()),
      merger_(std::make_unique<RowMerger>(schema_->types().size())), graves_(*schema_) {
    const RowSetRef nobody = sets_.make(0, [](Entity*) {});
    const RowSetRef one_row = sets_.make(1, [](Entity* ids) { *ids = resource_row; });

    columns_.reserve(schema_->types().size());
    for (const StateType& type : schema_->types()) {
        Column& column = columns_.emplace_back(type, type.resource() ? one_row : nobody, activity_);
        if (Slot& slot = slots_[slot_of(type.info.key)]; slot.column == nullptr) {
            slot = {type.info.key.hash, &column};
        }
        quantised_ = quantised_ || type.rounds();
    }
    entities_ = &columns_[schema_->alive()];
}

Store::~Store() = default;

Column& Store::find_column(const TypeKey& key) {
    return columns_[schema_->at(key).id];
}

void Store::merge_columns() {
    merger_->merge(activity_.unmerged, columns_, sets_);
    activity_.hiding = Hiding::no;
}

void Store::abandon() noexcept {
    for (Column* column : activity_.unmerged) column->discard_unmerged();
    activity_.unmerged.clear();
    activity_.hiding = Hiding::no;
    for (Column* column : activity_.journaled) {
        Journal* journal = column->close_journal();
        column->exchange(*journal, true);
        column->recycle(journal);
    }
    activity_.journaled.clear();
    if (!graves_.empty()) graves_.clear();
}

void Store::forget_journals() noexcept {
    for (Column* column : activity_.journaled) column->recycle(column->close_journal());
    activity_.journaled.clear();
    graves_.clear();
}

void Store::stock(std::size_t phases) {
    constexpr std::size_t rows_changed = 32;
    sets_.stock(2 * phases);
    merger_->reserve(rows_changed);
    for (std::vector<Entity>& generation : generations_) generation.reserve(rows_changed);
    for (Column& column : columns_) column.stock(phases);
}

void Store::shrink() {
    *merger_ = RowMerger(columns_.size());
    for (Column& column : columns_) column.shrink();
}

} // namespace timewarp::detail
