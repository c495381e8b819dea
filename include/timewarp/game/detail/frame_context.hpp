#pragma once

#include <timewarp/game/detail/rules.hpp>
#include <timewarp/game/frame_inputs.hpp>

namespace timewarp::detail {

class Simulation;

/// Shows the inputs of one frame, with the gaps filled and the values decoded.
struct UsedInputs {
    const FrameInputs* inputs;
    const std::byte* values;       ///< By player.
    const std::uint8_t* predicted; ///< By player.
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
    const std::byte* previous_values;
    Outbox* outbox;
    const Past* past;
    Simulation* simulation;
};

} // namespace timewarp::detail
