#pragma once

#include "world/covered.hpp"

#include <timewarp/codec/bytes.hpp>

#include <cstdint>
#include <vector>

namespace timewarp::detail {

/// Computes checksums, and keeps the memory that doing so takes.
///
/// For each covered type that has covered rows, in the order of the schema, the running value (at first 0)
/// seeds an XXH3 of three little-endian words: XXH3 of the type's name, of its ids, and of its fields.
class Checksummer {
public:
    explicit Checksummer(const Schema& schema);

    [[nodiscard]] std::uint64_t operator()(StateSource state, const Coverage& coverage);

private:
    [[nodiscard]] std::uint64_t hash_values(const StateType& type, const ValueArray& values);

    const Schema* schema_;
    std::vector<std::uint64_t> names_;
    std::vector<Entity> covered_ids_;
    std::vector<ValueArray> covered_values_;
    Bytes fields_;
    std::vector<std::uint64_t> own_hashes_;
};

} // namespace timewarp::detail
