#pragma once

#include "world/covered.hpp"

#include <timewarp/codec/detail/bits.hpp>
#include <timewarp/world/detail/store.hpp>
#include <timewarp/world/snapshot.hpp>

/// How snapshots are taken from a state, written to one, and encoded.
namespace timewarp::detail {

/// Overwrites `snapshot` with the covered part of `state`, in the memory that it has.
void take_snapshot(SnapshotData& snapshot, Frame frame, const Coverage& coverage, StateSource state);

/// Copies a snapshot that may come from another timeline of the game. Misuse if it is of another game.
void copy_snapshot(SnapshotData& to, const SnapshotData& from);

/// Misuse unless a world with this schema can hold what the snapshot covers.
void require_same_game(const Schema& schema, const SnapshotData& snapshot);

/// Makes the covered part of the store equal the snapshot. `make_alive` brings to life each entity that is
/// missing.
void apply_snapshot(Store& store, const SnapshotData& snapshot, FunctionRef<void(Entity)> make_alive);

void encode_snapshot(const SnapshotData& snapshot, BitWriter& out);

/// False if the bits are no snapshot of this game; `snapshot` is then fit only to be overwritten.
[[nodiscard]] bool decode_snapshot(SnapshotData& snapshot, BitReader& in);

} // namespace timewarp::detail
