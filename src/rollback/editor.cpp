#include "rollback/timeline_core.hpp"
#include "world/builtins.hpp"
#include "world/edits.hpp"

namespace timewarp {
namespace {

using detail::TimelineCore;

void log(TimelineCore& core, Edit edit) {
    core.prepare_for_change();
    if (!edit.entity && edit.kind != Edit::Kind::set) return;
    core.edits.add(core.clock.newest + 1, std::move(edit));
}

/// What does not roll back is not logged either: rollbacks leave it as it is.
bool unlogged(TimelineCore& core, const detail::StateType& type) {
    core.prepare_for_change();
    return type.tracking == Tracking::none;
}

} // namespace

void Editor::despawn(Entity entity) {
    log(*core_, {Edit::Kind::despawn, entity});
}

void Editor::set_owner(Entity entity, Entity owner) {
    owner ? set(entity, detail::Owner{owner}) : remove<detail::Owner>(entity);
}

void Editor::teleported(Entity entity) {
    log(*core_, {Edit::Kind::teleport, entity});
}

Status Editor::apply(const Edit& edit) {
    core_->require_idle();
    if (!detail::well_formed(edit, core_->schema(), core_->simulation.state_coders()))
        return Status::malformed;
    log(*core_, edit);
    return Status::ok;
}

void Editor::set(Entity entity, const TypeKey& type, const void* value) {
    const detail::StateType& state = core_->schema().at(type);
    World& world = core_->simulation.world();
    if (state.resource()) entity = detail::resource_row;
    if (unlogged(*core_, state)) {
        if (state.resource() || world.alive(entity)) world.set(entity, type, value);
    } else if (state.resource() || entity) {
        const ByteView bytes =
            core_->simulation.state_coders()[state.id].encode(value, detail::Precision::exact);
        log(*core_, {Edit::Kind::set, entity, state.id, Encoded(bytes)});
    }
}

void Editor::remove(Entity entity, const TypeKey& type) {
    const detail::StateType& state = core_->schema().at(type);
    if (unlogged(*core_, state) || state.resource()) {
        core_->simulation.world().remove(entity, type);
    } else {
        log(*core_, {Edit::Kind::remove, entity, state.id});
    }
}

Entity Editor::unused_id() {
    core_->prepare_for_change();
    return core_->edits.unused_id();
}

void Editor::require(const TypeKey& type) const {
    std::ignore = core_->schema().at(type);
}

void Editor::create(Entity entity) {
    core_->prepare_for_change();
    if (!entity || core_->simulation.world().alive(entity)) {
        detail::fail("edit().spawn_as was given entity ", to_string(entity),
                     ", which is alive or null. Despawn it first, or choose another id.");
    }
    log(*core_, {Edit::Kind::spawn, entity});
}

} // namespace timewarp
