#pragma once

#include "record/frame_coding.hpp"

#include <timewarp/rollback/timeline.hpp>

namespace timewarp::detail {

/// One record of a frame or a keyframe.
struct Written {
    ByteView record; ///< Empty if the frame is over one of the format's limits.
    Frame frame;
    bool keyframe;
};

/// Turns the frames that a timeline holds into records, each once and in order. A copy goes on from the same
/// place.
class FrameWriter {
public:
    using Output = FunctionRef<void(const Written&)>;

    /// Starts a segment at the oldest state that the timeline holds.
    FrameWriter(const Timeline& timeline, Duration keyframe_interval, Frame checksum_interval);

    /// Starts a segment with `frame`, unless that has yet to be written anyway.
    void rewind_to(Frame frame) noexcept;
    /// Starts a segment with `frame`.
    void jump_to(Frame frame) noexcept;

    /// Writes what is due up to `last`. With `predicted`, those frames are marked as not final.
    void write_through(const Timeline& timeline, Frame last, bool predicted, Output output);

private:
    void write_frame(const Timeline& timeline, bool predicted, Output output);
    void write_keyframe(const Timeline& timeline, Output output);

    Frame keyframe_interval_;
    Frame checksum_interval_;
    Frame next_;
    bool jumped_ = true;
    Frame last_keyframe_ = 0;
    FrameInputs previous_;
    Snapshot state_;
    RecordMaker records_;
};

/// A duration in whole frames, rounded up, from 1 to a number that no sum of frames overflows with.
[[nodiscard]] Frame frames_to_cover(Duration duration, int tick_rate) noexcept;

/// Listens to a timeline, and has each frame written when it becomes final or is about to leave the window.
class FrameFollower : public TimelineListener {
protected:
    /// Follows this timeline from its oldest state.
    void begin(const Timeline& timeline, Duration keyframe_interval, Frame checksum_interval);

    /// Writes the frames up to the followed timeline's present, without counting them as written.
    void write_prediction(FrameWriter::Output output) const;

    virtual void take(const Written& written) = 0;
    /// Called after each run of records.
    virtual void flush() {}

    void on_corrected(const Timeline& timeline, const Rollback& rollback) override;
    void on_reset(const Timeline& timeline) override;

private:
    void on_simulated(const Timeline& timeline, bool replayed) override;
    void on_confirmed(const Timeline& timeline, Frame first, Frame last) override;

    void write_through(const Timeline& timeline, Frame last);

    std::optional<FrameWriter> writer_;
};

} // namespace timewarp::detail
