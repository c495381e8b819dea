#pragma once

#include <timewarp/codec/bytes.hpp>
#include <timewarp/codec/field_kind.hpp>

#include <cstdint>
#include <optional>

namespace timewarp::detail {

/// Says where the floats are in a run of little-endian values whose memory is exactly `fields`.
/// Empty if there are none, and nothing if they are not aligned to four bytes.
[[nodiscard]] std::optional<std::vector<std::uint32_t>> make_float_mask(std::span<const FieldKind> fields);

/// False only if no float in `values` is NaN. Doubles of 2^1018 and over are taken for NaN too.
[[nodiscard]] bool may_hold_nan(ByteView values, std::span<const std::uint32_t> float_mask) noexcept;

} // namespace timewarp::detail
