#include "rollback/timeline_core.hpp"
#include "world/snapshots.hpp"

#include <timewarp/game/game.hpp>

namespace timewarp {
namespace {

using detail::TimelineCore;

/// Calls `take` if the frame and the player can have an input.
template <class Take> Status take_input(TimelineCore& core, Frame frame, Player player, const Take& take) {
    if (const Status status = core.reach_of_input(frame); status != Status::ok) return status;
    if (player < 0 || player >= core.simulation.rules()->options.max_players) return Status::no_such_player;
    if constexpr (std::is_void_v<decltype(take())>) {
        take();
        return Status::ok;
    } else {
        return take() ? Status::ok : Status::malformed;
    }
}

Status take_fact(TimelineCore& core, Frame frame, const detail::StateType& type, Entity entity,
                 const void* value) {
    if (type.tracking == Tracking::none) {
        detail::fail("\"", type.name, "\" does not roll back, so it has no facts. Change it through edit().");
    }
    if (type.resource() == static_cast<bool>(entity)) {
        detail::fail(
            "a fact needs an entity, and one on a resource the null entity. Check where it came from.");
    }
    const Status status = core.reach_of_fact(frame);
    if (status == Status::ok) core.facts.add(frame, type, entity, value);
    return status;
}

void reset_to(TimelineCore& core, const detail::SnapshotData& snapshot, const FrameInputs* inputs) {
    if (snapshot.schema == core.store.shared_schema()) return core.reset(snapshot, inputs);
    detail::SnapshotData ours(core.store.shared_schema());
    detail::copy_snapshot(ours, snapshot);
    core.reset(ours, inputs);
}

} // namespace

Timeline::Timeline(const Game& game, TimelineOptions options)
    : core_(std::make_unique<TimelineCore>(*this, detail::rules_of(game), std::move(options))) {}

Timeline::Timeline(Timeline&& other) noexcept {
    *this = std::move(other);
}

Timeline& Timeline::operator=(Timeline&& other) noexcept {
    core_ = std::move(other.core_);
    if (core_) core_->listeners.set_timeline(*this);
    return *this;
}

Timeline::~Timeline() = default;

void Timeline::reconcile() {
    core_->require_idle();
    core_->corrections.clear();
    core_->reconcile();
}

void Timeline::advance() {
    reconcile();
    core_->run_fresh_frame();
}

void Timeline::catch_up() {
    core_->reconcile();
    core_->run_fresh_frame();
}

Status Timeline::request_rollback(Frame frame) {
    core_->require_idle();
    if (frame < clock().oldest) return Status::too_old;
    if (frame > clock().newest) return Status::too_far;
    core_->request_rollback(frame);
    return Status::ok;
}

Status Timeline::confirm(Frame frame) {
    if (frame > clock().newest) return Status::too_far;
    core_->confirm(frame);
    return Status::ok;
}

Status Timeline::reset(const Snapshot& snapshot, const FrameInputs& inputs) {
    core_->require_idle();
    if (!core_->inputs.valid(snapshot.frame(), inputs)) return Status::malformed;
    reset_to(*core_, detail::data_of(snapshot), &inputs);
    return Status::ok;
}

void Timeline::reset(const Snapshot& snapshot) {
    reset_to(*core_, detail::data_of(snapshot), nullptr);
}

Status Timeline::set_input(Frame frame, Player player, const TypeKey& type, const void* value, ViewLag lag) {
    if (type != core_->simulation.rules()->input.info.key) detail::fail_input_type(type);
    detail::InputLog& log = core_->inputs;
    return take_input(*core_, frame, player,
                      [&] { log.set_value(frame, player, log.coder().encode(value), lag); });
}

Status Timeline::set_input_encoded(Frame frame, Player player, ByteView value, ViewLag lag) {
    return take_input(*core_, frame, player, [&] {
        const bool valid = core_->inputs.valid_value(player, value);
        if (valid) core_->inputs.set_value(frame, player, value, lag);
        return valid;
    });
}

Status Timeline::guess_input(Frame frame, Player player) {
    return take_input(*core_, frame, player, [&] { core_->inputs.guess(frame, player); });
}

Status Timeline::join(Frame frame, Player player) {
    return join_encoded(frame, player, {});
}

Status Timeline::join(Frame frame, Player player, const TypeKey& type, const void* data) {
    detail::require_join_data(*core_->simulation.rules(), type);
    return take_input(*core_, frame, player, [&] {
        core_->inputs.join(frame, player, core_->simulation.join_coder().encode(data));
    });
}

Status Timeline::join_encoded(Frame frame, Player player, ByteView data) {
    return take_input(*core_, frame, player, [&] {
        const bool valid = core_->inputs.valid_join_data(data);
        if (valid) core_->inputs.join(frame, player, data);
        return valid;
    });
}

Status Timeline::leave(Frame frame, Player player) {
    return take_input(*core_, frame, player, [&] { core_->inputs.leave(frame, player); });
}

Status Timeline::command(Frame frame, const TypeKey& type, const void* value) {
    const std::uint16_t index = core_->simulation.rules()->commands.index_of(type);
    if (const Status status = core_->reach_of_input(frame); status != Status::ok) return status;
    return core_->inputs.add_command(frame, index, core_->simulation.command_coders()[index].encode(value));
}

Status Timeline::command_encoded(Frame frame, const Command& command) {
    if (const Status status = core_->reach_of_input(frame); status != Status::ok) return status;
    if (!core_->inputs.valid(command)) return Status::malformed;
    return core_->inputs.add_command(frame, command.type, command.value.bytes());
}

Status Timeline::set_player_input(Frame frame, Player player, const PlayerInput& input) {
    return take_input(*core_, frame, player, [&] {
        const bool valid = core_->inputs.valid(frame, player, input);
        if (valid) core_->inputs.set(frame, player, input);
        return valid;
    });
}

Status Timeline::set_frame_inputs(Frame frame, const FrameInputs& inputs) {
    if (const Status status = core_->reach_of_input(frame); status != Status::ok) return status;
    if (!core_->inputs.valid(frame, inputs)) return Status::malformed;
    core_->inputs.set(frame, inputs);
    return Status::ok;
}

Status Timeline::insert_at(Frame frame, Entity entity, const TypeKey& type, const void* value) {
    return take_fact(*core_, frame, core_->schema().at(type), entity, value);
}

Status Timeline::remove_at(Frame frame, Entity entity, const TypeKey& type) {
    if (type.resource)
        detail::fail("a resource always exists and cannot be absent. State its default instead.");
    return take_fact(*core_, frame, core_->schema().at(type), entity, nullptr);
}

Status Timeline::despawn_at(Frame frame, Entity entity) {
    return take_fact(*core_, frame, core_->schema()[core_->schema().alive()], entity, nullptr);
}

Status Timeline::insert(const Snapshot& snapshot) {
    const detail::SnapshotData& data = detail::data_of(snapshot);
    if (const Status status = core_->reach_of_fact(data.frame); status != Status::ok) return status;
    return core_->facts.add(data, [&](detail::SnapshotData& spare) { detail::copy_snapshot(spare, data); });
}

Status Timeline::insert(Snapshot&& snapshot) {
    detail::SnapshotData& data = detail::data_of(snapshot);
    if (data.schema != core_->store.shared_schema()) return insert(std::as_const(snapshot));
    if (const Status status = core_->reach_of_fact(data.frame); status != Status::ok) return status;
    return core_->facts.add(data, [&](detail::SnapshotData& spare) { spare = std::move(data); });
}

Status Timeline::insert_effects(Frame through, std::span<const EmittedEffect> effects) {
    core_->require_idle();
    const std::span<const detail::NamedType> types = core_->simulation.rules()->effects.all();
    for (const EmittedEffect& effect : effects) {
        const bool valid = effect.type < types.size() && types[effect.type].effect.replicated &&
                           detail::frame_in_range(effect.frame) && effect.frame <= through &&
                           core_->simulation.effect_coders()[effect.type].accepts(effect.value.bytes());
        if (!valid) return Status::malformed;
    }
    core_->announce_effects(through, effects);
    return Status::ok;
}

void Timeline::listen(TimelineListener& listener) const {
    if (!core_->busy()) core_->listeners.tidy();
    core_->listeners.add(listener);
}

} // namespace timewarp
