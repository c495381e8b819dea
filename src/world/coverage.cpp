#include "world/covered.hpp"

#include <algorithm>

namespace timewarp {
namespace {

std::vector<Entity> ascending(std::vector<Entity> entities) {
    std::sort(entities.begin(), entities.end());
    entities.erase(std::unique(entities.begin(), entities.end()), entities.end());
    return entities;
}

bool clients_own(Entity entity) noexcept {
    return entity && entity.origin() == Entity::Origin::client_edit;
}

} // namespace

Coverage Coverage::only(std::vector<Entity> entities) {
    return {.only_listed = true, .entities = ascending(std::move(entities))};
}

Coverage Coverage::all_but(std::vector<Entity> entities) {
    return {.entities = ascending(std::move(entities))};
}

bool Coverage::covers(Entity entity) const noexcept {
    return !clients_own(entity) && only_listed == (detail::row_among(entities, entity) != detail::no_row);
}

namespace detail {

Covered::Covered(const Schema& schema, const Coverage& coverage, StateSource state)
    : Covered(schema, coverage, state(schema.outside_rollback()).ids) {
    if (std::adjacent_find(coverage.entities.begin(), coverage.entities.end(), std::greater_equal<>()) !=
        coverage.entities.end()) {
        fail("a Coverage's entities must ascend. Make it with Coverage::only or Coverage::all_but.");
    }
}

bool Covered::operator()(const StateType& type) const noexcept {
    if (type.id == schema_->alive()) return true;
    if (type.tracking > (coverage_->unsent ? Tracking::unsent : Tracking::replicated)) return false;
    return std::ranges::find(coverage_->skipped_types, type.info.key) == coverage_->skipped_types.end();
}

bool Covered::operator()(Entity entity) const noexcept {
    return coverage_->covers(entity) && row_among(exempt_, entity) == no_row;
}

bool Covered::all_of(ColumnView column) const noexcept {
    if (column.ids.empty()) return true;
    return !coverage_->only_listed && coverage_->entities.empty() && exempt_.empty() &&
           !clients_own(column.ids.back());
}

void Covered::copy(ColumnView column, std::vector<Entity>& ids, ValueArray& values) const {
    if (all_of(column)) {
        ids.assign(column.ids.begin(), column.ids.end());
        values.assign(column.values->data(), column.ids.size());
        return;
    }
    ids.clear();
    values.clear();
    const bool by_list = coverage_->only_listed && coverage_->entities.size() < column.ids.size();
    for (const Entity entity : by_list ? std::span<const Entity>(coverage_->entities) : column.ids) {
        const void* value = (*this)(entity) ? column.find(entity) : nullptr;
        if (value == nullptr) continue;
        ids.push_back(entity);
        values.append(value, 1);
    }
}

} // namespace detail
} // namespace timewarp
