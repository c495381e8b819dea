#pragma once

#include "sync/transcoder.hpp"

#include <timewarp/game/detail/rules.hpp>
#include <timewarp/game/frame_inputs.hpp>

namespace timewarp::detail {

/// Misuse unless `type` is the game's input type.
void require_input_type(const Rules& rules, const TypeKey& type);

/// What an input for `frame` carries when its player sees the moment `view_time`, if that was ever given.
[[nodiscard]] ViewLag view_lag_for(const Rules& rules, Frame frame, std::optional<double> view_time) noexcept;

/// Stands between one player's samples, which come as often as frames are drawn, and the ticks, so that a
/// press is neither lost nor doubled. The rules must outlive it.
class InputSampler {
public:
    explicit InputSampler(const Rules& rules);

    void sample(const void* input);

    /// The input for one tick. Misuse if it could not be sent: too large, or not finite.
    void take(EncodedInput& input);

private:
    const InputType* type_;
    Transcoder coder_;
    ValueArray values_;   ///< What the next tick gets, and the latest sample.
    bool unused_ = false; ///< Whether there is a sample that no tick has taken.
};

} // namespace timewarp::detail
