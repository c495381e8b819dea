#pragma once

#include <timewarp/world/coverage.hpp>
#include <timewarp/world/detail/column_view.hpp>
#include <timewarp/world/detail/schema.hpp>

#include <span>

namespace timewarp::detail {

/// One state of a world, a column at a time. A view lasts until the same type is asked for again.
using StateSource = FunctionRef<ColumnView(TypeId)>;

/// A Coverage as it applies to one state, whose entities outside rollback it leaves out.
class Covered {
public:
    Covered(const Schema& schema, const Coverage& coverage, std::span<const Entity> exempt) noexcept
        : schema_(&schema), coverage_(&coverage), exempt_(exempt) {}
    Covered(const Schema& schema, const Coverage& coverage, StateSource state);

    [[nodiscard]] bool operator()(const StateType& type) const noexcept;
    [[nodiscard]] bool operator()(Entity entity) const noexcept;

    /// Between peers even what is off a grid matters: a wire-only field, or what a local has saved.
    [[nodiscard]] Sameness sameness() const noexcept {
        return coverage_->unsent ? Sameness::exact : Sameness::encoding;
    }

    /// Whether every row of `column` is covered. It may say no of some that are.
    [[nodiscard]] bool all_of(ColumnView column) const noexcept;

    /// Overwrites `ids` and `values` with the covered rows of `column`.
    void copy(ColumnView column, std::vector<Entity>& ids, ValueArray& values) const;

private:
    const Schema* schema_;
    const Coverage* coverage_;
    std::span<const Entity> exempt_;
};

} // namespace timewarp::detail
