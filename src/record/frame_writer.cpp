#include "record/frame_writer.hpp"

#include "game/interposer.hpp"

#include <algorithm>
#include <cmath>

namespace timewarp::detail {

Frame frames_to_cover(Duration duration, int tick_rate) noexcept {
    const double frames = std::chrono::duration<double>(duration).count() * tick_rate;
    return static_cast<Frame>(std::clamp(std::ceil(frames - 1e-6), 1.0, 0x1p48));
}

FrameWriter::FrameWriter(const Timeline& timeline, Duration keyframe_interval, Frame checksum_interval)
    : keyframe_interval_(frames_to_cover(keyframe_interval, timeline.clock().tick_rate)),
      checksum_interval_(checksum_interval), next_(timeline.clock().oldest),
      previous_(idle_inputs(rules_of(timeline)->options.max_players)), state_(timeline.blank_snapshot()) {}

void FrameWriter::rewind_to(Frame frame) noexcept {
    if (frame < next_) jump_to(frame);
}

void FrameWriter::jump_to(Frame frame) noexcept {
    next_ = frame;
    jumped_ = true;
}

void FrameWriter::write_through(const Timeline& timeline, Frame last, bool predicted, Output output) {
    if (next_ < timeline.clock().oldest) jump_to(timeline.clock().oldest);
    for (; next_ <= last; ++next_) {
        if (!jumped_) write_frame(timeline, predicted, output);
        if (jumped_ || next_ - last_keyframe_ >= keyframe_interval_) write_keyframe(timeline, output);
    }
}

void FrameWriter::write_frame(const Timeline& timeline, bool predicted, Output output) {
    FrameHead head{.predicted = predicted};
    const bool interposed =
        has_interposer(*rules_of(timeline)) && timeline.local<Interposer>().changes(next_);
    if (interposed || overruled(timeline, next_)) {
        head.state = StateUse::overruled;
    } else if (next_ - last_keyframe_ <= rules_of(timeline)->options.max_view_lag) {
        head.state = StateUse::history;
    }
    if (head.state != StateUse::none)
        std::ignore = timeline.snapshot_into(state_, next_, Coverage::everything());
    if (head.state != StateUse::overruled && next_ % checksum_interval_ == 0) {
        head.checksum = timeline.checksum(next_, Coverage::everything());
    }

    const FrameInputs& inputs = *timeline.inputs(next_);
    const auto fill = [&](BitWriter& out) {
        put_frame(out, head, inputs, previous_, timeline.edits(next_), state_);
    };
    output({records_.make(RecordKind::frame, fill), next_, false});
    previous_ = inputs;
}

void FrameWriter::write_keyframe(const Timeline& timeline, Output output) {
    if (const FrameInputs* inputs = timeline.inputs(next_)) previous_ = *inputs;
    std::ignore = timeline.snapshot_into(state_, next_, Coverage::everything());
    const auto fill = [&](BitWriter& out) { put_keyframe(out, jumped_, previous_, state_); };
    output({records_.make(RecordKind::keyframe, fill), next_, true});
    last_keyframe_ = next_;
    jumped_ = false;
}

void FrameFollower::begin(const Timeline& timeline, Duration keyframe_interval, Frame checksum_interval) {
    timeline.listen(*this);
    writer_.emplace(timeline, keyframe_interval, checksum_interval);
    write_through(timeline, timeline.confirmed_frame());
    on_simulated(timeline, false);
}

void FrameFollower::write_prediction(FrameWriter::Output output) const {
    const Timeline* timeline = followed();
    if (timeline != nullptr && writer_)
        FrameWriter(*writer_).write_through(*timeline, timeline->frame(), true, output);
}

// The oldest state is gone before a listener hears of the next frame, so this is the last chance to write it.
void FrameFollower::on_simulated(const Timeline& timeline, bool replayed) {
    const GameClock& clock = timeline.clock();
    if (!replayed && clock.frame - clock.oldest >= timeline.options().window)
        write_through(timeline, clock.oldest);
}

// Only a fact for the oldest state can change what has been written.
void FrameFollower::on_corrected(const Timeline& timeline, const Rollback& rollback) {
    if (writer_) writer_->rewind_to(rollback.first_changed);
    on_simulated(timeline, false);
}

void FrameFollower::on_confirmed(const Timeline& timeline, Frame /*first*/, Frame last) {
    write_through(timeline, last);
}

void FrameFollower::on_reset(const Timeline& timeline) {
    if (writer_) writer_->jump_to(timeline.frame());
}

void FrameFollower::write_through(const Timeline& timeline, Frame last) {
    if (writer_)
        writer_->write_through(timeline, last, false, [&](const Written& written) { take(written); });
    flush();
}

} // namespace timewarp::detail
