#include "rollback/input_predictor.hpp"

namespace timewarp::detail {

InputPredictor::InputPredictor(const InputType& type) : type_(&type), values_(type.info) {
    while (values_.size() < row_count) values_.append_default();
}

void InputPredictor::start_from(ByteView basis, ValueCoder& coder) {
    if (started_ && same_input(basis_.bytes(), basis)) return;
    started_ = false; // in case a copy throws
    const void* value = basis.empty() ? coder.default_value() : coder.decode(basis);
    if (basis.empty()) {
        take_result(value, coder);
    } else {
        for (const Rows row : {basis_row, result_row, decoded_row})
            assign_value(type_->info, values_[row], value);
        result_.assign(basis);
    }
    basis_.assign(basis);
    started_ = true;
}

void InputPredictor::work_out(Frame age, ValueCoder& coder) {
    const TypeInfo& type = type_->info;
    void* value = values_[working_row];
    type_->predict(values_[basis_row], age, value);
    const auto memory = [&](Rows row) { return ByteView(static_cast<std::byte*>(values_[row]), type.size); };
    if (!type.trivially_copyable || !same_input(memory(working_row), memory(result_row)))
        take_result(value, coder);
}

void InputPredictor::take_result(const void* result, ValueCoder& coder) {
    result_.assign(coder.encode(result));
    assign_value(type_->info, values_[result_row], result);
    assign_value(type_->info, values_[decoded_row], coder.decode(result_.bytes()));
}

} // namespace timewarp::detail
