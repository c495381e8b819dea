#include "sync/frame_run.hpp"

#include "sync/protocol.hpp"

namespace timewarp::detail {
namespace {

constexpr unsigned key_width_bits = 7;

std::uint16_t get_type(BitReader& in, const std::vector<Transcoder>& types) {
    return static_cast<std::uint16_t>(get_count(in, std::ssize(types) - 1));
}

} // namespace

HappeningCoder::HappeningCoder(const Rules& rules, bool lean)
    : rules_(&rules), any_(lean || !rules.commands.all().empty()) {
    if (lean) edits_.emplace(rules.schema);
    for (const NamedType& type : rules.commands.all()) commands_.emplace_back(type.info, type.name);
    for (const NamedType& type : rules.effects.all()) {
        effects_.emplace_back(type.info, type.name);
        any_ = any_ || type.effect.replicated;
    }
}

void HappeningCoder::select_effects(const Outbox& emitted, Outbox& to) {
    to.clear();
    for (const Outbox::Record& effect : emitted.all()) {
        const bool wanted = rules_->effects.all()[effect.type].effect.replicated;
        if (!wanted || to.all().size() == max_effects_per_frame) continue;
        if (effects_[effect.type].decode(emitted.value(effect)) != nullptr)
            to.add(effect, emitted.value(effect));
    }
}

void HappeningCoder::write(BitWriter& out, Frame count, bool with_edits,
                           FunctionRef<const ConfirmedFrame&(Frame)> source) {
    if (!any_) return;
    Frame quiet = 0;
    for (Frame place = 0; place < count; ++place) {
        const ConfirmedFrame& frame = source(place);
        const ByteView edits = with_edits ? ByteView(frame.edits) : ByteView();
        if (frame.inputs.commands.empty() && frame.effects.all().empty() && edits.empty()) {
            ++quiet;
            continue;
        }
        out.put_bool(true);
        out.put_varint(std::exchange(quiet, 0));
        write_frame(out, frame, edits);
    }
    out.put_bool(false);
}

void HappeningCoder::write_frame(BitWriter& out, const ConfirmedFrame& frame, ByteView edits) {
    out.put_varint(frame.inputs.commands.size());
    for (const Command& command : frame.inputs.commands) {
        out.put_varint(command.type);
        if (!commands_[command.type].write(out, command.value.bytes())) {
            fail("the command \"", rules_->commands.all()[command.type].name,
                 "\" holds a NaN or an infinity, which cannot be sent. Make it finite.");
        }
    }
    out.put_varint(frame.effects.all().size());
    for (const Outbox::Record& effect : frame.effects.all()) {
        const auto width = static_cast<unsigned>(std::bit_width(effect.key));
        out.put_varint(effect.type);
        out.put(width, key_width_bits);
        out.put(effect.key, width);
        effects_[effect.type].write(out, frame.effects.value(effect));
    }
    if (edits_) put_blob(out, edits);
}

void HappeningCoder::read(BitReader& in, Frame count, FunctionRef<ConfirmedFrame*(Frame)> sink) {
    for (Frame place = 0; any_ && in.get_bool(); ++place) {
        place += get_count(in, count - place - 1);
        if (in.ok()) read_frame(in, sink(place));
    }
}

void HappeningCoder::read_frame(BitReader& in, ConfirmedFrame* frame) {
    for (std::uint64_t left = in.get_varint(max_commands_per_frame); left > 0; --left) {
        const std::uint16_t type = get_type(in, commands_);
        if (!in.ok()) return;
        const ByteView value = commands_[type].read(in);
        if (frame != nullptr) frame->inputs.commands.push_back({type, Encoded(value)});
    }
    for (std::uint64_t left = in.get_varint(max_effects_per_frame); left > 0; --left) {
        const std::uint16_t type = get_type(in, effects_);
        const auto width = static_cast<unsigned>(in.get(key_width_bits));
        if (!in.ok() || width > 64) return in.refuse();
        const std::uint64_t key = in.get(width);
        const ByteView value = effects_[type].read(in);
        if (frame != nullptr) frame->effects.add({type, key}, value);
    }
    if (edits_) read_edits(in, frame);
}

void HappeningCoder::read_edits(BitReader& in, ConfirmedFrame* frame) {
    edit_bytes_.resize(in.get_varint(std::min(max_edit_bytes, in.bits_left() / 8)));
    in.get_bytes(edit_bytes_);
    if (frame == nullptr) return;
    if (!edits_->accepts(edit_bytes_)) return in.refuse();
    frame->edits = edit_bytes_;
}

} // namespace timewarp::detail
