#include "sync/input_sender.hpp"

#include "sync/protocol.hpp"

namespace timewarp::detail {

InputSender::InputSender(const Rules& rules, std::size_t columns)
    : coder_(rules), columns_(columns), longest_run_(history_frames(rules.options.tick_rate)),
      frames_(3 * longest_run_, std::vector(columns, coder_.idle())) {}

std::span<PlayerInput> InputSender::add(Frame frame) {
    if (frame != newest_ + 1) settle(frame - 1);
    newest_ = frame;
    frames_.prefetch_after(frame, prefetch_elements<std::vector<PlayerInput>>);
    return frames_.claim(frame);
}

const PlayerInput* InputSender::find(Frame frame, std::size_t column) const noexcept {
    const std::vector<PlayerInput>* inputs = frames_.find(frame);
    return inputs != nullptr ? &(*inputs)[column] : nullptr;
}

void InputSender::write(BitWriter& out, std::size_t end_bits) {
    const std::size_t start = out.bit_count();
    for (Frame count = std::clamp<Frame>(newest_ - first_wanted_ + 1, 1, longest_run_); count > 0;
         count /= 2) {
        out.truncate(start);
        write_from(out, newest_ - count + 1);
        if (out.bit_count() <= end_bits) return;
    }
    fail(
        "the inputs of one tick do not fit a packet. Make the input type smaller, or ask for fewer players.");
}

void InputSender::write_from(BitWriter& out, Frame first) {
    put_short_frame(out, newest_);
    out.put_varint(newest_ - first);
    out.put_varint(columns_);
    for (std::size_t column = 0; column < columns_; ++column) {
        coder_.write(out, coder_.idle(), newest_ - first + 1,
                     [&](Frame place) -> const PlayerInput& { return *find(first + place, column); });
    }
}

Frame read_input_run(BitReader& in, InputCoder& coder, std::size_t columns, Frame present, int tick_rate,
                     InputRunSink sink) {
    const Frame last = get_short_frame(in, present);
    const Frame first = last - get_count(in, std::min(last, history_frames(tick_rate) - 1));
    if (in.get_varint() != columns || last > present + history_frames(tick_rate)) in.refuse();
    for (std::size_t column = 0; column < columns; ++column) {
        coder.read(in, coder.idle(), last - first + 1,
                   [&](Frame place, const PlayerInput& input) { sink(first + place, column, input); });
    }
    return last;
}

} // namespace timewarp::detail
