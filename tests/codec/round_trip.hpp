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

/// What `value` is when it has been written at one precision and read at another, unless that is refused.
template <class T>
std::optional<T> sent_as(const T& value, timewarp::detail::Precision writing,
                         timewarp::detail::Precision reading) {
    const timewarp::Bytes bytes = written([&](timewarp::detail::BitWriter& out) {
        out.set_precision(writing);
        timewarp::detail::write_value(value, out);
    });
    timewarp::detail::BitReader in(bytes);
    in.set_precision(reading);
    T read;
    return timewarp::detail::read_value(read, in) ? std::optional(read) : std::nullopt;
}

template <class T>
timewarp::Bytes canonical(const timewarp::detail::Codec& codec, const T* values, std::size_t count = 1) {
    timewarp::Bytes scratch;
    const timewarp::ByteView bytes = codec.canonical_bytes(values, count, scratch);
    return {bytes.begin(), bytes.end()};
}
