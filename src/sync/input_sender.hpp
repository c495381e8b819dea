#pragma once

#include "sync/input_coder.hpp"
#include "sync/ring.hpp"

namespace timewarp::detail {

/// This machine's own inputs: one column for each of its players, sent again in every packet until the other
/// end has them or no longer needs them.
class InputSender {
public:
    /// The rules must outlive it.
    InputSender(const Rules& rules, std::size_t columns);

    /// Makes room for the inputs of `frame`, which must be past newest(). Frames that it skips get none.
    [[nodiscard]] std::span<PlayerInput> add(Frame frame);
    /// The latest frame that was added, or -1.
    [[nodiscard]] Frame newest() const noexcept { return newest_; }
    /// Null for a frame that got none, or long ago.
    [[nodiscard]] const PlayerInput* find(Frame frame, std::size_t column) const noexcept;

    /// Inputs up to `frame` need not be sent again.
    void settle(Frame frame) noexcept { first_wanted_ = std::max(first_wanted_, frame + 1); }

    /// Writes the unsettled frames, and the newest in any case. If they would take the packet past
    /// `end_bits`, the oldest are left out; that one frame does not fit is misuse. There must have been an
    /// add().
    void write(BitWriter& out, std::size_t end_bits);

private:
    void write_from(BitWriter& out, Frame first);

    InputCoder coder_;
    std::size_t columns_;
    Frame longest_run_;
    Ring<std::vector<PlayerInput>> frames_;
    Frame newest_ = -1;
    Frame first_wanted_ = 0;
};

/// Takes a frame, a column and the input.
using InputRunSink = FunctionRef<void(Frame, std::size_t, const PlayerInput&)>;

/// Reads what InputSender::write() wrote, and returns its last frame. `in` is refused if it has another
/// number of columns, or goes more than history_frames() past `present`.
Frame read_input_run(BitReader& in, InputCoder& coder, std::size_t columns, Frame present, int tick_rate,
                     InputRunSink sink);

} // namespace timewarp::detail
