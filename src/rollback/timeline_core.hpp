#pragma once

#include "game/simulation.hpp"
#include "rollback/convergence.hpp"
#include "rollback/corrections.hpp"
#include "rollback/edit_log.hpp"
#include "rollback/exemptions.hpp"
#include "rollback/fact_log.hpp"
#include "rollback/history.hpp"
#include "rollback/input_log.hpp"
#include "rollback/listeners.hpp"
#include "world/checksum.hpp"

#include <timewarp/rollback/timeline.hpp>

#include <optional>

namespace timewarp::detail {

/// The parts of a Timeline, and the order in which they move. Timeline and Editor check arguments and hand
/// them to the parts.
class TimelineCore {
public:
    TimelineCore(const Timeline& timeline, std::shared_ptr<const Rules> rules, TimelineOptions chosen);

    /// Like require_idle(). It also makes again the pending edits that an exception in a fresh frame undid.
    void prepare_for_change();

    void reconcile();
    void run_fresh_frame();
    void request_rollback(Frame frame) noexcept;
    void confirm(Frame frame);
    void announce_effects(Frame through, std::span<const EmittedEffect> effects);
    void reset(const SnapshotData& snapshot, const FrameInputs* frame_inputs);

    /// Misuse if a system, a hook or a listener is running.
    void require_idle() const {
        if (busy_) fail_busy();
    }
    [[nodiscard]] bool busy() const noexcept { return busy_; }

    /// Whether a fact for `frame` can be taken, and whether an input can.
    [[nodiscard]] Status reach_of_fact(Frame frame) const;
    [[nodiscard]] Status reach_of_input(Frame frame) const;

    [[nodiscard]] bool holds(Frame frame) const noexcept {
        return frame >= clock.oldest && frame <= clock.frame;
    }
    [[nodiscard]] const Schema& schema() const noexcept { return store.schema(); }
    [[nodiscard]] const Rollback* last_rollback() const noexcept {
        return rolled_back_ ? &rollback_ : nullptr;
    }

    const TimelineOptions options;
    GameClock clock;
    TimelineStats stats;
    Simulation simulation;
    Store& store;
    History history;
    InputLog inputs;
    FactLog facts;
    EditLog edits;
    FrameRing<Outbox> outboxes; ///< In a game without effects, one serves every frame.
    Corrections corrections;
    Checksummer checksummer;
    Listeners listeners;

private:
    class Busy;

    void roll_back();
    void restore(Phase first);
    void replay(Phase first, std::optional<Frame> may_stop_from);
    void run_systems(Frame frame, bool replaying);
    void end_frame(Frame frame);
    void apply_facts(Frame frame);
    void announce_confirmed();

    /// After an exception: drops the phase that was under way, and leaves the rest to the next reconcile.
    void break_off() noexcept;

    [[noreturn]] static void fail_busy();

    Exemptions exemptions_;
    Convergence convergence_;
    Rollback rollback_;
    Mismatch mismatch_;
    FrameContext context_; ///< Of the frame that is running, or last ran.
    bool can_stop_early_;
    Phase next_phase_ = after(0);
    std::optional<Phase> requested_;
    Frame final_ = -1;        ///< What confirm() has said, which the clock shows once it is reconciled.
    bool broken_off_ = false; ///< The next reconcile must resume at next_phase_.
    bool remembered_ = false; ///< Corrections and exemptions hold the world before an unfinished rollback.
    bool pending_undone_ = false;
    bool exemptions_pending_ = false;
    bool rolled_back_ = false;
    bool busy_ = false;
};

} // namespace timewarp::detail
