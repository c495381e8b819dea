#pragma once

#include "support/allocations.hpp"

#include <timewarp/base/detail/function_ref.hpp>
#include <timewarp/codec/detail/bits.hpp>

#include <doctest/doctest.h>

#include <string>

namespace support {

using WriteSized = timewarp::detail::FunctionRef<void(timewarp::detail::BitWriter&, std::int64_t size)>;

[[nodiscard]] inline timewarp::Bytes written(WriteSized write, std::int64_t size) {
    timewarp::Bytes bytes;
    timewarp::detail::BitWriter out(bytes);
    write(out, size);
    out.finish();
    return bytes;
}

/// What `write` makes at the limit must be read to its end, and one more refused with no memory taken.
inline void check_limit(const char* name, std::int64_t limit, WriteSized write,
                        timewarp::detail::FunctionRef<void(timewarp::detail::BitReader&)> read) {
    using namespace timewarp::detail;
    INFO(std::string(name));
    const timewarp::Bytes over = written(write, limit + 1);
    BitReader refused(over, Floats::finite);
    CHECK(bytes_allocated_in([&] { read(refused); }) == 0);
    CHECK_FALSE(refused.ok());

    const timewarp::Bytes under = written(write, limit);
    BitReader taken(under, Floats::finite);
    read(taken);
    CHECK(taken.at_end());
}

} // namespace support
