#pragma once

#include "record/chart.hpp"
#include "record/recording_data.hpp"

#include <string>
#include <vector>

namespace timewarp::detail {

/// The rollbacks that one kind of thing caused.
struct CauseTally {
    std::string name;
    std::uint64_t rollbacks = 0;
    std::uint64_t replayed_frames = 0;
    Frame deepest = -1;
    std::string example; ///< The deepest, in words.
};

/// What the notes of a recording add up to. Time is the frame over the tick rate, and where a new match
/// starts the frames again, it runs on.
struct Survey {
    TimeAxis axis;
    std::vector<Sample> depths; ///< One for each rollback.
    std::vector<Sample> errors;
    std::vector<Sample> corrections;
    std::vector<Sample> received; ///< In bytes a second.
    std::vector<Sample> sent;
    double mean_received = 0;
    double mean_sent = 0;
    std::vector<CauseTally> causes; ///< The most frequent first.
};

/// The recording must be of a game with these rules.
[[nodiscard]] Survey survey_of(const RecordingData& recording, const std::shared_ptr<const Rules>& rules);

} // namespace timewarp::detail
