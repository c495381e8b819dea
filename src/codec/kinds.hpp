#pragma once

#include <timewarp/codec/detail/number.hpp>

#include <cstddef>

namespace timewarp::detail {

/// Calls `use` with a zero of the type that `kind` names.
template <class Use> auto with_kind(FieldKind kind, Use use) {
    switch (kind) {
    case FieldKind::boolean: return use(false);
    case FieldKind::int8: return use(std::int8_t{});
    case FieldKind::uint8: return use(std::uint8_t{});
    case FieldKind::int16: return use(std::int16_t{});
    case FieldKind::uint16: return use(std::uint16_t{});
    case FieldKind::int32: return use(std::int32_t{});
    case FieldKind::uint32: return use(std::uint32_t{});
    case FieldKind::int64: return use(std::int64_t{});
    case FieldKind::uint64: return use(std::uint64_t{});
    case FieldKind::float32: return use(0.0F);
    case FieldKind::float64: break;
    }
    return use(0.0);
}

[[nodiscard]] inline std::size_t size_of(FieldKind kind) noexcept {
    return with_kind(kind, [](auto zero) { return sizeof zero; });
}

} // namespace timewarp::detail
