#include "rollback/fact_log.hpp"

#include "rollback/fact_check.hpp"
#include "world/covered.hpp"
#include "world/lifecycle.hpp"
#include "world/snapshots.hpp"

#include <timewarp/base/detail/scope_exit.hpp>

#include <algorithm>

namespace timewarp::detail {

FactLog::FactLog(Simulation& simulation, const History& history, const TimelineOptions& options)
    : simulation_(&simulation), store_(&store_of(simulation.world())), history_(&history),
      window_(options.window), tolerant_(!options.ignore_tolerances),
      facts_(options.window + options.horizon + 2, FrameFacts(snapshots_)),
      given_up_(options.window + 1, never) {}

void FactLog::add(Frame frame, const StateType& type, Entity entity, const void* value) {
    if (value == nullptr) {
        const bool gone = type.id == store_->schema().alive();
        amend(frame).add({gone ? Fact::Kind::gone : Fact::Kind::absence, type.id, entity}, {});
        return;
    }
    ValueCoder& coder = simulation_->state_coders()[type.id];
    const ByteView bytes = coder.encode(type.rounds() ? coder.rounded(value) : value, Precision::exact);
    amend(frame).add({Fact::Kind::value, type.id, entity}, bytes);
}

Status FactLog::add(const SnapshotData& like, FunctionRef<void(SnapshotData&)> fill) {
    if (FrameFacts* facts = facts_.find(like.frame); facts != nullptr) {
        const auto others = std::ranges::count_if(facts->snapshots(), [&](const FrameFacts::Whole& whole) {
            return whole.snapshot->coverage != like.coverage;
        });
        if (static_cast<std::size_t>(others) >= max_snapshots_per_frame) return Status::full;
    }
    if (stock_) stock_->top_up(snapshots_, like);
    SnapshotData* snapshot = fill_spare(fill);
    amend(snapshot->frame).add(snapshot);
    return Status::ok;
}

SnapshotData* FactLog::fill_spare(FunctionRef<void(SnapshotData&)> fill) {
    SnapshotData* snapshot =
        snapshots_.take([this] { return std::make_unique<SnapshotData>(store_->shared_schema()); }, false);
    ScopeExit give_back([&] { snapshots_.give(snapshot); });
    fill(*snapshot);
    give_back.release();
    return snapshot;
}

void FactLog::check(Frame now, Mismatch& mismatch) {
    for (Frame frame = unchecked_from_; frame <= std::min(now, facts_.last()); ++frame) {
        FrameFacts* facts = facts_.find(frame);
        if (facts == nullptr || mismatch.spans(facts_of(frame))) continue;
        FactCheck check(store_->schema(), *history_, frame, tolerant_, mismatch);
        check(*facts, simulation_->state_coders());
        if (check.tolerated()) last_unsettled_ = std::max(last_unsettled_, frame);
    }
    unchecked_from_ = never;
}

void FactLog::apply(Frame frame, FunctionRef<void(Entity)> revived) {
    FrameFacts& facts = *facts_.find(frame);
    const Frame died_since = frame - simulation_->rules()->options.revival_frames + 1;
    const auto current = [&](const Graves::Grave& grave) {
        return history_->graves().find(grave.entity, died_since, frame)->grave == &grave;
    };
    facts.apply(*store_, simulation_->state_coders(), [&](Entity entity) {
        last_unsettled_ = std::max(last_unsettled_, frame);
        if (const auto found = history_->graves().find(entity, died_since, frame)) {
            revive(*store_, *found->graves, *found->grave, current, revived);
        } else {
            create(*store_, entity);
        }
    });
    simulation_->settle(std::ranges::any_of(
        facts.snapshots(), [](const FrameFacts::Whole& whole) { return whole.snapshot->coverage.unsent; }));
}

const void* FactLog::stated(Frame frame, const StateType& type, Entity entity) const {
    if (given_up(frame)) {
        store_->merge(); // or a later read could move the value
        const Coverage usual;
        const Covered covered(store_->schema(), usual, std::span<const Entity>());
        return covered(type) && covered(entity) ? history_->find(frame, entity, type.id) : nullptr;
    }
    FrameFacts* facts = facts_.find(frame);
    if (facts == nullptr || facts->find(entity, store_->schema().alive()) != nullptr) return nullptr;
    if (const FrameFacts::Record* fact = facts->find(entity, type.id)) {
        if (fact->kind != Fact::Kind::value) return nullptr;
        return simulation_->state_coders()[type.id].decode(facts->value(*fact), Precision::exact);
    }
    for (std::size_t i = facts->snapshots().size(); i-- > 0;) {
        const SnapshotData& snapshot = *facts->snapshots()[i].snapshot;
        const Covered covered(store_->schema(), snapshot.coverage, std::span<const Entity>());
        if (covered(type) && covered(entity)) return snapshot.columns[type.id].view().find(entity);
    }
    return nullptr;
}

void FactLog::settle(Frame first, Frame last) noexcept {
    // Without a stock, the pool would be left short for a run of mispredictions, and would allocate then.
    if (!stock_ || !stock_->suffices_for(window_ + 1)) return;
    for (Frame frame = first; frame <= last; ++frame) {
        const FrameFacts* facts = facts_.find(frame);
        if (facts == nullptr || !facts->in_history()) continue;
        facts_.erase(frame);
        given_up_[frame] = frame;
    }
}

void FactLog::recall(Frame first) {
    for (Frame frame = first; frame <= newest_; ++frame) {
        if (!given_up(frame)) continue;
        facts_.obtain(frame).add(fill_spare([&](SnapshotData& spare) {
            take_snapshot(spare, frame, {}, [&](TypeId type) { return history_->view(frame, type); });
        }));
        given_up_[frame] = never;
    }
}

void FactLog::advance_to(Frame newest, Frame oldest) noexcept {
    newest_ = newest;
    facts_.erase(oldest - 1);
}

void FactLog::reset(const SnapshotData& start) noexcept {
    if (stock_) stock_->note(start);
    facts_.clear();
    std::ranges::fill(given_up_, never);
    newest_ = last_unsettled_ = start.frame;
    unchecked_from_ = never;
}

void FactLog::stock(std::size_t frames) {
    facts_.stock(frames, [](FrameFacts& facts) { facts.make_room_for_snapshots(); });
    stock_.emplace(store_->shared_schema(), frames);
}

FrameFacts& FactLog::amend(Frame frame) {
    if (frame <= newest_) unchecked_from_ = std::min(unchecked_from_, frame);
    return facts_.obtain(frame);
}

} // namespace timewarp::detail
