#include "record/frame_coding.hpp"

#include "world/edits.hpp"
#include "world/snapshots.hpp"

namespace timewarp::detail {
namespace {

void put_player(BitWriter& out, const PlayerInput& input, const PlayerInput& previous) {
    out.put_bool(input != previous);
    if (input == previous) return;
    out.put_bool(input.value != previous.value);
    if (input.value != previous.value) put_counted(out, input.value.bytes());
    out.put_varint(input.view_lag);
    out.put_bool(input.guessed);
    out.put_bool(input.left);
    out.put_bool(input.joined);
    if (input.joined) put_counted(out, input.join_data.bytes());
}

/// `input` holds the previous frame's.
void get_player(BitReader& in, PlayerInput& input, Bytes& scratch) {
    if (!in.get_bool()) return;
    if (in.get_bool()) input.value.assign(get_counted(in, scratch));
    input.view_lag = static_cast<ViewLag>(in.get_varint(UINT16_MAX));
    input.guessed = in.get_bool();
    input.left = in.get_bool();
    input.joined = in.get_bool();
    input.join_data.clear();
    if (input.joined) input.join_data.assign(get_counted(in, scratch));
}

/// Without `previous`, each player is set against an idle one.
void put_inputs(BitWriter& out, const FrameInputs& inputs, const FrameInputs* previous) {
    const PlayerInput idle;
    for (std::size_t i = 0; i < inputs.players.size(); ++i) {
        put_player(out, inputs.players[i], previous != nullptr ? previous->players[i] : idle);
    }
    out.put_varint(inputs.commands.size());
    for (const Command& command : inputs.commands) {
        out.put_varint(command.type);
        put_counted(out, command.value.bytes());
    }
}

void get_inputs(BitReader& in, FrameInputs& inputs, Bytes& scratch) {
    for (PlayerInput& input : inputs.players) get_player(in, input, scratch);
    inputs.commands.resize(in.get_varint(max_commands_per_frame));
    for (Command& command : inputs.commands) {
        command.type = static_cast<std::uint16_t>(in.get_varint(UINT16_MAX));
        command.value.assign(get_counted(in, scratch));
    }
}

KeyframeHead get_keyframe_head(BitReader& in) {
    KeyframeHead head{.jump = in.get_bool()};
    head.frame = static_cast<Frame>(in.get_varint(INT64_MAX));
    if (!frame_in_range(head.frame)) in.refuse();
    return head;
}

bool get_state(BitReader& in, Snapshot& state, Frame frame) {
    return in.ok() && decode_snapshot(data_of(state), in) && state.frame() == frame;
}

} // namespace

FrameInputs idle_inputs(int players) {
    return {.players = std::vector<PlayerInput>(static_cast<std::size_t>(players))};
}

void put_frame(BitWriter& out, const FrameHead& head, const FrameInputs& inputs, const FrameInputs& previous,
               std::span<const Edit> edits, const Snapshot& state) {
    out.put_bool(head.predicted);
    out.put_bool(head.checksum.has_value());
    if (head.checksum) out.put(*head.checksum, 64);
    put_inputs(out, inputs, &previous);
    put_edits(out, edits);
    out.put_varint(static_cast<std::uint64_t>(head.state));
    if (head.state != StateUse::none) encode_snapshot(data_of(state), out);
}

void put_keyframe(BitWriter& out, bool jump, const FrameInputs& inputs, const Snapshot& state) {
    out.put_bool(jump);
    out.put_varint(static_cast<std::uint64_t>(state.frame()));
    put_inputs(out, inputs, nullptr);
    encode_snapshot(data_of(state), out);
}

void put_edits(BitWriter& out, std::span<const Edit> edits) {
    if (edits.size() > max_edits_per_frame) out.refuse();
    out.put_varint(edits.size());
    for (const Edit& edit : edits) encode_edit(edit, out);
}

std::optional<KeyframeHead> keyframe_head(ByteView payload) {
    BitReader in(payload);
    const KeyframeHead head = get_keyframe_head(in);
    return in.ok() ? std::optional(head) : std::nullopt;
}

bool FrameDecoder::read_frame(ByteView payload, Frame frame) {
    BitReader in(payload);
    head = {.predicted = in.get_bool()};
    if (in.get_bool()) head.checksum = in.get(64);
    get_inputs(in, inputs, scratch);
    if (!read_edits(in)) return false;
    head.state = static_cast<StateUse>(in.get_varint(static_cast<std::uint64_t>(StateUse::history)));
    return head.state == StateUse::none ? in.ok() : get_state(in, state, frame);
}

bool FrameDecoder::read_keyframe(ByteView payload) {
    BitReader in(payload);
    const Frame frame = get_keyframe_head(in).frame;
    for (PlayerInput& input : inputs.players) input = {};
    get_inputs(in, inputs, scratch);
    return get_state(in, state, frame);
}

bool FrameDecoder::read_edits(BitReader& in) {
    edits.clear();
    for (std::uint64_t left = in.get_varint(max_edits_per_frame); left > 0; --left) {
        if (!decode_edit(edits.emplace_back(), in, scratch)) return false;
    }
    return in.ok();
}

} // namespace timewarp::detail
