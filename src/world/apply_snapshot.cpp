#include "world/lifecycle.hpp"
#include "world/snapshots.hpp"

namespace timewarp::detail {
namespace {

class Applier {
public:
    Applier(Store& store, const SnapshotData& snapshot)
        : store_(&store), snapshot_(&snapshot),
          exempt_(store.column(store.schema().outside_rollback()).rows()),
          covered_(store.schema(), snapshot.coverage, exempt_->ids()) {}

    void bring_to_life(FunctionRef<void(Entity)> make_alive) const {
        each_difference(store_->entities(), [&](Entity entity, const void* ours, const void*) {
            if (ours == nullptr && !store_->alive(entity)) make_alive(entity);
        });
        store_->merge();
    }

    void write_values() const {
        for (Column& column : store_->columns()) {
            if (&column == &store_->entities() || !covered_(column.type())) continue;
            each_difference(column, [&](Entity entity, const void* ours, const void* theirs) {
                write(column, entity, ours, theirs);
            });
        }
        store_->merge();
    }

    void despawn_missing() const {
        const auto spared = [&](Entity entity) {
            return alive_in_snapshot(entity) || exempt_->find(entity) != no_row;
        };
        each_difference(store_->entities(), [&](Entity entity, const void*, const void* theirs) {
            if (theirs == nullptr && store_->alive(entity)) despawn_by_fact(*store_, entity, spared);
        });
        store_->merge();
    }

private:
    template <class Visit> void each_difference(const Column& column, const Visit& visit) const {
        visit_differences(column.view(), snapshot_->columns[column.type().id].view(), covered_.sameness(),
                          [&](Entity entity, const void* ours, const void* theirs) {
                              if (covered_(entity)) visit(entity, ours, theirs);
                              return true;
                          });
    }

    void write(Column& column, Entity entity, const void* ours, const void* theirs) const {
        if (theirs == nullptr) {
            // An entity that is about to go keeps its values, for its marker. Resources never go.
            if (alive_in_snapshot(entity)) column.remove(entity);
        } else if (ours != nullptr) {
            assign_value(column.type().info, column.modify(entity), theirs);
        } else {
            column.add(entity, theirs);
            add_required(*store_, column.type(), entity,
                         [&](const StateType& type) { return !covered_(type); });
        }
    }

    [[nodiscard]] bool alive_in_snapshot(Entity entity) const noexcept {
        return row_among(snapshot_->columns[store_->schema().alive()].ids, entity) != no_row;
    }

    Store* store_;
    const SnapshotData* snapshot_;
    RowSetRef exempt_;
    Covered covered_;
};

} // namespace

void apply_snapshot(Store& store, const SnapshotData& snapshot, FunctionRef<void(Entity)> make_alive) {
    store.merge();
    const Applier applier(store, snapshot);
    applier.bring_to_life(make_alive);
    applier.write_values();
    applier.despawn_missing();
}

} // namespace timewarp::detail
