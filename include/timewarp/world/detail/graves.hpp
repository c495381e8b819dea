#pragma once

#include <timewarp/world/detail/schema.hpp>
#include <timewarp/world/detail/value_array.hpp>

#include <span>
#include <vector>

namespace timewarp::detail {

/// What despawned entities had when they went, in the order of their going: the stuff of DespawnMarkers.
class Graves {
public:
    struct Grave {
        Entity entity;
        Entity went_with; ///< The owner whose revival brings it back too, if any.
        std::uint32_t first_part;
        std::uint32_t part_count;
    };

    /// One component of a grave.
    struct Part {
        TypeId type;
        Row index;
    };

    explicit Graves(const Schema& schema);

    [[nodiscard]] bool empty() const noexcept { return graves_.empty(); }
    [[nodiscard]] std::span<const Grave> all() const noexcept { return {graves_.data(), graves_.size()}; }

    /// The last grave of `entity`, or null.
    [[nodiscard]] const Grave* find(Entity entity) const noexcept;

    [[nodiscard]] std::span<const Part> parts(const Grave& grave) const noexcept {
        return {parts_.data() + grave.first_part, grave.part_count};
    }
    [[nodiscard]] const void* value(Part part) const noexcept { return values_[part.type][part.index]; }

    /// Starts a grave, which bury() then fills.
    void dig(Entity entity, Entity went_with);
    void bury(TypeId type, const void* value);

    void clear() noexcept;

private:
    std::vector<Grave> graves_;
    std::vector<Part> parts_;
    std::vector<ValueArray> values_;
};

} // namespace timewarp::detail
