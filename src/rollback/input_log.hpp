#pragma once

#include "game/simulation.hpp"
#include "rollback/frame_map.hpp"
#include "rollback/input_predictor.hpp"
#include "rollback/mismatch.hpp"

#include <timewarp/base/status.hpp>

#include <vector>

namespace timewarp::detail {

/// What has been said of each frame's inputs, and what each frame in the window is run with, gaps filled.
/// The caller checks that frames are in reach and that players exist.
class InputLog {
public:
    InputLog(Simulation& simulation, Frame window, Frame horizon);

    [[nodiscard]] ValueCoder& coder() noexcept { return coder_; }

    void stock(std::size_t frames) {
        given_.stock(frames, [](Given&) {});
    }

    /// Whether bytes from outside are what a timeline of this game could have made.
    [[nodiscard]] bool valid_value(ByteView value);
    [[nodiscard]] bool valid_join_data(ByteView data);
    [[nodiscard]] bool valid(const Command& command);
    [[nodiscard]] bool valid(const PlayerInput& input);
    [[nodiscard]] bool valid(const FrameInputs& inputs);

    void set_value(Frame frame, Player player, ByteView value, ViewLag lag);
    void guess(Frame frame, Player player);
    void join(Frame frame, Player player, ByteView data);
    void leave(Frame frame, Player player);
    [[nodiscard]] Status add_command(Frame frame, std::uint16_t type, ByteView value);
    void set(Frame frame, Player player, const PlayerInput& input);
    void set(Frame frame, const FrameInputs& inputs);

    [[nodiscard]] bool missing(Frame frame, Player player) const noexcept;

    /// Whether something has been said of a frame that is prepared, since the last revise().
    [[nodiscard]] bool stale() const noexcept { return stale_; }

    /// Brings the prepared frames up to date, and notes where that contradicts them.
    void revise(Mismatch& mismatch);

    /// Works out the inputs of the frame after `prepared`. It counts as prepared once advance_to() says so.
    void prepare(Frame frame);
    void advance_to(Frame prepared, Frame oldest) noexcept;

    [[nodiscard]] const UsedInputs& used(Frame frame) const noexcept { return used_[place_of(frame)]; }

    /// Forgets everything. `inputs`, which may be null, are those of `frame`.
    void reset(Frame frame, const FrameInputs* inputs);

private:
    /// How much has been said of a player in a frame.
    enum class Said : std::uint8_t { nothing, no_value, value };

    struct Given {
        FrameInputs inputs;     ///< A player's is left over from another frame until something is said.
        std::vector<Said> said; ///< By player.

        void clear() noexcept;
    };

    /// One player's part of the log that is not by frame.
    struct Seat {
        InputPredictor predictor;
        PlayerInput old_basis; ///< The last basis that the ring has dropped.
    };

    /// For a frame that the ring holds, or the next. It is asked twice a frame, and so does not divide.
    [[nodiscard]] std::size_t place_of(Frame frame) const noexcept {
        const Frame place = frame - lap_start_;
        return static_cast<std::size_t>(place < 0 ? place + span_ : place);
    }

    [[nodiscard]] Given blank_given() const;
    [[nodiscard]] UsedInputs blank_used() const;

    /// For changing what is said of a player, or, with the index after the last player's, of the commands.
    [[nodiscard]] Given& amend(Frame frame, std::size_t index);
    [[nodiscard]] PlayerInput& amend_input(Frame frame, Player player);

    /// The frame whose input the player's missing ones are predicted from, as `frame` leaves it.
    [[nodiscard]] Frame& basis_after(Frame frame, std::size_t player) noexcept {
        return bases_[place_of(frame) * players_ + player];
    }
    [[nodiscard]] const PlayerInput& input_of_basis(Frame basis, std::size_t player) const noexcept;

    /// Works out one player's inputs, and tells `mismatch`, unless that is null, of those that have changed.
    void resolve(Frame first, Frame last, std::size_t player, Mismatch* mismatch);
    void resolve_commands(Frame frame, Mismatch* mismatch);
    /// Has `frame` run with the flags of `said`, and this value and lag.
    void use(Frame frame, std::size_t player, const PlayerInput& said, const InputValue& value,
             ViewLag view_lag, Mismatch* mismatch);

    Simulation* simulation_;
    const InputType* type_;
    std::size_t players_;
    ViewLag max_view_lag_;
    ValueCoder coder_;
    Encoded neutral_;
    Encoded default_join_data_;
    FrameMap<Given> given_;
    Frame span_;
    std::vector<UsedInputs> used_; ///< A ring. Its entries are large, so it is no longer than it must be.
    std::vector<Frame> bases_;     ///< By place in the ring, and then by player.
    std::vector<Seat> seats_;
    Frame lap_start_ = 0; ///< The newest frame that lies at its front, up to the one after prepared_.
    Frame prepared_ = 0;
    std::vector<Frame> stale_from_; ///< By player, and last for the commands.
    bool stale_ = false;
    const PlayerInput unsaid_{};
};

} // namespace timewarp::detail
