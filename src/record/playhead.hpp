#pragma once

#include "record/frame_coding.hpp"
#include "record/recording_data.hpp"

#include <timewarp/record/playback.hpp>

namespace timewarp::detail {

/// Feeds a recording's frames to a timeline one at a time, and checks what comes of them. It knows no time.
class Playhead {
public:
    /// The recording must be of this game. Nothing has been played until enter() is called.
    Playhead(const Game& game, Recording recording);

    /// Resets the timeline to a keyframe.
    void enter(const KeyframePlace& place);

    /// Plays the next frame, or enters the next segment. With `catching_up`, corrections are added to.
    void step(bool catching_up);

    /// Plays no further, until the next enter().
    void give_up(std::string why);

    [[nodiscard]] bool finished() const noexcept { return !next_; }
    [[nodiscard]] std::size_t segment() const noexcept { return segment_; }
    [[nodiscard]] bool predicted() const noexcept { return decoder_.head.predicted; }
    [[nodiscard]] const RecordingData& recording() const noexcept { return data_of(recording_); }
    [[nodiscard]] Timeline& timeline() noexcept { return timeline_; }
    [[nodiscard]] const Verification& verification() const noexcept { return verification_; }

private:
    void read_ahead() noexcept;
    [[nodiscard]] bool at_checkpoint() const;
    [[nodiscard]] bool jump(ByteView keyframe);
    [[nodiscard]] bool play_frame(ByteView payload, bool catching_up);
    void stand_in_for_server(Frame frame);
    [[nodiscard]] bool pass_checkpoints();
    void settle(bool sound, Frame frame);

    void check_checksum(std::uint64_t recorded);
    void check_state();
    Desync& note_mismatch(const ChecksumMismatch& mismatch);

    Recording recording_;
    Timeline timeline_;
    FrameDecoder decoder_;
    RecordReader records_;
    std::optional<Record> next_; ///< The frame or keyframe that comes next.
    std::size_t segment_ = 0;
    Frame entered_ = 0; ///< The timeline has no history before this state.
    std::vector<EmittedEffect> effects_;
    Verification verification_;
};

} // namespace timewarp::detail
