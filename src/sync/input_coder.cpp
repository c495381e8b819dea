#include "sync/input_coder.hpp"

#include "sync/protocol.hpp"

namespace timewarp::detail {
namespace {

bool same_but_for_value(const PlayerInput& a, const PlayerInput& b) noexcept {
    return a.view_lag == b.view_lag && a.guessed == b.guessed && a.joined == b.joined && a.left == b.left &&
           (!a.joined || a.join_data == b.join_data);
}

} // namespace

InputCoder::InputCoder(const Rules& rules)
    : values_(rules.input.info, "input"), max_view_lag_(rules.options.max_view_lag * view_lag_per_frame),
      idle_{.value = Encoded(values_.encode_default())} {}

void InputCoder::write(BitWriter& out, const PlayerInput& before, Frame count, Source source) {
    current_ = before;
    Frame unchanged = 0;
    for (Frame place = 0; place < count; ++place) {
        const PlayerInput& input = source(place);
        if (input.value == current_.value && same_but_for_value(input, current_)) {
            ++unchanged;
            continue;
        }
        out.put_bool(true);
        out.put_varint(std::exchange(unchanged, 0));
        write_change(out, input);
        current_ = input;
    }
    out.put_bool(false);
}

void InputCoder::write_change(BitWriter& out, const PlayerInput& input) {
    const bool value_only = same_but_for_value(input, current_);
    out.put_bool(value_only);
    if (!value_only) {
        out.put_bool(input.guessed);
        out.put_bool(input.left);
        out.put_bool(input.joined);
        if (input.joined) put_blob(out, input.join_data.bytes());
        out.put(input.view_lag, static_cast<unsigned>(std::bit_width(max_view_lag_)));
        out.put_bool(input.value != current_.value);
    }
    if (input.value != current_.value) values_.write(out, input.value.bytes(), current_.value.bytes());
}

void InputCoder::read(BitReader& in, const PlayerInput& before, Frame count, Sink sink) {
    current_ = before;
    Frame place = 0;
    while (in.get_bool()) {
        for (const Frame change = place + get_count(in, count - place - 1); place < change; ++place) {
            sink(place, current_);
        }
        read_change(in);
        if (in.ok()) sink(place++, current_);
    }
    for (; in.ok() && place < count; ++place) sink(place, current_);
}

void InputCoder::read_change(BitReader& in) {
    if (!in.get_bool()) {
        current_.guessed = in.get_bool();
        current_.left = in.get_bool();
        current_.joined = in.get_bool();
        current_.join_data.clear();
        if (current_.joined) get_blob(in, current_.join_data, max_join_data_bytes);
        current_.view_lag =
            static_cast<ViewLag>(in.get(static_cast<unsigned>(std::bit_width(max_view_lag_))));
        if (current_.view_lag > max_view_lag_) in.refuse();
        if (!in.get_bool()) return;
    }
    const ByteView value = values_.read(in, current_.value.bytes());
    if (value.size() > max_input_bytes) return in.refuse();
    current_.value.assign(value);
}

} // namespace timewarp::detail
