#pragma once

#include "record/container.hpp"

#include <timewarp/rollback/rollback.hpp>
#include <timewarp/verify/desync.hpp>

#include <optional>

/// The records that playback does not need: what happened around the match, for the report.
namespace timewarp::detail {

/// How wrong a prediction turned out to be.
struct PredictionError {
    std::uint64_t corrections = 0;
    std::optional<float> measured{}; ///< Finite and not negative.
};

struct RollbackNote {
    Rollback rollback;
    PredictionError error;
};

/// A session's running totals.
struct TrafficNote {
    Frame frame = 0;
    std::uint64_t sent = 0;
    std::uint64_t received = 0;
};

void put_rollback(BitWriter& out, const Rollback& rollback, const PredictionError& error);
void put_traffic(BitWriter& out, const TrafficNote& note);
void put_desync(BitWriter& out, const Desync& desync);

/// The cause is one that a timeline of these rules could have given.
[[nodiscard]] std::optional<RollbackNote> read_rollback(ByteView payload,
                                                        const std::shared_ptr<const Rules>& rules);
[[nodiscard]] std::optional<TrafficNote> read_traffic(ByteView payload);
[[nodiscard]] std::optional<Desync> read_desync(ByteView payload);

} // namespace timewarp::detail
