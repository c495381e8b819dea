#pragma once

#include "record/header.hpp"

#include <timewarp/record/recording.hpp>

namespace timewarp::detail {

/// Where a keyframe is.
struct KeyframePlace {
    std::size_t segment;
    Frame frame;
    std::size_t offset;
};

/// The inside of a Recording.
struct RecordingData {
    Bytes bytes;
    std::size_t sound_bytes = 0; ///< Up to here the records are whole, and in an order that can be played.
    Header header;
    RecordingInfo info;
    std::vector<KeyframePlace> keyframes; ///< In the order of the file, and so by segment and then frame.

    [[nodiscard]] RecordReader records_from(std::size_t offset) const noexcept {
        return RecordReader(ByteView(bytes).first(sound_bytes), offset);
    }
};

/// Why the game cannot use the recording, as a whole message, or empty.
[[nodiscard]] std::string objection(const Recording& recording, const Rules& rules);

} // namespace timewarp::detail
