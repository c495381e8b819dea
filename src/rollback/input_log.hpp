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
    [[nodiscard]] bool valid_value(Player player, ByteView value);
    [[nodiscard]] bool valid_join_data(ByteView data);
    [[nodiscard]] bool valid(const Command& command);
    [[nodiscard]] bool valid(Frame frame, Player player, const PlayerInput& input);
    [[nodiscard]] bool valid(Frame frame, const FrameInputs& inputs);

    void set_value(Frame frame, Player player, ByteView value, ViewLag lag);
    void guess(Frame frame, Player player);
    void join(Frame frame, Player player, ByteView data);
    void leave(Frame frame, Player player);
    [[nodiscard]] Status add_command(Frame frame, std::uint16_t type, ByteView value);
    /// These two take what is valid().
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

    /// No more will be said of these frames, which are not stale(). Their memory serves the next while it is
    /// still in the caches.
    void settle(Frame first, Frame last) noexcept;

    [[nodiscard]] UsedInputs used(Frame frame) const noexcept {
        const std::size_t place = place_of(frame);
        const auto* const values = static_cast<const std::byte*>(values_.data());
        const std::size_t before = (place != 0 ? place : static_cast<std::size_t>(span_)) - 1;
        return {&used_[place * players_], values + place * frame_bytes_, values + before * frame_bytes_,
                &shown_[place].inputs};
    }
    /// The same in the form that is sent and recorded, which is made only when it is asked for.
    [[nodiscard]] const FrameInputs& shown(Frame frame);

    /// Forgets everything. `inputs`, which may be null, are those of `frame`.
    void reset(Frame frame, const FrameInputs* inputs);

private:
    /// How much has been said of a player in a frame. The program's own values are not known to be valid().
    enum class Said : std::uint8_t { nothing, no_value, value, valid_value };

    struct Given {
        FrameInputs inputs;     ///< A player's is left over from another frame until something is said.
        std::vector<Said> said; ///< By player.

        void clear() noexcept;
    };

    static constexpr Frame no_frame = -1;

    /// The commands, and the join data of those who join, are kept here. The rest is a copy from used_.
    struct Shown {
        FrameInputs inputs;
        std::uint64_t revision = 0; ///< That of the log when the copy was made.
    };

    /// One player's part of the log that is not by frame.
    struct Seat {
        InputPredictor predictor;
        UsedInput old_basis;        ///< The last basis that the ring has dropped.
        EncodedInput accepted;      ///< The last value that was found valid. Most are like the one before.
        Frame last_said = no_frame; ///< Nothing has been said of a later frame.
    };

    /// For a frame that the ring holds, or the next. It is asked twice a frame, and so does not divide.
    [[nodiscard]] std::size_t place_of(Frame frame) const noexcept {
        const Frame place = frame - lap_start_;
        return static_cast<std::size_t>(place < 0 ? place + span_ : place);
    }

    [[nodiscard]] UsedInput& used_at(Frame frame, std::size_t player) noexcept {
        return used_[place_of(frame) * players_ + player];
    }

    /// Asks for the places that the next frames will take.
    void prefetch_next() const noexcept;
    /// Asks for what has been said of a few frames, of which more is about to be.
    void prefetch_given(Frame first) const noexcept;

    /// For changing what is said of a player, or, with the index after the last player's, of the commands.
    [[nodiscard]] Given& amend(Frame frame, std::size_t index);
    /// The same, and a player of whom nothing was said gets a blank input.
    [[nodiscard]] Given& amend_input(Frame frame, Player player);

    [[nodiscard]] const UsedInput& input_of_basis(Frame basis, std::size_t player) noexcept;

    /// Sets a value of used_ and of values_.
    void overwrite(std::size_t cell, InputValue value);

    /// Each works out one player's inputs, and tells `mismatch`, unless that is null, of those that have
    /// changed. The second is for a frame of which something has been said, and the third for the others.
    void resolve(Frame first, Frame last, std::size_t player, Mismatch* mismatch);
    void resolve_said(Frame frame, std::size_t player, const Given& given, Mismatch* mismatch);
    void predict(Frame first, Frame last, std::size_t player, Mismatch* mismatch);
    void resolve_commands(Frame frame, Mismatch* mismatch);

    Simulation* simulation_;
    const InputType* type_;
    std::size_t players_;
    std::size_t frame_bytes_; ///< Of all players' decoded values.
    ViewLag max_view_lag_;
    ValueCoder coder_;
    PlayerInput idle_;
    EncodedInput default_join_data_;
    FrameMap<Given> given_;
    Frame span_;
    std::vector<Shown> shown_;    ///< A ring. Its entries are large, so it is no longer than it must be.
    std::vector<UsedInput> used_; ///< By place in the ring, and then by player.
    ValueArray values_;           ///< The same, decoded.
    std::vector<Seat> seats_;
    Frame lap_start_ = 0; ///< The newest frame that lies at its front, up to the one after prepared_.
    Frame prepared_ = 0;
    Frame oldest_ = 0;
    Frame settled_ = no_frame;      ///< Of the frames from oldest_ to this, only what they ran with is left.
    std::vector<Frame> stale_from_; ///< By player, and last for the commands.
    bool stale_ = false;
    std::uint64_t revision_ = 1; ///< Rises whenever used_ may change.
    const UsedInput unsaid_{};
};

} // namespace timewarp::detail
