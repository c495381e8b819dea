#pragma once

#include "world/value_coder.hpp"

#include <timewarp/codec/encoded.hpp>
#include <timewarp/game/detail/rules.hpp>

namespace timewarp::detail {

/// Inputs are a few bytes, which are compared before memcmp would have been called.
[[nodiscard]] inline bool same_input(ByteView a, ByteView b) noexcept {
    if (a.size() != b.size()) return false;
    for (std::size_t i = 0; i < a.size(); ++i) {
        if (a[i] != b[i]) return false;
    }
    return true;
}

struct InputValue {
    ByteView bytes;
    const void* decoded = nullptr; ///< What the bytes decode to, if that is at hand.
};

/// Predicts one player's missing inputs. A run of them has one basis and gives the same value for frames on
/// end, so it encodes and decodes only what has changed. The type must outlive it, and `coder` must be that
/// type's.
class InputPredictor {
public:
    explicit InputPredictor(const InputType& type);

    /// `basis` is the last known input, or empty if there is none.
    void start_from(ByteView basis, ValueCoder& coder);

    /// The input `age` frames after the basis. It is valid until the next call of either.
    [[nodiscard]] InputValue at(Frame age, ValueCoder& coder) {
        if (type_->predict && !basis_.empty()) work_out(age, coder);
        return {result_.bytes(), values_[decoded_row]};
    }

private:
    enum Rows : std::uint8_t {
        basis_row,
        working_row,
        result_row,  ///< As the game's function gave it.
        decoded_row, ///< As other machines would see it.
        row_count,
    };

    void work_out(Frame age, ValueCoder& coder);
    void take_result(const void* result, ValueCoder& coder);

    const InputType* type_;
    ValueArray values_;
    Encoded basis_;
    Encoded result_;
    bool started_ = false;
};

} // namespace timewarp::detail
