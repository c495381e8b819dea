#pragma once

#include <timewarp/game/detail/rules.hpp>
#include <timewarp/game/frame_inputs.hpp>

namespace timewarp::detail {

class Simulation;

/// All that a PlayerInput says but for its value and its join data.
struct InputMarks {
    ViewLag view_lag = 0;
    bool guessed : 1 = false;
    bool joined : 1 = false;
    bool left : 1 = false;

    friend bool operator==(const InputMarks&, const InputMarks&) = default;
};

/// What one player's part of a frame is run with. Each input that comes has the later ones rewritten, so it
/// is small.
struct UsedInput {
    EncodedInput value{};
    InputMarks marks{};
    bool predicted = true;
    Frame basis = -1; ///< The frame whose input the next is predicted from, if any.
};

/// Shows the inputs of one frame, with the gaps filled and the values decoded.
struct UsedInputs {
    const UsedInput* players;
    const std::byte* values; ///< By player.
    const std::byte* previous_values;
    const FrameInputs* rest; ///< For the commands, and the join data of those who join.
};

/// The states before the running frame, for lag compensation.
class Past {
public:
    [[nodiscard]] virtual Frame earliest() const noexcept = 0;
    [[nodiscard]] virtual const void* find(Frame frame, Entity entity, TypeId type) const = 0;

protected:
    ~Past() = default;
};

/// What a Step shows.
struct FrameContext {
    Frame frame;
    float dt;
    bool replaying;
    int players;
    const TypeInfo* input_type;
    UsedInputs used;
    Outbox* outbox;
    const Past* past;
    Simulation* simulation;
};

} // namespace timewarp::detail
