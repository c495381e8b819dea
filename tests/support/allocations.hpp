#pragma once

#include <cstdint>

namespace support {

/// How often this thread has allocated so far, by any form of `new`. Under a sanitizer `malloc` counts too.
[[nodiscard]] std::uint64_t allocations() noexcept;

/// How often `work()` allocates. Keep doctest's checks out of it: they may allocate themselves.
template <class Work> [[nodiscard]] std::uint64_t allocations_in(Work&& work) {
    const std::uint64_t before = allocations();
    work();
    return allocations() - before;
}

/// The bytes that all those allocations have asked for.
[[nodiscard]] std::uint64_t allocated_bytes() noexcept;

template <class Work> [[nodiscard]] std::uint64_t bytes_allocated_in(Work&& work) {
    const std::uint64_t before = allocated_bytes();
    work();
    return allocated_bytes() - before;
}

/// What the whole process holds on the heap just now, or 0 where nothing tells.
[[nodiscard]] std::uint64_t heap_in_use() noexcept;

} // namespace support
