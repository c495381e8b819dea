#include "rollback/timeline_core.hpp"
#include "world/snapshots.hpp"

namespace timewarp {

const GameClock& Timeline::clock() const noexcept {
    return core_->clock;
}

const TimelineOptions& Timeline::options() const noexcept {
    return core_->options;
}

const TimelineStats& Timeline::stats() const noexcept {
    return core_->stats;
}

const World& Timeline::world() const noexcept {
    return core_->simulation.world();
}

const void* Timeline::local(const TypeKey& type) const {
    return core_->simulation.locals().find(type);
}

const detail::CorrectionList& Timeline::correction_list(const TypeKey& type) const {
    return core_->corrections.of(core_->schema().at(type));
}

const Rollback* Timeline::last_rollback() const noexcept {
    return core_->last_rollback();
}

std::optional<DespawnMarker> Timeline::despawn_marker(Entity entity) const {
    if (world().alive(entity)) return std::nullopt;
    const auto found = core_->history.graves().find(entity, 0, frame() + 1);
    if (!found) return std::nullopt;
    return DespawnMarker(core_->schema(), *found->graves, *found->grave, found->frame);
}

const FrameInputs* Timeline::inputs(Frame frame) const {
    return core_->holds(frame) ? &core_->inputs.shown(frame) : nullptr;
}

bool Timeline::input_missing(Frame frame, Player player) const noexcept {
    if (player < 0 || player >= core_->simulation.rules()->options.max_players) return true;
    return core_->inputs.missing(frame, player);
}

std::span<const Edit> Timeline::edits(Frame frame) const noexcept {
    return core_->edits.of(frame);
}

void Timeline::append_effects(Frame frame, std::vector<EmittedEffect>& effects) const {
    const detail::Outbox* outbox = detail::effects_of(*this, frame);
    if (outbox == nullptr) return;
    for (const detail::Outbox::Record& emission : outbox->all()) {
        if (!core_->simulation.rules()->effects.all()[emission.type].effect.replicated) continue;
        effects.push_back({frame, emission.type, emission.key, Encoded(outbox->value(emission))});
    }
}

const void* Timeline::find_at(Frame frame, Entity entity, const TypeKey& type) const {
    return detail::past_value(*core_, frame, entity, type);
}

std::optional<std::uint64_t> Timeline::checksum(Frame frame, const Coverage& coverage) const {
    if (!core_->holds(frame)) return std::nullopt;
    return core_->checksummer([&](detail::TypeId type) { return core_->history.view(frame, type); },
                              coverage);
}

std::optional<Snapshot> Timeline::snapshot(Frame frame, const Coverage& coverage) const {
    Snapshot taken = detail::make_snapshot(core_->store.shared_schema());
    if (!snapshot_into(taken, frame, coverage)) return std::nullopt;
    return taken;
}

bool Timeline::snapshot_into(Snapshot& snapshot, Frame frame, const Coverage& coverage) const {
    if (!core_->holds(frame)) return false;
    detail::SnapshotData& data = detail::data_of(snapshot);
    const auto state = [&](detail::TypeId type) { return core_->history.view(frame, type); };
    if (data.schema == core_->store.shared_schema()) {
        detail::take_snapshot(data, frame, coverage, state);
    } else {
        detail::SnapshotData ours(core_->store.shared_schema());
        detail::take_snapshot(ours, frame, coverage, state);
        data = std::move(ours);
    }
    return true;
}

Snapshot Timeline::blank_snapshot(Frame frame, const Coverage& coverage) const {
    if (!detail::frame_in_range(frame)) {
        detail::fail("a snapshot's frame must be from 0 to below 2^48, not ", std::to_string(frame), ".");
    }
    std::vector<detail::SnapshotColumn> defaults;
    for (const detail::StateType& type : core_->schema().types()) {
        defaults.push_back({{}, detail::ValueArray(type.info)});
        detail::SnapshotColumn& column = defaults.back();
        if (!type.resource() || !type.info.codec) continue;
        column.ids.push_back(detail::resource_row);
        void* const value = column.values.append_default();
        if (type.rounds()) type.info.codec->round(value);
    }
    Snapshot blank = detail::make_snapshot(core_->store.shared_schema());
    detail::take_snapshot(detail::data_of(blank), frame, coverage,
                          [&](detail::TypeId type) { return defaults[type].view(); });
    return blank;
}

namespace detail {

const void* past_value(const TimelineCore& core, Frame frame, Entity entity, const TypeKey& type) {
    const TypeId id = core.schema().at(type).id;
    core.store.merge(); // or a later read could move the value
    return core.holds(frame) ? core.history.find(frame, entity, id) : nullptr;
}

const void* stated_value(const TimelineCore& core, Frame frame, Entity entity, const TypeKey& type) {
    return core.facts.stated(frame, core.schema().at(type), entity);
}

const std::shared_ptr<const Rules>& rules_of(const Timeline& timeline) noexcept {
    return timeline.core_->simulation.rules();
}

const Outbox* effects_of(const Timeline& timeline, Frame frame) noexcept {
    return timeline.core_->holds(frame) ? &timeline.core_->outboxes[frame] : nullptr;
}

bool overruled(const Timeline& timeline, Frame frame) noexcept {
    return !timeline.core_->holds(frame) || timeline.core_->history.wrote(facts_of(frame));
}

ColumnView column_of(const Timeline& timeline, Frame frame, TypeId type) {
    if (!timeline.core_->holds(frame)) fail("the window does not hold frame ", std::to_string(frame), ".");
    timeline.core_->store.merge();
    return timeline.core_->history.view(frame, type);
}

} // namespace detail
} // namespace timewarp
