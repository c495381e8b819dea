#include "sync/input_coder.hpp"

#include "game/simulation.hpp"

namespace timewarp::detail {

InputCoder::InputCoder(const Rules& rules)
    : values_(rules.input.info), max_view_lag_(rules.options.max_view_lag * view_lag_per_frame),
      idle_(idle_input(rules)), current_(idle_) {}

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
    if (input.value != current_.value) values_.write(out, current_.value, input.value);
    current_ = input;
}

void InputCoder::read_change(BitReader& in) {
    if (!in.get_bool()) {
        current_.guessed = in.get_bool();
        current_.left = in.get_bool();
        current_.joined = in.get_bool();
        current_.join_data.clear();
        if (current_.joined) {
            Encoded join_data;
            get_blob(in, join_data, max_join_data_bytes);
            current_.join_data.assign(join_data.bytes());
        }
        current_.view_lag =
            static_cast<ViewLag>(in.get(static_cast<unsigned>(std::bit_width(max_view_lag_))));
        if (current_.view_lag > max_view_lag_) in.refuse();
        if (!in.get_bool()) return;
    }
    values_.read(in, current_.value);
}

} // namespace timewarp::detail
