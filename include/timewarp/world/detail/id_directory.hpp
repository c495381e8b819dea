#pragma once

#include <timewarp/world/detail/type_info.hpp>
#include <timewarp/world/entity.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace timewarp::detail {

/// Finds the place of an id from spawn_by() in a list of ascending ids, which the caller holds.
///
/// Such ids are spread evenly over their range. So the range is cut into equal parts of a few ids each, and
/// the directory says at which row each part starts. Unlike an IdIndex, it is cheap to carry over to the next
/// list when a few ids come and go.
///
/// A list that lasts is worth *tags* as well: a byte of each of a part's first ids. They are small enough to
/// stay in the caches, and mostly guess the row, so that only its id need be read.
class IdDirectory {
public:
    /// Fixes the number of parts, for lists of up to `capacity` ids, a power of two from 64.
    void reserve(std::size_t capacity);

    [[nodiscard]] bool built() const noexcept { return built_; }
    [[nodiscard]] std::span<const std::byte> bytes() const noexcept {
        return std::as_bytes(std::span(starts_));
    }
    void clear() noexcept { built_ = tagged_ = false; }

    void build(std::span<const Entity> ids) noexcept;

    /// Builds it for what `ids` become when they lose the rows `removed` and gain `added`, whose null
    /// entities do not count. It stays unbuilt unless `before`, the directory of `ids`, is built and of the
    /// same size.
    void follow(const IdDirectory& before, std::span<const Entity> ids, const std::vector<Row>& removed,
                std::span<const Entity> added) noexcept;

    /// How many of `ids` come before `entity`, which must be in spawn_by()'s range.
    [[nodiscard]] Row rows_before(std::span<const Entity> ids, Entity entity) const noexcept;

    [[nodiscard]] bool tagged() const noexcept { return tagged_; }

    /// It must be built for `ids`.
    void tag(std::span<const Entity> ids) noexcept;

    /// Most likely the row of `entity`, if that is in the list, and else any number. It must be tagged.
    [[nodiscard]] Row guess(Entity entity) const noexcept;

private:
    [[nodiscard]] std::size_t next_part(Entity entity) const noexcept;

    std::vector<Row> starts_; ///< For each part, and then for the ids beyond the range, and then for the end.
    std::vector<std::uint64_t> tags_; ///< For each part, with its first id's in the lowest byte.
    int shift_ = 0;
    bool built_ = false;
    bool tagged_ = false;
};

} // namespace timewarp::detail
