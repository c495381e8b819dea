#include "rollback/timeline_core.hpp"

#include "base/noinline.hpp"
#include "world/lifecycle.hpp"
#include "world/room.hpp"
#include "world/snapshots.hpp"

#include <timewarp/base/detail/scope_exit.hpp>

#include <algorithm>

namespace timewarp::detail {
namespace {

TimelineOptions checked(TimelineOptions options) {
    require_between("TimelineOptions::window", options.window, 1, 65'536);
    require_between("TimelineOptions::horizon", options.horizon, 1, 65'536);
    return options;
}

/// How far back a rollback, and then a revival, can reach.
Frame grave_depth(const TimelineOptions& options, const Rules& rules) noexcept {
    return options.window + std::max<Frame>(rules.options.revival_frames, 1);
}

} // namespace

/// Marks the time in which the user's code is called, and so must not call back to change the timeline.
class TimelineCore::Busy {
public:
    explicit Busy(TimelineCore& core) : core_(&core) {
        core.require_idle();
        core.busy_ = true;
    }
    Busy(const Busy&) = delete;
    Busy& operator=(const Busy&) = delete;
    ~Busy() { core_->busy_ = false; }

private:
    TimelineCore* core_;
};

TimelineCore::TimelineCore(const Timeline& timeline, std::shared_ptr<const Rules> rules,
                           TimelineOptions chosen)
    : options(checked(std::move(chosen))), clock{.tick_rate = rules->options.tick_rate},
      simulation(rules, options.role == Role::authority, options.seed, options.config.bytes()),
      store(store_of(simulation.world())),
      history(store, options.window + rules->options.max_view_lag, grave_depth(options, *rules)),
      inputs(simulation, options.window, options.horizon), facts(simulation, history, options),
      edits(simulation, options), outboxes(rules->effects.all().empty() ? 1 : options.window + 2, Outbox()),
      corrections(store), checksummer(store.schema()), listeners(timeline),
      exemptions_(store, history.graves(), grave_depth(options, *rules)), convergence_(store, history),
      mismatch_(rollback_.cause), context_{.dt = 1.0F / static_cast<float>(clock.tick_rate),
                                           .players = rules->options.max_players,
                                           .input_type = &rules->input.info,
                                           .past = &history,
                                           .simulation = &simulation},
      // A local, or a look into the past, can tell two runs apart whose states are the same.
      can_stop_early_(options.stop_early && std::ranges::all_of(rules->locals, &LocalType::scratch) &&
                      rules->options.max_view_lag == 0) {
    if (options.reserve_memory) {
        const std::size_t frames =
            frames_to_stock(store.schema(), options.window + rules->options.max_view_lag);
        history.stock(options.role == Role::client ? 2 * frames : frames); // Facts are a second phase.
        inputs.stock(frames + static_cast<std::size_t>(std::min(clock.tick_rate, 256))); // Some come early.
        if (options.role == Role::client) facts.stock(frames);
    }
    rules_of(rollback_.cause) = std::move(rules);
}

void TimelineCore::prepare_for_change() {
    const Busy busy(*this);
    if (!std::exchange(pending_undone_, false)) return;
    edits.apply(clock.newest + 1);
    if (exemptions_pending_) exemptions_.put_back();
}

void TimelineCore::reconcile() {
    prepare_for_change();
    const Busy busy(*this);
    inputs.revise(mismatch_);
    if (facts.stale()) facts.check(clock.frame, mismatch_);
    if (requested_) {
        facts.recall(frame_of(*requested_));
        mismatch_.request(*std::exchange(requested_, std::nullopt));
    }
    if (broken_off_) mismatch_.request(next_phase_);
    if (mismatch_) roll_back();
    announce_confirmed();
}

void TimelineCore::run_fresh_frame() {
    const Busy busy(*this);
    const Frame frame = clock.newest + 1;
    inputs.prepare(frame);
    // No log holds these, so they are copied in case the frame is undone.
    exemptions_pending_ = exemptions_.pending();
    if (exemptions_pending_) exemptions_.remember(clock.newest);

    ScopeExit unless_whole([this] { break_off(); });
    pending_undone_ = true;
    run_systems(frame, false);
    pending_undone_ = false;
    history.slide();
    history.keep(systems_of(frame));
    next_phase_ = facts_of(frame);
    clock.frame = clock.newest = frame;
    clock.oldest = std::max(clock.oldest, frame - options.window);
    inputs.advance_to(frame, clock.oldest);
    facts.advance_to(frame, clock.oldest);
    edits.advance_to(clock.oldest);
    prefetch_object(outboxes[frame + 1]);
    ++stats.frames;
    end_frame(frame);
    unless_whole.release();

    exemptions_.tidy(frame);
    listeners.tell(&TimelineListener::on_simulated, false);
}

void TimelineCore::request_rollback(Frame frame) noexcept {
    if (frame < clock.newest) requested_ = std::min(requested_.value_or(after(frame)), after(frame));
}

void TimelineCore::confirm(Frame frame) {
    const Busy busy(*this);
    final_ = std::max(final_, frame);
    if (!inputs.stale() && !facts.stale() && !mismatch_ && !broken_off_) announce_confirmed();
}

void TimelineCore::announce_effects(Frame through, std::span<const EmittedEffect> effects) {
    const Busy busy(*this);
    listeners.tell(&TimelineListener::on_authority_effects, through, effects);
}

void TimelineCore::reset(const SnapshotData& snapshot, const FrameInputs* frame_inputs) {
    prepare_for_change();
    const Busy busy(*this);
    listeners.tell(&TimelineListener::on_rewinding);
    if (!remembered_) corrections.remember();

    const Frame frame = snapshot.frame;
    history.clear(frame);
    inputs.reset(frame, frame_inputs);
    facts.reset(snapshot);
    outboxes[frame].clear();
    exemptions_.reset();
    mismatch_.clear();
    requested_.reset();
    broken_off_ = remembered_ = false;
    next_phase_ = after(frame);
    clock.frame = clock.newest = clock.oldest = frame;
    clock.confirmed = final_ = frame - 1;

    apply_snapshot(store, snapshot, [&](Entity entity) { create(store, entity); });
    edits.reset();
    {
        const ScopeExit for_good([this] { store.forget_journals(); });
        simulation.settle(snapshot.coverage.unsent);
    }
    stats.corrections += corrections.compare(frame);
    listeners.tell(&TimelineListener::on_reset);
}

Status TimelineCore::reach_of_fact(Frame frame) const {
    require_idle();
    if (frame < clock.oldest || frame <= final_) return Status::too_old;
    return frame > clock.newest + options.horizon ? Status::too_far : Status::ok;
}

Status TimelineCore::reach_of_input(Frame frame) const {
    const Status status = reach_of_fact(frame);
    return frame == clock.oldest ? Status::too_old : status;
}

void TimelineCore::roll_back() {
    const Phase first = mismatch_.first();
    const Frame settled = std::max(mismatch_.last_changed(), facts.last_unsettled());
    rollback_.frame = clock.newest;
    rollback_.first_changed = frame_of(first);
    rollback_.replayed_frames = 0;
    rolled_back_ = true;
    if (!remembered_) {
        listeners.tell(&TimelineListener::on_rewinding);
        corrections.remember();
        exemptions_.remember(clock.newest);
        remembered_ = true;
    }
    exemptions_.rescue(first);

    ScopeExit unless_whole([this] { break_off(); });
    mismatch_.clear();
    restore(first);
    replay(first, can_stop_early_ ? std::optional(settled) : std::nullopt);
    edits.apply(clock.newest + 1);
    unless_whole.release();

    broken_off_ = remembered_ = false;
    exemptions_.put_back();
    stats.corrections += corrections.compare(clock.newest);
    listeners.tell(&TimelineListener::on_corrected, rollback_);
}

void TimelineCore::restore(Phase first) {
    Locals& locals = simulation.locals();
    store.abandon();
    history.rewind(first, locals.changed());
    next_phase_ = first;
    clock.frame = frame_of(first - 1);
    locals.tell();
    locals.load();
}

void TimelineCore::replay(Phase first, std::optional<Frame> may_stop_from) {
    const RollbackCause& cause = rollback_.cause;
    convergence_.begin();
    if (cause.kind == RollbackCause::Kind::value || cause.kind == RollbackCause::Kind::existence) {
        convergence_.suspect(cause.type, cause.entity);
    }
    if (first == facts_of(clock.frame)) end_frame(clock.frame);

    while (clock.frame < clock.newest) {
        if (may_stop_from && clock.frame >= *may_stop_from && convergence_.reached(clock.frame)) {
            history.fast_forward(next_phase_);
            stats.spared_frames += static_cast<std::uint64_t>(clock.newest - clock.frame);
            clock.frame = clock.newest;
            next_phase_ = after(clock.newest);
            return;
        }
        const Frame frame = clock.frame + 1;
        history.begin_replayed_frame(systems_of(frame));
        edits.apply(frame);
        run_systems(frame, true);
        history.keep(systems_of(frame));
        next_phase_ = facts_of(frame);
        clock.frame = frame;
        if (rollback_.replayed_frames++ == 0) ++stats.rollbacks;
        ++stats.resimulated_frames;
        end_frame(frame);
        listeners.tell(&TimelineListener::on_simulated, true);
    }
    history.finish();
}

inline void TimelineCore::run_systems(Frame frame, bool replaying) {
    Outbox& outbox = outboxes[frame];
    outbox.clear();
    context_.frame = frame;
    context_.replaying = replaying;
    context_.used = inputs.used(frame);
    context_.outbox = &outbox;
    if (!listeners.follow_systems()) return simulation.run_frame(context_, nullptr);
    const auto tell = [this](std::string_view name) { listeners.tell_of_system(name); };
    const Simulation::AfterSystem after_system(tell);
    simulation.run_frame(context_, &after_system);
}

void TimelineCore::end_frame(Frame frame) {
    if (facts.any_for(frame)) apply_facts(frame);
    next_phase_ = after(frame);
}

TIMEWARP_NOINLINE void TimelineCore::apply_facts(Frame frame) {
    history.journal_again();
    facts.apply(frame, [this](Entity entity) { exemptions_.serve_revived(entity); });
    history.keep(facts_of(frame));
}

void TimelineCore::announce_confirmed() {
    if (final_ == clock.confirmed) return;
    const Frame first = std::max(std::exchange(clock.confirmed, final_) + 1, clock.oldest);
    if (first > final_) return;
    inputs.settle(first, final_);
    facts.settle(first, final_);
    listeners.tell(&TimelineListener::on_confirmed, first, final_);
}

void TimelineCore::break_off() noexcept {
    simulation.locals().note_everything();
    history.abandon(next_phase_);
    simulation.locals().note_everything();
    history.finish();
    broken_off_ = true;
}

void TimelineCore::fail_busy() {
    fail("a system, hook or listener tried to change the timeline that is running it. Note what it wants, "
         "and do ",
         "that after advance() returns.");
}

} // namespace timewarp::detail
