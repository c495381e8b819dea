#pragma once

#include "sync/input_coder.hpp"

#include <vector>

/// A run is a stretch of the frames that the authority has made, as they travel. FrameSender writes runs and
/// FrameReceiver reads them; this is what the two share.
namespace timewarp::detail {

/// All but the state of a frame that the authority has made.
struct ConfirmedFrame {
    FrameInputs inputs;
    Outbox effects; ///< Of the replicated types only.
};

/// What a run says of the frames before its first.
enum class Before : std::uint8_t {
    acknowledged, ///< The reader has the one just before, and the columns go on from it.
    under_way,    ///< Those that the reader lacks come reliably.
    abandoned,    ///< Those that the reader lacks will never come.
};

/// A column goes on at most this far past the last frame, with inputs that are waiting for theirs.
inline constexpr Frame max_relayed_frames = 63;
inline constexpr std::size_t max_effects_per_frame = 1024;

/// Codes the commands and effects of a run. The rules must outlive it.
class HappeningCoder {
public:
    explicit HappeningCoder(const Rules& rules);

    /// Overwrites `to` with the effects that are sent: those of replicated types that a reader would accept.
    void select_effects(const Outbox& emitted, Outbox& to);

    void write(BitWriter& out, Frame count, FunctionRef<const ConfirmedFrame&(Frame place)> source);
    /// Adds to each frame that `sink` gives, and passes over those for which it gives null.
    void read(BitReader& in, Frame count, FunctionRef<ConfirmedFrame*(Frame place)> sink);

private:
    void write_frame(BitWriter& out, const ConfirmedFrame& frame);
    void read_frame(BitReader& in, ConfirmedFrame* frame);

    const Rules* rules_;
    bool any_ = false; ///< Whether the game has a command or a replicated effect.
    std::vector<Transcoder> commands_;
    std::vector<Transcoder> effects_;
};

} // namespace timewarp::detail
