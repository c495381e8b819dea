#pragma once

#include <timewarp/verify/desync.hpp>

namespace timewarp::detail {

struct Differences {
    std::vector<StateDifference> listed; ///< The first max_desync_entries, by entity and then type.
    std::uint64_t unlisted = 0;
};

/// What differs between two states, of all that both cover and that checksums take in.
[[nodiscard]] Differences differences_between(const SnapshotData& ours, const SnapshotData& theirs);

/// The one of `differences` that is about the same field of the same entity as `like`, or null.
[[nodiscard]] const StateDifference* find_place(std::span<const StateDifference> differences,
                                                const StateDifference& like);

} // namespace timewarp::detail
