#include "sync/input_sampler.hpp"

#include "sync/protocol.hpp"

#include <algorithm>
#include <cmath>

namespace timewarp::detail {
namespace {

constexpr std::size_t next_sample = 0;
constexpr std::size_t latest_sample = 1;

} // namespace

void require_input_type(const Rules& rules, const TypeKey& type) {
    if (type == rules.input.info.key) return;
    fail("\"", type.name,
         "\" is not the game's input type. Pass the type that was given to game.input<T>().");
}

ViewLag view_lag_for(const Rules& rules, Frame frame, std::optional<double> view_time) noexcept {
    if (!view_time || std::isnan(*view_time)) return 0;
    const auto most = static_cast<double>(rules.options.max_view_lag);
    const double lag = std::clamp(static_cast<double>(frame) - *view_time, 0.0, most);
    return static_cast<ViewLag>(std::lround(lag * view_lag_per_frame));
}

InputSampler::InputSampler(const Rules& rules)
    : type_(&rules.input), coder_(rules.input.info, "input"), values_(rules.input.info) {
    values_.append_default();
    values_.append_default();
}

void InputSampler::sample(const void* input) {
    if (unused_ && type_->merge) {
        type_->merge(values_[next_sample], input);
    } else {
        assign_value(type_->info, values_[next_sample], input);
    }
    assign_value(type_->info, values_[latest_sample], input);
    unused_ = true;
}

void InputSampler::take(EncodedInput& input) {
    const std::optional<ByteView> bytes = coder_.encode_within(max_input_bytes, values_[next_sample]);
    if (unused_) {
        assign_value(type_->info, values_[next_sample], values_[latest_sample]);
        if (type_->release) type_->release(values_[next_sample]);
    }
    unused_ = false;

    if (!bytes || coder_.decode(*bytes) == nullptr) {
        fail("an input must encode to at most 256 bytes, with no NaN or infinity. Make it smaller, or "
             "finite.");
    }
    input.assign(*bytes);
}

} // namespace timewarp::detail
