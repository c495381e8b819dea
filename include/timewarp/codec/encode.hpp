#pragma once

#include <timewarp/codec/detail/walker.hpp>
#include <timewarp/codec/encoded.hpp>

#include <array>
#include <optional>

namespace timewarp {
namespace detail {

/// What `out` has written. Fails if it refused a value.
[[nodiscard]] Encoded finish_encoding(BitWriter& out);

} // namespace detail

/// The encoding of `value`, the same on every platform. One of up to 48 bytes is made without allocating.
/// A value over the encoding's limits of size or nesting is Misuse.
template <class T> [[nodiscard]] Encoded encode(const T& value) {
    std::array<std::byte, 256> buffer;
    Bytes overflow;
    detail::BitWriter out(buffer, overflow);
    detail::write_value(value, out);
    return detail::finish_encoding(out);
}

/// The value that `bytes` encode, or nothing if they are not exactly one encoding of a T.
/// Any bytes are safe to pass. Floats that are not quantised may come back infinite or NaN.
template <class T> [[nodiscard]] std::optional<T> decode(ByteView bytes) {
    std::optional<T> value(std::in_place);
    detail::BitReader in(bytes);
    if (!detail::read_value(*value, in) || !in.at_end()) value.reset();
    return value;
}

} // namespace timewarp
