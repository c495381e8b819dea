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
    Exemptions(Store& store, Frame reach);

    /// Copies them from the store as it stands.
    void remember();

    /// Takes from the graves that a restore to `first` will drop the values of entities that may live again.
    void rescue(const GraveHistory& graves, Phase first, Frame now);

    void put_back(Frame now);

    /// Gives to entities that have come back to life the values that were kept for them.
    void serve_revived(Frame now) {
        if (parked_count_ != 0) unpark(now);
    }

    void reset() noexcept;

private:
    /// A value of an entity that is dead for now.
    struct Parked {
        Entity entity;
        Frame since;
    };

    struct Kept {
        SnapshotColumn remembered;
        std::vector<Parked> parked;
        ValueArray parked_values;
    };

    void rescue(const Graves& graves, Frame now);
    void put_back_entities();
    void put_back_untracked(Column& column, Frame now);
    void park(TypeId type, Entity entity, const void* value, Frame now);
    void unpark(Frame now);

    Store* store_;
    Frame reach_;
    std::span<Column> untracked_;
    RowSetRef alive_;
    RowSetRef outside_;
    std::vector<Kept> kept_; ///< By type.
    std::size_t parked_count_ = 0;
};

} // namespace timewarp::detail
