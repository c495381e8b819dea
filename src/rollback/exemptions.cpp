#include "rollback/exemptions.hpp"

#include <algorithm>

namespace timewarp::detail {
namespace {

/// Makes the entity's value in `column` a copy of `value`, or, if that is null, absent.
void overwrite(Column& column, Entity entity, const void* value) {
    if (value == nullptr) {
        column.remove(entity);
    } else if (void* held = column.modify(entity)) {
        assign_value(column.type().info, held, value);
    } else {
        column.add(entity, value);
    }
}

} // namespace

Exemptions::Exemptions(Store& store, Frame reach)
    : store_(&store), reach_(reach),
      untracked_(store.columns().subspan(store.schema().up_to(Tracking::unsent).size())) {
    kept_.reserve(store.columns().size());
    for (const StateType& type : store.schema().types()) {
        kept_.push_back({{{}, ValueArray(type.info)}, {}, ValueArray(type.info)});
    }
}

void Exemptions::remember() {
    store_->merge();
    alive_ = store_->entities().rows();
    outside_ = store_->column(store_->schema().outside_rollback()).rows();
    for (const Column& column : outside_->ids().empty() ? untracked_ : store_->columns()) {
        SnapshotColumn& copy = kept_[column.type().id].remembered;
        if (column.type().tracking == Tracking::none) {
            copy.ids.assign(column.rows()->ids().begin(), column.rows()->ids().end());
            copy.values = column.values();
            continue;
        }
        copy.ids.clear();
        copy.values.clear();
        for (const Entity entity : outside_->ids()) {
            if (const void* value = column.find(entity)) {
                copy.ids.push_back(entity);
                copy.values.append(value, 1);
            }
        }
    }
}

void Exemptions::rescue(const GraveHistory& graves, Phase first, Frame now) {
    if (untracked_.empty()) return;
    // The newest go first, and what is parked already is newer still.
    rescue(store_->graves(), now);
    for (Phase phase = facts_of(now); phase >= first; --phase) {
        if (const Graves* dug = graves.dug_in(phase)) rescue(*dug, now);
    }
}

void Exemptions::put_back(Frame now) {
    store_->merge();
    put_back_entities();
    for (Column& column : untracked_) put_back_untracked(column, now);
    serve_revived(now);
}

void Exemptions::reset() noexcept {
    for (Kept& kept : kept_) {
        kept.parked.clear();
        kept.parked_values.clear();
    }
    parked_count_ = 0;
}

void Exemptions::rescue(const Graves& graves, Frame now) {
    for (std::size_t i = graves.all().size(); i-- > 0;) {
        const Graves::Grave& grave = graves.all()[i];
        if (alive_->find(grave.entity) != no_row) continue;
        for (const Graves::Part part : graves.parts(grave)) {
            if (store_->schema()[part.type].tracking != Tracking::none) continue;
            park(part.type, grave.entity, graves.value(part), now);
        }
    }
}

void Exemptions::put_back_entities() {
    const RowSetRef outside_now = store_->column(store_->schema().outside_rollback()).rows();
    for (const Entity entity : outside_now->ids()) {
        if (alive_->find(entity) != no_row) continue;
        for (Column& column : store_->columns()) column.remove(entity);
    }
    for (const Entity entity : outside_->ids()) {
        for (Column& column : store_->columns()) {
            overwrite(column, entity, kept_[column.type().id].remembered.view().find(entity));
        }
    }
    store_->merge();
}

void Exemptions::put_back_untracked(Column& column, Frame now) {
    const SnapshotColumn& copy = kept_[column.type().id].remembered;
    if (copy.ids.empty() && column.values().size() == 0) return;
    for (const Entity entity : column.rows()->ids()) {
        if (alive_->find(entity) != no_row && row_among(copy.ids, entity) == no_row) column.remove(entity);
    }
    for (std::size_t row = 0; row < copy.ids.size(); ++row) {
        if (column.type().resource() || store_->alive(copy.ids[row])) {
            overwrite(column, copy.ids[row], copy.values[row]);
        } else {
            park(column.type().id, copy.ids[row], copy.values[row], now);
        }
    }
}

void Exemptions::park(TypeId type, Entity entity, const void* value, Frame now) {
    Kept& kept = kept_[type];
    if (std::ranges::find(kept.parked, entity, &Parked::entity) != kept.parked.end()) return;
    kept.parked_values.append(value, 1);
    kept.parked.push_back({entity, now});
    ++parked_count_;
}

void Exemptions::unpark(Frame now) {
    for (Column& column : untracked_) {
        Kept& kept = kept_[column.type().id];
        for (std::size_t i = kept.parked.size(); i-- > 0;) {
            const bool alive = store_->alive(kept.parked[i].entity);
            if (!alive && now - kept.parked[i].since <= reach_) continue;
            if (alive) overwrite(column, kept.parked[i].entity, kept.parked_values[i]);

            const std::size_t last = kept.parked.size() - 1;
            kept.parked[i] = kept.parked[last];
            assign_value(column.type().info, kept.parked_values[i], kept.parked_values[last]);
            kept.parked.pop_back();
            kept.parked_values.truncate(last);
            --parked_count_;
        }
    }
}

} // namespace timewarp::detail
