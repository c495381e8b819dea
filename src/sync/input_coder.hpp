#pragma once

#include "sync/transcoder.hpp"

#include <timewarp/base/detail/function_ref.hpp>
#include <timewarp/game/detail/rules.hpp>
#include <timewarp/game/frame_inputs.hpp>

namespace timewarp::detail {

/// Codes a column: one player's inputs for consecutive frames, as the changes between them. Frames that
/// repeat the one before cost next to nothing. No value may be left empty for the default. The rules must
/// outlive it.
class InputCoder {
public:
    /// Gives the input at a place in the column. The result need last only until the next call.
    using Source = FunctionRef<const PlayerInput&(Frame place)>;
    /// Takes each input in turn.
    using Sink = FunctionRef<void(Frame place, const PlayerInput&)>;

    explicit InputCoder(const Rules& rules);

    /// The default value, with no flag set.
    [[nodiscard]] const PlayerInput& idle() const noexcept { return idle_; }
    [[nodiscard]] Transcoder& values() noexcept { return values_; }

    /// `before` is what the first is compared with: the frame before, if the reader has it, and else idle().
    void write(BitWriter& out, const PlayerInput& before, Frame count, Source source);
    /// If the bits are malformed `in` is refused, and the sink may have had the sound inputs before them.
    void read(BitReader& in, const PlayerInput& before, Frame count, Sink sink);

private:
    void write_change(BitWriter& out, const PlayerInput& input);
    void read_change(BitReader& in);

    Transcoder values_;
    std::uint64_t max_view_lag_;
    PlayerInput idle_;
    PlayerInput current_;
};

} // namespace timewarp::detail
