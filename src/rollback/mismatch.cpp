#include "rollback/mismatch.hpp"

#include <timewarp/codec/detail/bits.hpp>

namespace timewarp::detail {
namespace {

void withdraw(std::optional<Encoded>& value, Encoded& spare) noexcept {
    if (value) spare = std::move(*value);
    value.reset();
}

void state(std::optional<Encoded>& value, Encoded& spare, ByteView bytes) {
    value.emplace(std::move(spare)).assign(bytes);
}

} // namespace

void Mismatch::blame_input(Frame frame, Player player, ByteView predicted, ByteView actual) {
    note(systems_of(frame), frame, RollbackCause::Kind::input);
    cause_->player = player;
    state(cause_->predicted, spare_predicted_, predicted);
    state(cause_->actual, spare_actual_, actual);
}

void Mismatch::commands(Frame frame) {
    note(systems_of(frame), frame, RollbackCause::Kind::command);
}

void Mismatch::fact(Frame frame, const StateType& type, Entity entity, const void* predicted,
                    const void* actual) {
    const bool existence = type.id == rules_of(*cause_)->schema->alive();
    if (!note(facts_of(frame), frame,
              existence ? RollbackCause::Kind::existence : RollbackCause::Kind::value)) {
        return;
    }
    cause_->entity = entity;
    cause_->type = type.id;
    if (predicted != nullptr) state(cause_->predicted, spare_predicted_, encode(type, predicted));
    if (actual != nullptr) state(cause_->actual, spare_actual_, encode(type, actual));
}

void Mismatch::request(Phase first) {
    note(first, none, RollbackCause::Kind::request);
}

bool Mismatch::note(Phase first, Frame last_changed, RollbackCause::Kind kind) noexcept {
    last_changed_ = std::max(last_changed_, last_changed);
    if (first >= first_) return false;
    first_ = first;
    cause_->kind = kind;
    cause_->frame = frame_of(first);
    cause_->player = -1;
    cause_->entity = {};
    cause_->type = 0;
    withdraw(cause_->predicted, spare_predicted_);
    withdraw(cause_->actual, spare_actual_);
    return true;
}

/// A value that is over the encoding's limits can still be corrected, so here it is no error.
ByteView Mismatch::encode(const StateType& type, const void* value) {
    scratch_.clear();
    BitWriter out(small_scratch_, scratch_);
    out.set_precision(Precision::exact);
    type.info.codec->encode(value, out);
    return out.ok() ? out.finish() : ByteView();
}

} // namespace timewarp::detail
