#include "rollback/input_predictor.hpp"

#include "world/small_values.hpp"

namespace timewarp::detail {

InputPredictor::InputPredictor(const InputType& type, const EncodedInput& neutral)
    : type_(&type), values_(type.info),
      encoded_(type.predictor.predict ? row_of(remembered_ages) : 1, neutral), basis_(neutral) {
    while (values_.size() < encoded_.size()) values_.append_default();
}

void InputPredictor::start_afresh(const EncodedInput& basis, ValueCoder& coder) {
    started_ = false; // in case a copy throws
    EncodedInput& held = encoded_[held_row];
    if (basis.empty()) {
        held.assign(coder.encode(coder.default_value()));
    } else {
        held = basis;
    }
    assign_small_value(type_->info, values_[held_row], coder.decode(held.bytes()));
    held_for_ = type_->predictor.predict && !basis.empty() ? 0 : INT64_MAX;
    changes_ = false;
    remembered_ = 0;
    basis_ = basis;
    started_ = true;
}

InputValue InputPredictor::work_out(Frame age, ValueCoder& coder) {
    const TypeInfo& type = type_->info;
    type_->predictor.predict(values_[held_row], age, values_[working_row]);
    if (!has_latest_ || !type.trivially_copyable ||
        !same_small_bytes(values_[working_row], values_[raw_row], type.size)) {
        has_latest_ = false; // in case a copy throws
        encoded_[latest_row].assign(coder.encode(values_[working_row]));
        assign_small_value(type, values_[latest_row], coder.decode(encoded_[latest_row].bytes()));
        assign_small_value(type, values_[raw_row], values_[working_row]);
        has_latest_ = true;
    }
    if (age < remembered_ages) {
        copy_row(row_of(age), latest_row);
        remembered_ |= std::uint64_t{1} << age;
    }
    return result(latest_row);
}

void InputPredictor::copy_row(std::size_t to, std::size_t from) {
    assign_small_value(type_->info, values_[to], values_[from]);
    encoded_[to] = encoded_[from];
}

} // namespace timewarp::detail
