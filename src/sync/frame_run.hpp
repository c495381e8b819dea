#pragma once

#include "sync/input_coder.hpp"
#include "sync/lean/edit_coder.hpp"

#include <vector>

/// A run is a stretch of the frames that the authority has made, as they travel. FrameSender writes runs and
/// FrameReceiver reads them; this is what the two share.
namespace timewarp::detail {

/// All but the state of a frame that the authority has made.
struct ConfirmedFrame {
    FrameInputs inputs;
    Outbox effects; ///< Of the replicated types only.
    Bytes edits{};  ///< In a lean match: see EditCoder.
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

/// Codes the commands, effects and, in a `lean` match, edits of a run. The rules must outlive it.
class HappeningCoder {
public:
    HappeningCoder(const Rules& rules, bool lean);

    /// Overwrites `to` with the effects that are sent: those of replicated types that a reader would accept.
    void select_effects(const Outbox& emitted, Outbox& to);

    /// Unless `with_edits`, the frames seem to have none.
    void write(BitWriter& out, Frame count, bool with_edits,
               FunctionRef<const ConfirmedFrame&(Frame place)> source);
    /// Adds to each frame that `sink` gives, and passes over those for which it gives null.
    void read(BitReader& in, Frame count, FunctionRef<ConfirmedFrame*(Frame place)> sink);

private:
    void write_frame(BitWriter& out, const ConfirmedFrame& frame, ByteView edits);
    void read_frame(BitReader& in, ConfirmedFrame* frame);
    void read_edits(BitReader& in, ConfirmedFrame* frame);

    const Rules* rules_;
    bool any_ = false; ///< Whether anything can happen.
    std::vector<Transcoder> commands_;
    std::vector<Transcoder> effects_;
    std::optional<EditCoder> edits_;
    Bytes edit_bytes_;
};

} // namespace timewarp::detail
