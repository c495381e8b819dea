#pragma once

#include "sync/input_coder.hpp"
#include "sync/ring.hpp"

#include <functional>

namespace timewarp::detail {

/// The game's validation: it may change the input, and returns whether to use it.
using InputCheck = std::function<bool(Player, void* input)>;

/// Where the input that a frame got came from.
enum class InputOrigin : std::uint8_t {
    as_sent,
    altered,  ///< By validation.
    rejected, ///< By validation, and so guessed.
    missing,  ///< And so guessed.
};

/// One player's inputs at the server, from their arrival to their frame. The rules must outlive it.
class InputQueue {
public:
    /// A guess follows the last input that came for `guess_frames`, and is the default from then on.
    InputQueue(const Rules& rules, Player player, Frame guess_frames);

    /// Takes the value and the view lag, if this is the first word on `frame`, which is at most
    /// history_frames() past the last take(). One that is late still improves the guesses to come.
    void offer(Frame frame, const PlayerInput& input, const InputCheck& check);

    /// The input that is waiting for `frame`, or null.
    [[nodiscard]] const PlayerInput* waiting(Frame frame) const noexcept;

    /// Overwrites `input` with what `frame`, the next to be run, is to get.
    InputOrigin take(Frame frame, PlayerInput& input);

    /// Forgets every input, for another sender, from whom frames up to `present` are late.
    void restart(Frame present);

private:
    struct Entry {
        PlayerInput input;
        InputOrigin origin = InputOrigin::missing;
    };

    [[nodiscard]] InputOrigin validate(EncodedInput& value, const InputCheck& check);
    void guess(Frame frame, PlayerInput& input);

    const InputType* type_;
    Player player_;
    Frame guess_frames_;
    Transcoder coder_;
    Ring<Entry> entries_;
    Frame taken_ = 0;
    Frame last_frame_ = -1; ///< The latest up to taken_ whose real input is known.
    PlayerInput last_;
};

} // namespace timewarp::detail
