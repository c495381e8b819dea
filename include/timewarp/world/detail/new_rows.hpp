#pragma once

#include <timewarp/world/detail/id_index.hpp>
#include <timewarp/world/detail/value_array.hpp>

#include <span>
#include <vector>

namespace timewarp::detail {

/// Rows that wait beside a column to be merged into it. Their values never move while they wait.
class NewRows {
public:
    explicit NewRows(const TypeInfo& type) noexcept : type_(&type) {}

    [[nodiscard]] bool empty() const noexcept { return ids_.empty(); }

    [[nodiscard]] bool ends_with(Entity entity) const noexcept { return !empty() && ids_.back() == entity; }

    /// In the order of arrival. A row that was dropped again has the null entity.
    [[nodiscard]] std::span<const Entity> ids() const noexcept { return {ids_.data(), ids_.size()}; }
    [[nodiscard]] const void* value(std::size_t i) const noexcept { return blocks_[i / block][i % block]; }

    [[nodiscard]] const void* find(Entity entity) const noexcept;

    /// Adds a row for an entity that has none, as a copy of `value`, or as the default if that is null.
    void* add(Entity entity, const void* value);
    void drop(Entity entity) noexcept;
    void clear() noexcept;

    /// Makes room for the first few dozen.
    void stock() {
        if (blocks_.empty()) add_block();
    }

private:
    static constexpr std::size_t block = 64;

    [[nodiscard]] Row position(Entity entity) const noexcept;
    void* add_any(Entity entity, const void* value);
    void add_block();

    const TypeInfo* type_;
    std::vector<Entity> ids_;
    std::vector<ValueArray> blocks_;
    mutable IdIndex index_; ///< Brought up to date only by a look-up, in room that add() has made.
};

} // namespace timewarp::detail
