#include "rollback/edit_log.hpp"

#include "world/edits.hpp"

#include <timewarp/world/detail/ids.hpp>

namespace timewarp::detail {

EditLog::EditLog(Simulation& simulation, const TimelineOptions& options)
    : simulation_(&simulation),
      origin_(options.role == Role::authority ? Entity::Origin::authority_edit : Entity::Origin::client_edit),
      edits_(options.window + 2, {}) {}

Entity EditLog::unused_id() {
    while (simulation_->world().alive(numbered_id(origin_, next_number_))) ++next_number_;
    return numbered_id(origin_, next_number_++);
}

void EditLog::add(Frame frame, Edit edit) {
    if (edit.kind == Edit::Kind::spawn) reserve(edit.entity);
    apply_all({&edits_.obtain(frame).emplace_back(std::move(edit)), 1});
}

std::span<const Edit> EditLog::of(Frame frame) const noexcept {
    const std::vector<Edit>* edits = edits_.find(frame);
    return edits != nullptr ? std::span(*edits) : std::span<const Edit>();
}

void EditLog::reset() {
    edits_.clear();
    for (const Entity entity : simulation_->world().entities()) reserve(entity);
}

void EditLog::apply_all(std::span<const Edit> edits) {
    for (const Edit& edit : edits) apply_edit(simulation_->world(), edit, simulation_->state_coders());
}

void EditLog::reserve(Entity entity) noexcept {
    if (entity.origin() != origin_ || (entity.id() & second_series) != 0) return;
    next_number_ = std::max(next_number_, (entity.id() & id_number_mask) + 1);
}

} // namespace timewarp::detail
