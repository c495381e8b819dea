#pragma once

#include <timewarp/game/detail/rules.hpp>
#include <timewarp/game/frame_inputs.hpp>
#include <timewarp/world/detail/value_array.hpp>

#include <vector>

namespace timewarp::detail {

class Simulation;

/// The inputs of one frame, with the gaps filled and the values decoded.
struct UsedInputs {
    FrameInputs inputs;
    ValueArray values;           ///< By player.
    std::vector<bool> predicted; ///< By player.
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
    const UsedInputs* inputs;
    const UsedInputs* previous_inputs;
    Outbox* outbox;
    const Past* past;
    Simulation* simulation;
};

} // namespace timewarp::detail
