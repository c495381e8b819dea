#include <timewarp/world/detail/id_directory.hpp>
#include <timewarp/world/detail/ids.hpp>
#include <timewarp/world/detail/row_set.hpp>

#include <algorithm>
#include <bit>
#include <numeric>

namespace timewarp::detail {
namespace {

/// Such ids are hashes, so any byte below those that name the part will do.
std::uint64_t tag_of(Entity entity) noexcept {
    return entity.id() & 0xff;
}

/// On average, in a list that is full.
constexpr std::size_t ids_in_a_part = 8;

} // namespace

void IdDirectory::reserve(std::size_t capacity) {
    const std::size_t parts = capacity / ids_in_a_part;
    starts_.resize(parts + 2);
    tags_.resize(parts);
    shift_ = std::countr_zero(second_series) - std::countr_zero(parts);
}

void IdDirectory::build(std::span<const Entity> ids) noexcept {
    std::ranges::fill(starts_, 0);
    for (const Entity entity : ids) ++starts_[next_part(entity)];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    built_ = true;
}

void IdDirectory::follow(const IdDirectory& before, std::span<const Entity> ids,
                         const std::vector<Row>& removed, std::span<const Entity> added) noexcept {
    built_ = before.built_ && before.starts_.size() == starts_.size();
    if (!built_) return;
    // A net loss wraps around, and comes right when it is added to the old start.
    std::ranges::fill(starts_, 0);
    for (const Row row : removed) --starts_[next_part(ids[row])];
    for (const Entity entity : added) starts_[next_part(entity)] += entity ? 1 : 0;
    Row gained = 0;
    const Row* old_start = before.starts_.data();
    for (Row& start : starts_) {
        gained += start;
        start = *old_start++ + gained;
    }
}

Row IdDirectory::rows_before(std::span<const Entity> ids, Entity entity) const noexcept {
    const auto part = static_cast<std::size_t>((entity.id() - first_derived_id) >> shift_);
    const Row start = starts_[part];
    if (start + ids_in_a_part <= ids.size()) {
        // Counting has no branch to mispredict, and may look past the part, where all ids are greater.
        Row less = 0;
        for (const Entity other : ids.subspan(start).first<ids_in_a_part>()) {
            less += static_cast<Row>(other.id() < entity.id());
        }
        if (less < ids_in_a_part) return start + less;
    }
    return start + detail::rows_before(ids.subspan(start, starts_[part + 1] - start), entity);
}

void IdDirectory::tag(std::span<const Entity> ids) noexcept {
    for (std::size_t part = 0; part < tags_.size(); ++part) {
        std::uint64_t tags = 0;
        for (Row row = starts_[part + 1]; row > starts_[part]; --row) tags = tags << 8 | tag_of(ids[row - 1]);
        tags_[part] = tags;
    }
    tagged_ = true;
}

Row IdDirectory::guess(Entity entity) const noexcept {
    constexpr std::uint64_t each_byte = 0x0101010101010101;
    const auto part = static_cast<std::size_t>((entity.id() & id_number_mask) >> shift_);
    const std::uint64_t unlike = tags_[part] ^ tag_of(entity) * each_byte;
    // The lowest byte that is zero is the first to borrow.
    const std::uint64_t borrowed = (unlike - each_byte) & ~unlike & each_byte << 7;
    return starts_[part] + static_cast<Row>(std::countr_zero(borrowed)) / 8;
}

/// The first entry of starts_ that counts `entity`.
std::size_t IdDirectory::next_part(Entity entity) const noexcept {
    if (entity.id() < first_derived_id) return 0;
    const std::uint64_t part = (entity.id() - first_derived_id) >> shift_;
    return static_cast<std::size_t>(std::min<std::uint64_t>(part + 1, starts_.size() - 1));
}

} // namespace timewarp::detail
