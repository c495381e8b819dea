#pragma once

#include "rollback/grave_history.hpp"

#include <timewarp/world/snapshot.hpp>

#include <vector>

namespace timewarp::detail {

/// Shields from a rollback what it must leave alone: values of Tracking::none types, and entities outside
/// rollback. They are journaled like all else, so they are copied before it and put back after.
class Exemptions {
public:
    /// A dead entity's values are kept for `reach` frames.
    Exemptions(Store& store, const GraveHistory& graves, Frame reach);

    /// Whether undoing the store's open journals could lose any.
    [[nodiscard]] bool pending();

    /// Copies them from the store as it stands, with the clock at `now`.
    void remember(Frame now);

    /// Takes from the graves that a restore to `first` will drop the values of entities that may live again.
    void rescue(Phase first);

    void put_back();

    /// Gives the values that were kept for it to an entity that a fact has revived.
    void serve_revived(Entity entity);

    /// Forgets what was kept for entities that are alive, or beyond reach.
    void tidy(Frame now) {
        if (any_parked_) drop_parked(now);
    }

    void reset() noexcept;

private:
    /// A value of an entity that is dead for now.
    struct Parked {
        Entity entity;
        Row value;
        Frame since;    ///< When it was parked.
        Frame earliest; ///< The first frame in which the life that it belongs to can have ended.
    };

    struct Kept {
        SnapshotColumn remembered;
        std::vector<Parked> parked; ///< Ascending, once drop_parked() has been.
        ValueArray parked_values;
        ValueArray spare_values;
    };

    void rescue(const Graves& graves);
    void put_back_entities();
    void put_back_untracked(Column& column);
    void park(TypeId type, Entity entity, const void* value);
    void drop_parked(Frame now);

    Store* store_;
    const GraveHistory* graves_;
    Frame reach_;
    std::span<Column> untracked_;
    Frame now_ = 0;
    Frame restored_ = 0;
    RowSetRef alive_;
    RowSetRef outside_;
    std::vector<Kept> kept_; ///< By type.
    bool any_parked_ = false;
};

} // namespace timewarp::detail
