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

} // namespace support
