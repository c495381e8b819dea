#include "rollback/convergence.hpp"

#include "base/noinline.hpp"
#include "world/small_values.hpp"

#include <timewarp/codec/detail/inline.hpp>

namespace timewarp::detail {

Convergence::Convergence(Store& store, History& history) : store_(&store), history_(&history) {
    old_values_.reserve(store.columns().size());
    for (const StateType& type : store.schema().types()) old_values_.emplace_back(type.info).reserve(1);
}

void Convergence::begin() noexcept {
    witness_.reset();
    telling_ = {};
    next_search_ = 0;
    search_gap_ = 1;
}

void Convergence::suspect(TypeId type, Entity entity) {
    follow(type, entity, store_->column(type).view());
}

TIMEWARP_NOINLINE bool Convergence::look_closely(Frame frame) {
    if (frame < next_search_ || (witness_ && witness_differs(frame))) return false;
    if (!find_witness(frame)) return true;
    // A difference that keeps moving from value to value is searched for ever more rarely.
    next_search_ = frame + search_gap_;
    search_gap_ *= 2;
    return false;
}

TIMEWARP_FLATTEN inline bool Convergence::witness_differs(Frame frame) {
    const ColumnHistory& history = history_->superseded(frame, witness_->type);
    if (const Journal* whole = history.superseded_whole(); whole != witness_->whole_seen) {
        witness_->row = whole->whole->find(witness_->entity);
        witness_->old_value = witness_->row != no_row ? whole->values[witness_->row] : nullptr;
        witness_->whole_seen = whole;
        witness_->rows_seen = 0;
    }
    for (const Journal* journal : history.superseded_rows().subspan(witness_->rows_seen)) {
        if (const void* value = journal->last_value_of(witness_->row)) witness_->old_value = value;
    }
    witness_->rows_seen = history.superseded_rows().size();

    const void* old_value = witness_->old_value;
    const void* new_value = history.column().find(witness_->entity);
    if (old_value == nullptr || new_value == nullptr) return old_value != new_value;
    const TypeInfo& type = history.column().values().type();
    // Two NaNs may be taken to differ here, which at worst makes the replay run to its end.
    if (!witness_->dense) return mismatch(type, Sameness::exact, old_value, new_value, 1) == 0;
    const std::size_t same = same_first_bytes(old_value, new_value, type.size);
    if (same == type.size) return false;
    telling_ = {&history, witness_->row, witness_->row * type.size + same};
    return true;
}

bool Convergence::find_witness(Frame frame) {
    for (const StateType& type : store_->schema().types()) {
        const ColumnHistory& history = history_->superseded(frame, type.id);
        const ColumnView old_column = history.superseded_view();
        const auto stop_at = [&](Entity entity, const void*, const void*) {
            follow(type.id, entity, old_column);
            witness_->whole_seen = history.superseded_whole();
            witness_->rows_seen = history.superseded_rows().size();
            return false;
        };
        if (!visit_differences(old_column, history.column().view(), Sameness::exact, stop_at)) return true;
    }
    return false;
}

void Convergence::follow(TypeId type, Entity entity, ColumnView old_column) {
    telling_ = {};
    const Row row = old_column.rows->find(entity);
    ValueArray& copy = old_values_[type];
    if (row != no_row) copy.assign((*old_column.values)[row], 1);
    const Codec* codec = copy.type().codec.get();
    witness_ =
        Witness{type, entity, row, row != no_row ? copy.data() : nullptr, codec != nullptr && codec->dense()};
}

} // namespace timewarp::detail
