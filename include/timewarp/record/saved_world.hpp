#pragma once

#include <timewarp/record/recording.hpp>

#include <string>

namespace timewarp {

class Timeline;

/// The timeline's present: all that rolls back, the frame's inputs and the pending edits. It leaves out what
/// a Coverage never takes in. Misuse if a value is over the encoding's limits.
[[nodiscard]] Bytes save_world(const Timeline& timeline);

/// Resets the timeline to a saved world, and gives its frame. Any bytes are safe to pass. Those of another
/// game or a newer format, or that are damaged, are refused by name and change nothing. It is for a
/// timeline that you drive: a session cannot go on from a saved world.
Result<Frame> load_world(Timeline& timeline, ByteView bytes);

/// Writes save_world() and gives its size. If that fails, a file that was there stays as it was.
Result<std::size_t> save_world_file(const Timeline& timeline, const std::string& path);

/// Like load_world(), for a file of at most `max_bytes`.
Result<Frame> load_world_file(Timeline& timeline, const std::string& path,
                              std::size_t max_bytes = default_max_recording_bytes);

} // namespace timewarp
