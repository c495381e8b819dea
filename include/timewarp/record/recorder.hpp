#pragma once

#include <timewarp/base/detail/owned.hpp>
#include <timewarp/base/log.hpp>
#include <timewarp/record/recording.hpp>

#include <functional>
#include <memory>
#include <string>

namespace timewarp {

class Timeline;

/// How a Recorder writes. A value outside its range is Misuse.
struct RecorderOptions {
    /// For people, such as the game's name and version. It is cut to 256 bytes.
    std::string title{};
    /// How much game time lies between whole states. Seeking starts from one, and a desync names fields from
    /// one. Zero makes every frame a keyframe.
    Duration keyframe_interval = std::chrono::seconds(1);
    /// Every so many frames has a checksum, 1 or more.
    Frame checksum_interval = 1;
    /// The recorder fails rather than write more.
    std::size_t max_bytes = default_max_recording_bytes;
    /// Asked after each rollback how wrong the prediction was, in the game's own units, such as the longest
    /// move among the timeline's corrections(). Without it, the report counts corrected values.
    std::function<double(const Timeline&)> prediction_error{};
    /// Told of a failure.
    Log log{};
};

/// Writes down what a timeline does, whichever session drives it. A frame is written as soon as it is final,
/// so a crash loses no more than the prediction. A failure ends the recording and nothing else: see error().
/// Use it on the timeline's thread.
class Recorder {
public:
    /// Takes the next bytes, which are valid only during the call. Returns false if they could not be kept.
    /// It must not throw.
    using Sink = std::function<bool(ByteView)>;

    /// Records to a file. Any that has the name is replaced, but only once there is a timeline to record.
    [[nodiscard]] static Result<Recorder> create(const std::string& path, RecorderOptions options = {});
    /// Records to anything else, such as a queue for another thread.
    explicit Recorder(Sink sink, RecorderOptions options = {});

    Recorder(Recorder&&) noexcept;
    Recorder& operator=(Recorder&&) noexcept;
    /// Calls finish().
    ~Recorder();

    /// Records this timeline from the oldest state that it holds, in a new segment. It does nothing for the
    /// one that is followed already, so a client can call it after each update. Misuse for one of another
    /// game or role than the first.
    void follow(const Timeline& timeline);

    /// For the report's bandwidth: the session's running totals. Call it as often as is handy.
    void note_traffic(std::uint64_t bytes_sent, std::uint64_t bytes_received);
    /// For the report, and for RecordingInfo::desyncs.
    void note_desync(const Desync& desync);

    /// Writes the frames that are not final yet, as they stand, and ends the recording. Returns ok().
    bool finish();

    /// False from the first failure on.
    [[nodiscard]] bool ok() const noexcept { return error().empty(); }
    /// Why the recording stopped early, or empty. What was written until then still plays.
    [[nodiscard]] const std::string& error() const noexcept;
    [[nodiscard]] std::uint64_t bytes_written() const noexcept;

private:
    class Impl;
    explicit Recorder(std::unique_ptr<Impl> impl) noexcept;

    detail::Owned<Impl> impl_;
};

} // namespace timewarp
