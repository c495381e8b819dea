#pragma once

#include "world/value_coder.hpp"

#include <timewarp/game/detail/rules.hpp>
#include <timewarp/game/frame_inputs.hpp>

#include <algorithm>
#include <vector>

namespace timewarp::detail {

struct InputValue {
    const EncodedInput* encoded;
    const void* decoded = nullptr; ///< What that decodes to, if it is at hand.
};

/// Predicts one player's missing inputs. Each input that comes has the later ones predicted again, but most
/// are like the one before, so it remembers what it has made of that value. The type must outlive it, and
/// `coder` must be that type's.
class InputPredictor {
public:
    /// `neutral` is the encoding of the type's default.
    InputPredictor(const InputType& type, const EncodedInput& neutral);

    /// `basis` is the last known input, or empty if there is none.
    void start_from(const EncodedInput& basis, ValueCoder& coder) {
        if (!started_ || basis_ != basis) start_afresh(basis, coder);
    }

    /// The input `age` frames after the basis, for an age of 1 or more. It is valid until the next call.
    [[nodiscard]] InputValue at(Frame age, ValueCoder& coder) {
        if (age <= held_for_) return result(held_row);
        if (age < remembered_ages && (remembered_ >> age & 1) != 0) return result(row_of(age));
        return work_out(age, coder);
    }

    /// An age up to `most`, and maybe zero, through which the prediction is the basis itself. The ages before
    /// `least` are not wanted, so a long stretch of them is not looked into.
    [[nodiscard]] Frame held_until(Frame least, Frame most) {
        if (!changes_ && held_for_ < most && least - held_for_ <= remembered_ages) {
            held_for_ = type_->predictor.first_change(values_[held_row], held_for_ + 1, most) - 1;
            changes_ = held_for_ < most;
        }
        return std::min(held_for_, most);
    }

    /// What a value that is likely to be the next basis decodes to. It is valid until the next call.
    [[nodiscard]] const void* decoded(const EncodedInput& value, ValueCoder& coder) {
        start_from(value, coder);
        return values_[held_row];
    }

private:
    /// Each row has a value as other machines would see it, and its encoding. The remembered ages follow
    /// them.
    enum Rows : std::uint8_t {
        held_row,    ///< The basis, or else the default.
        latest_row,  ///< The last prediction that was worked out.
        raw_row,     ///< That, as the game's function gave it, with no encoding.
        working_row, ///< The same, for the next.
        row_count,
    };
    static constexpr Frame remembered_ages = 64;

    [[nodiscard]] static std::size_t row_of(Frame age) noexcept {
        return row_count + static_cast<std::size_t>(age);
    }
    [[nodiscard]] InputValue result(std::size_t row) const noexcept { return {&encoded_[row], values_[row]}; }

    void start_afresh(const EncodedInput& basis, ValueCoder& coder);
    [[nodiscard]] InputValue work_out(Frame age, ValueCoder& coder);
    void copy_row(std::size_t to, std::size_t from);

    const InputType* type_;
    ValueArray values_;
    std::vector<EncodedInput> encoded_;
    EncodedInput basis_;
    bool started_ = false;
    bool has_latest_ = false;
    bool changes_ = false;         ///< Whether the age after held_for_ is known to need working out.
    Frame held_for_ = 0;           ///< Up to this age, the prediction is known to repeat the basis.
    std::uint64_t remembered_ = 0; ///< A bit for each age.
};

} // namespace timewarp::detail
