#pragma once

#include <timewarp/world/detail/type_info.hpp>
#include <timewarp/world/entity.hpp>

#include <span>
#include <vector>

namespace timewarp::detail {

/// An open-addressed hash table from id to position in a list of ids, which the caller holds.
class IdIndex {
public:
    [[nodiscard]] bool built() const noexcept { return !slots_.empty(); }
    void clear() noexcept {
        slots_.clear();
        known_ = 0;
    }
    void reserve(std::size_t ids);

    void build(std::span<const Entity> ids);

    /// Takes in those that have been appended to `ids` since it last saw them.
    void catch_up(std::span<const Entity> ids);

    [[nodiscard]] Row find(const Entity* ids, Entity entity) const noexcept {
        for (std::size_t slot = home(entity);; slot = (slot + 1) & (slots_.size() - 1)) {
            const Row row = slots_[slot];
            if (row == no_row || ids[row] == entity) return row;
        }
    }

private:
    [[nodiscard]] static std::size_t slots_for(std::size_t ids) noexcept;
    [[nodiscard]] std::size_t home(Entity entity) const noexcept {
        return static_cast<std::size_t>(entity.id() * 0x9e3779b97f4a7c15 >> shift_);
    }
    void insert(Entity entity, Row row) noexcept;

    std::vector<Row> slots_;
    std::size_t known_ = 0;
    int shift_ = 0;
};

} // namespace timewarp::detail
