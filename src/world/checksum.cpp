#include "world/checksum.hpp"

#include <timewarp/codec/detail/hash.hpp>

#include <array>
#include <bit>

namespace timewarp::detail {

static_assert(std::endian::native == std::endian::little, "checksums hash ids as they lie in memory");

Checksummer::Checksummer(const Schema& schema) : schema_(&schema) {
    for (const StateType& type : schema.types()) {
        names_.push_back(hash_bytes(std::as_bytes(std::span(type.name))));
        covered_values_.emplace_back(type.info);
    }
}

std::uint64_t Checksummer::operator()(StateSource state, const Coverage& coverage) {
    const Covered covered(*schema_, coverage, state);
    std::uint64_t sum = 0;
    for (const StateType& type : schema_->types()) {
        if (!type.checksummed || !covered(type)) continue;
        ColumnView column = state(type.id);
        if (!covered.all_of(column)) {
            covered.copy(column, covered_ids_, covered_values_[type.id]);
            column = {covered_ids_, &covered_values_[type.id]};
        }
        if (column.ids.empty()) continue;

        const std::array<std::uint64_t, 3> words{
            names_[type.id],
            column.rows != nullptr ? column.rows->hash() : hash_bytes(std::as_bytes(column.ids)),
            hash_values(type, *column.values)};
        sum = hash_bytes(std::as_bytes(std::span(words)), sum);
    }
    return sum;
}

std::uint64_t Checksummer::hash_values(const StateType& type, const ValueArray& values) {
    if (!type.hash)
        return hash_bytes(type.info.codec->canonical_bytes(values.data(), values.size(), fields_));
    own_hashes_.clear();
    for (std::size_t row = 0; row < values.size(); ++row) own_hashes_.push_back(type.hash(values[row]));
    return hash_bytes(std::as_bytes(std::span(own_hashes_)));
}

} // namespace timewarp::detail
