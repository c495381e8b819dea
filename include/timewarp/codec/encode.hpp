#pragma once

#include <timewarp/codec/detail/walker.hpp>
#include <timewarp/codec/encoded.hpp>

#include <optional>

namespace timewarp {
namespace detail {

[[noreturn]] void fail_too_large_to_encode();

} // namespace detail

/// The encoding of `value`, the same on every platform. One of up to 48 bytes is made without allocating.
/// A value over the encoding's limits of size or nesting is Misuse.
template <class T> [[nodiscard]] Encoded encode(const T& value) {
    Encoded encoded;
    detail::run_walk<T>([&] {
        // In place: a copy would load wider than the writer stores, and so wait for each store to finish.
        Bytes overflow;
        detail::BitWriter out(encoded.held_.bytes, overflow);
        detail::write_value(value, out);
        if (!out.ok()) detail::fail_too_large_to_encode();
        const ByteView bytes = out.finish();
        if (!overflow.empty()) return encoded.spill(std::move(overflow));
        encoded.held_.size = static_cast<std::uint8_t>(bytes.size());
    });
    return encoded;
}

/// The value that `bytes` encode, or nothing if they are not exactly one encoding of a T.
/// Any bytes are safe to pass. Floats that are not quantised may come back infinite or NaN.
template <class T> [[nodiscard]] std::optional<T> decode(ByteView bytes) {
    std::optional<T> value(std::in_place);
    detail::run_walk<T>([&] {
        detail::BitReader in(bytes);
        if (!detail::read_value(*value, in) || !in.at_end()) value.reset();
    });
    return value;
}

} // namespace timewarp
