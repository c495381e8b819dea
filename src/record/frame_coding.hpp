#pragma once

#include "record/container.hpp"

#include <timewarp/game/frame_inputs.hpp>
#include <timewarp/world/edit.hpp>
#include <timewarp/world/snapshot.hpp>

#include <span>
#include <vector>

/// The payloads of frames and keyframes. Readers check the form; a Timeline judges the content. Each ignores
/// what follows the fields that it knows, which is where later formats add theirs.
namespace timewarp::detail {

inline constexpr std::size_t max_edits_per_frame = std::size_t{1} << 20;

/// Why a frame is recorded with its state.
enum class StateUse : std::uint8_t {
    none,
    overruled, ///< Facts changed it, so the inputs do not lead to it.
    history,   ///< Lag compensation will look back at it, and playback may have begun just before.
};

struct FrameHead {
    bool predicted = false;
    std::optional<std::uint64_t> checksum{};
    StateUse state = StateUse::none;
};

struct KeyframeHead {
    bool jump = false; ///< It starts a segment. Otherwise it is the state of the frame before it in the file.
    Frame frame = 0;
};

/// The inputs of a frame in which nobody does anything.
[[nodiscard]] FrameInputs idle_inputs(int players);

/// `state` is read only if the head has a use for it.
void put_frame(BitWriter& out, const FrameHead& head, const FrameInputs& inputs, const FrameInputs& previous,
               std::span<const Edit> edits, const Snapshot& state);
void put_keyframe(BitWriter& out, bool jump, const FrameInputs& inputs, const Snapshot& state);
void put_edits(BitWriter& out, std::span<const Edit> edits);

[[nodiscard]] std::optional<KeyframeHead> keyframe_head(ByteView payload);

/// Decodes one record after another, in memory that it keeps. After a failure its members are not to be used.
struct FrameDecoder {
    FrameDecoder(Snapshot blank, int players) : inputs(idle_inputs(players)), state(std::move(blank)) {}

    /// Follows on from the frame or keyframe that was read last.
    [[nodiscard]] bool read_frame(ByteView payload, Frame frame);
    /// Fills `inputs` and `state`.
    [[nodiscard]] bool read_keyframe(ByteView payload);
    [[nodiscard]] bool read_edits(BitReader& in);

    FrameHead head;
    FrameInputs inputs;
    std::vector<Edit> edits;
    Snapshot state;
    Bytes scratch;
};

} // namespace timewarp::detail
