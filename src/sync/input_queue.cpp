#include "sync/input_queue.hpp"

#include "game/simulation.hpp"
#include "sync/protocol.hpp"

#include <algorithm>

namespace timewarp::detail {
namespace {

bool usable(InputOrigin origin) noexcept {
    return origin == InputOrigin::as_sent || origin == InputOrigin::altered;
}

} // namespace

InputQueue::InputQueue(const Rules& rules, Player player, Frame guess_frames)
    : type_(&rules.input), player_(player), guess_frames_(guess_frames), coder_(rules.input.info, "input"),
      entries_(history_frames(rules.options.tick_rate) * 3 / 2, {idle_input(rules)}),
      last_(idle_input(rules)) {}

void InputQueue::restart(Frame present) {
    entries_.clear();
    taken_ = present;
    last_frame_ = -1;
}

void InputQueue::offer(Frame frame, const PlayerInput& input, const InputCheck& check) {
    const Frame oldest_useful = std::max(last_frame_, taken_ - entries_.capacity() / 3) + 1;
    if (frame < oldest_useful || entries_.find(frame) != nullptr) return;

    Entry& entry = entries_.claim(frame);
    entry.input.value = input.value;
    entry.input.view_lag = input.view_lag;
    entry.origin = InputOrigin::rejected; // in case the check throws
    entry.origin = check ? validate(entry.input.value, check) : InputOrigin::as_sent;
    if (frame <= taken_ && usable(entry.origin)) {
        last_ = entry.input;
        last_frame_ = frame;
    }
}

InputOrigin InputQueue::validate(EncodedInput& value, const InputCheck& check) {
    void* input = coder_.decode(value.bytes());
    if (!check(player_, input)) return InputOrigin::rejected;
    const std::optional<ByteView> checked = coder_.encode_within(max_input_bytes, input);
    if (checked && std::ranges::equal(*checked, value.bytes())) return InputOrigin::as_sent;
    if (!checked || coder_.decode(*checked) == nullptr) return InputOrigin::rejected;
    value.assign(*checked);
    return InputOrigin::altered;
}

const PlayerInput* InputQueue::waiting(Frame frame) const noexcept {
    const Entry* entry = entries_.find(frame);
    return entry != nullptr && usable(entry->origin) ? &entry->input : nullptr;
}

InputOrigin InputQueue::take(Frame frame, PlayerInput& input) {
    taken_ = frame;
    if (const PlayerInput* real = waiting(frame)) {
        input = last_ = *real;
        last_frame_ = frame;
    } else {
        guess(frame, input);
    }
    const Entry* entry = entries_.find(frame);
    return entry != nullptr ? entry->origin : InputOrigin::missing;
}

void InputQueue::guess(Frame frame, PlayerInput& input) {
    input = last_;
    input.guessed = true;
    const Frame age = frame - last_frame_;
    if (last_frame_ >= 0 && age <= guess_frames_) {
        void* value = coder_.decode(last_.value.bytes());
        if (type_->release) type_->release(value);
        if (const auto& predict = type_->predictor.predict) predict(value, age, value);
        const std::optional<ByteView> guessed = coder_.encode_within(max_input_bytes, value);
        if (guessed && coder_.decode(*guessed) != nullptr) return input.value.assign(*guessed);
    }
    input.value.assign(coder_.encode_default());
    input.view_lag = 0;
}

} // namespace timewarp::detail
