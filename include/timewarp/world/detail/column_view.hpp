#pragma once

#include <timewarp/base/detail/function_ref.hpp>
#include <timewarp/world/detail/row_set.hpp>
#include <timewarp/world/detail/value_array.hpp>

#include <span>

namespace timewarp::detail {

/// One type's values in one state, in ascending id, wherever they are stored.
struct ColumnView {
    std::span<const Entity> ids;
    const ValueArray* values = nullptr;
    const RowSet* rows = nullptr; ///< The owner of `ids`, if they are in a RowSet.

    [[nodiscard]] static ColumnView of(const RowSet& rows, const ValueArray& values) noexcept {
        return {rows.ids(), &values, &rows};
    }

    /// The value of `entity`, or null.
    [[nodiscard]] const void* find(Entity entity) const {
        const Row row = rows != nullptr ? rows->find(entity) : row_among(ids, entity);
        return row == no_row ? nullptr : (*values)[row];
    }
};

/// What makes two values the same.
enum class Sameness : std::uint8_t {
    encoding, ///< Their encodings are equal.
    exact,    ///< Quantised fields are also equal off the grid.
};

/// The first index at which `a` and `b` differ, or `count`. Values with no codec never differ.
[[nodiscard]] std::size_t mismatch(const TypeInfo& type, Sameness sameness, const void* a, const void* b,
                                   std::size_t count);

/// Takes an entity with our value and theirs, either of which may be null; returns whether to go on.
using DifferenceVisitor = FunctionRef<bool(Entity, const void* ours, const void* theirs)>;

/// Visits, in ascending id, each entity that only one side has or whose values differ. Returns false if the
/// visitor stopped it.
bool visit_differences(ColumnView ours, ColumnView theirs, Sameness sameness, DifferenceVisitor visit);

} // namespace timewarp::detail
