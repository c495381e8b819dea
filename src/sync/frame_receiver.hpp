#pragma once

#include "sync/frame_run.hpp"
#include "sync/input_sender.hpp"
#include "sync/protocol.hpp"
#include "sync/ring.hpp"

#include <algorithm>

namespace timewarp::detail {

/// An input that the authority holds for a frame that it has yet to make.
struct RelayedInput {
    Frame frame;
    Player player;
    PlayerInput input; ///< With no flag set.
};

/// The inputs that a reader has sent, which a run may leave out.
struct OwnInputs {
    std::span<const Player> players{}; ///< By column.
    const InputSender* sent = nullptr;
};

/// Puts the authority's frames together from runs that come in any order. The rules must outlive it.
class FrameReceiver {
public:
    /// The runs of a `lean` match hold edits.
    explicit FrameReceiver(const Rules& rules, bool lean = false);

    /// While a state is on its way, the frames that follow it are kept, for up to 16 times as long as others.
    void keep_from(std::optional<Frame> frame) noexcept { keep_from_ = frame; }

    /// Reads a run that ends at `last`.
    [[nodiscard]] Reading read(BitReader& in, Frame last, const OwnInputs& own);

    /// Null for a frame that has not come, or came long ago.
    [[nodiscard]] const ConfirmedFrame* find(Frame frame) const noexcept;
    /// Whether waiting for a frame that has not come is in vain.
    [[nodiscard]] bool given_up(Frame frame) const noexcept;

    /// Each comes once, and may have been overtaken by its frame.
    [[nodiscard]] std::span<const RelayedInput> relayed() const noexcept {
        return {relayed_.data(), relayed_count_};
    }
    void clear_relayed() noexcept { relayed_count_ = 0; }

private:
    struct Slot {
        ConfirmedFrame frame;
        bool whole = false;
    };

    struct Stretch {
        Frame first = 0;
        Frame last = -1;

        /// How many frames at the start of `run` lie in this.
        [[nodiscard]] Frame lead_of(Stretch run) const noexcept {
            return first <= run.first ? std::clamp(last, run.first - 1, run.last) - run.first + 1 : 0;
        }
        /// Takes in a run that ends later, or, if there is a gap before it, becomes it.
        void follow(Stretch run) noexcept {
            if (run.last > last)
                *this = {run.first > last + 1 ? run.first : std::min(first, run.first), run.last};
        }
    };

    [[nodiscard]] Slot blank_slot(std::size_t players) const;
    void make_room(Frame last);
    void prefetch_after(Frame frame) const noexcept;
    /// The frames of the run that is being read, each null if it is not wanted.
    void open_slots(Frame first, Frame last);
    /// The open frames follow the first `known` of the run.
    void read_column(BitReader& in, Player player, Frame first, Frame known, const PlayerInput& before);
    void relay(Frame frame, Player player, const PlayerInput& input);
    [[nodiscard]] bool copy_own(const OwnInputs& own, std::size_t column, Frame first);
    [[nodiscard]] bool forgotten(Frame frame) const noexcept { return frame <= newest_ - slots_.capacity(); }

    InputCoder inputs_;
    HappeningCoder happenings_;
    Frame history_;
    Ring<Slot> slots_;
    EditRoom edit_room_;
    std::vector<Slot*> open_;
    Stretch held_; ///< The latest frames that have all come.
    Frame newest_ = -1;
    Frame abandoned_ = -1;
    std::optional<Frame> keep_from_;
    std::vector<RelayedInput> relayed_; ///< Those past the count are kept for their memory.
    std::size_t relayed_count_ = 0;
    std::vector<Frame> relayed_through_; ///< By player.
};

} // namespace timewarp::detail
