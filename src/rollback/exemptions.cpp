#include "rollback/exemptions.hpp"

#include "world/small_values.hpp"

#include <algorithm>

namespace timewarp::detail {
namespace {

/// Makes the entity's value in `column` a copy of `value`, or, if that is null, absent.
void overwrite(Column& column, Entity entity, const void* value) {
    const void* const held = column.find(entity);
    if (value == nullptr) {
        column.remove(entity);
    } else if (held == nullptr) {
        column.add(entity, value);
    } else if (!same_small_bytes(held, value, column.type().info.size)) { // which spares most a journal
        assign_value(column.type().info, column.modify(entity), value);
    }
}

} // namespace

Exemptions::Exemptions(Store& store, const GraveHistory& graves, Frame reach)
    : store_(&store), graves_(&graves), reach_(reach),
      untracked_(store.columns().subspan(store.schema().up_to(Tracking::unsent).size())) {
    kept_.reserve(store.columns().size());
    for (const StateType& type : store.schema().types()) {
        kept_.push_back({{{}, ValueArray(type.info)}, {}, ValueArray(type.info), ValueArray(type.info)});
    }
}

bool Exemptions::pending() {
    store_->merge();
    const bool any_outside = store_->column(store_->schema().outside_rollback()).values().size() != 0;
    return std::ranges::any_of(store_->activity().journaled, [&](const Column* column) {
        return any_outside || column->type().tracking == Tracking::none;
    });
}

void Exemptions::remember(Frame now) {
    store_->merge();
    tidy(now);
    now_ = restored_ = now;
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

void Exemptions::rescue(Phase first) {
    if (std::ranges::all_of(untracked_, &StateType::resource, &Column::type)) return;
    restored_ = std::min(restored_, frame_of(first));
    // The newest go first, and what is parked already is newer still.
    rescue(store_->graves());
    for (Phase phase = facts_of(now_); phase >= first; --phase) {
        if (const Graves* dug = graves_->dug_in(phase)) rescue(*dug);
    }
    tidy(now_);
}

void Exemptions::put_back() {
    store_->merge();
    put_back_entities();
    for (Column& column : untracked_) put_back_untracked(column);
    tidy(now_);
}

void Exemptions::serve_revived(Entity entity) {
    if (!any_parked_) return;
    for (Column& column : untracked_) {
        const Kept& kept = kept_[column.type().id];
        const auto found = std::ranges::lower_bound(kept.parked, entity, {}, &Parked::entity);
        if (found != kept.parked.end() && found->entity == entity) {
            overwrite(column, entity, kept.parked_values[found->value]);
        }
    }
}

void Exemptions::reset() noexcept {
    for (Kept& kept : kept_) {
        kept.parked.clear();
        kept.parked_values.clear();
    }
    any_parked_ = false;
}

void Exemptions::rescue(const Graves& graves) {
    for (std::size_t i = graves.all().size(); i-- > 0;) {
        const Graves::Grave& grave = graves.all()[i];
        if (alive_->find(grave.entity) != no_row) continue;
        for (const Graves::Part part : graves.parts(grave)) {
            if (store_->schema()[part.type].tracking == Tracking::none)
                park(part.type, grave.entity, graves.value(part));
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

void Exemptions::put_back_untracked(Column& column) {
    Kept& kept = kept_[column.type().id];
    for (Parked& parked : kept.parked) {
        // With a grave of this run, it has died after all: it lives by a revival, which has served it, or
        // anew.
        parked.earliest = std::min(parked.earliest, restored_);
        if (store_->alive(parked.entity) && !graves_->find(parked.entity, parked.earliest, now_ + 1)) {
            overwrite(column, parked.entity, kept.parked_values[parked.value]);
        }
    }
    const SnapshotColumn& copy = kept.remembered;
    for (const Entity entity : column.rows()->ids()) {
        if (alive_->find(entity) != no_row && row_among(copy.ids, entity) == no_row) column.remove(entity);
    }
    for (std::size_t row = 0; row < copy.ids.size(); ++row) {
        if (column.type().resource() || store_->alive(copy.ids[row])) {
            overwrite(column, copy.ids[row], copy.values[row]);
        } else {
            park(column.type().id, copy.ids[row], copy.values[row]);
        }
    }
}

void Exemptions::park(TypeId type, Entity entity, const void* value) {
    Kept& kept = kept_[type];
    kept.parked_values.append(value, 1);
    kept.parked.push_back({entity, static_cast<Row>(kept.parked_values.size() - 1), now_, restored_});
    any_parked_ = true;
}

void Exemptions::drop_parked(Frame now) {
    any_parked_ = false;
    for (const Column& column : untracked_) {
        Kept& kept = kept_[column.type().id];
        std::ranges::sort(kept.parked, {},
                          [](const Parked& parked) { return std::pair(parked.entity, parked.value); });
        const auto repeats = std::ranges::unique(kept.parked, {}, &Parked::entity);
        kept.parked.erase(repeats.begin(), repeats.end());
        std::erase_if(kept.parked, [&](const Parked& parked) {
            return now - parked.since > reach_ || store_->alive(parked.entity);
        });
        kept.spare_values.clear();
        for (Parked& parked : kept.parked) {
            kept.spare_values.append(kept.parked_values[parked.value], 1);
            parked.value = static_cast<Row>(kept.spare_values.size() - 1);
        }
        kept.parked_values.swap(kept.spare_values);
        any_parked_ = any_parked_ || !kept.parked.empty();
    }
}

} // namespace timewarp::detail
