#pragma once

#include "sync/frame_run.hpp"
#include "sync/ring.hpp"

namespace timewarp::detail {

/// Whom a run is written for.
struct Audience {
    std::span<const Player> players{}; ///< The reader's own.
    /// Since this frame each of those has had exactly the inputs that the reader sent, so they can be left
    /// out.
    Frame as_sent_since = INT64_MAX;
    bool sees_others = true; ///< Otherwise the others' joins and leaves are sent, with idle inputs.
    bool sees_edits = true;  ///< Of a lean match. One that is sent state has no need of them.
};

/// The frames that an authority has lately made, for all who are told of them. The rules must outlive it.
class FrameLog {
public:
    /// Gives the input that is waiting for a frame to come, or null.
    using Waiting = FunctionRef<const PlayerInput*(Frame, Player)>;

    /// The runs of a `lean` match hold edits.
    explicit FrameLog(const Rules& rules, bool lean = false);

    /// Frames are added one after another.
    void add(Frame frame, const FrameInputs& inputs, const Outbox& effects, ByteView edits = {});

    [[nodiscard]] Frame newest() const noexcept { return newest_; }
    /// The earliest that a run may start at.
    [[nodiscard]] Frame oldest() const noexcept;

    /// What the edits of the frames after `frame` take, as far as those are still held.
    [[nodiscard]] std::size_t edit_bytes_after(Frame frame) const noexcept;

    /// Writes the frames from `first` to the newest, which may be none, and relays what is waiting after
    /// them.
    void write_run(BitWriter& out, Frame first, Before before, const Audience& audience, Waiting waiting);

private:
    [[nodiscard]] const PlayerInput& shown(Frame frame, Player player, bool visible);

    InputCoder inputs_;
    HappeningCoder happenings_;
    Frame history_;
    Player players_;
    Ring<ConfirmedFrame> frames_;
    EditRoom edit_room_;
    Frame first_ = -1;
    Frame newest_ = -1;
    PlayerInput masked_;
};

} // namespace timewarp::detail
