#pragma once

#include <timewarp/world/detail/value_array.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>

/// For values whose size is known only at run time, and is mostly a few bytes. Calling the C library for
/// those costs more than the work, the more so if they have just been written.
namespace timewarp::detail {

/// Like memcpy.
inline void copy_small_bytes(void* to, const void* from, std::size_t size) noexcept {
    const auto copy_ends = [&](std::size_t part) {
        std::memcpy(static_cast<std::byte*>(to) + size - part,
                    static_cast<const std::byte*>(from) + size - part, part);
        std::memcpy(to, from, part); // Last, since a read that spans two fresh writes must wait for both.
    };
    if (size > 16) {
        std::memcpy(to, from, size);
    } else if (size >= 8) {
        copy_ends(8);
    } else if (size >= 4) {
        copy_ends(4);
    } else if (size >= 2) {
        copy_ends(2);
    } else if (size == 1) {
        std::memcpy(to, from, 1);
    }
}

/// Like assign_value(), for two different objects.
inline void assign_small_value(const TypeInfo& type, void* to, const void* from) {
    if (!type.trivially_copyable) return type.lifetime->assign(to, from);
    copy_small_bytes(to, from, type.size);
}

/// How many of `size` bytes are the same before one differs.
[[nodiscard]] inline std::size_t same_first_bytes(const void* a, const void* b, std::size_t size) noexcept {
    const auto* first = static_cast<const std::byte*>(a);
    return static_cast<std::size_t>(
        std::mismatch(first, first + size, static_cast<const std::byte*>(b)).first - first);
}

[[nodiscard]] inline bool same_small_bytes(const void* a, const void* b, std::size_t size) noexcept {
    return same_first_bytes(a, b, size) == size;
}

} // namespace timewarp::detail
