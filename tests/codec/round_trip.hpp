#pragma once

#include "support/check.hpp"

#include <timewarp/codec/detail/typed_codec.hpp>
#include <timewarp/codec/encode.hpp>

/// How many bits the encoding of `value` takes.
template <class T> std::size_t bits_of(const T& value) {
    timewarp::Bytes bytes;
    timewarp::detail::BitWriter out(bytes);
    timewarp::detail::write_value(value, out);
    return out.bit_count();
}

/// What `value` is after it has been encoded and decoded.
template <class T> T sent(const T& value) {
    auto decoded = timewarp::decode<T>(timewarp::encode(value).bytes());
    REQUIRE(decoded.has_value());
    return std::move(*decoded);
}

/// The bytes that `write` gives a BitWriter.
timewarp::Bytes written(auto write) {
    timewarp::Bytes bytes;
    timewarp::detail::BitWriter out(bytes);
    write(out);
    out.finish();
    return bytes;
}

/// The exact encoding of `value`, read at `precision` into a default or into `trusted`.
template <class T>
T read_as(timewarp::detail::Precision precision, const T& value, const T* trusted = nullptr) {
    T held = trusted != nullptr ? *trusted : T{};
    const timewarp::ByteView memory = std::as_bytes(std::span(&held, 1));
    const timewarp::Bytes bytes = written([&](timewarp::detail::BitWriter& out) {
        out.set_precision(timewarp::detail::Precision::exact);
        timewarp::detail::write_value(value, out);
    });
    timewarp::detail::BitReader in(bytes);
    in.set_precision(precision);
    if (trusted != nullptr) in.trust(&memory);
    REQUIRE(timewarp::detail::read_value(held, in));
    return held;
}

template <class T>
timewarp::Bytes canonical(const timewarp::detail::Codec& codec, const T* values, std::size_t count = 1) {
    timewarp::Bytes scratch;
    const timewarp::ByteView bytes = codec.canonical_bytes(values, count, scratch);
    return {bytes.begin(), bytes.end()};
}
