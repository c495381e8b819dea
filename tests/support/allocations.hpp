#pragma once

#include <timewarp/base/detail/scope_exit.hpp>

#include <cstdint>
#include <new>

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

/// Whether runs_out_of_memory() works, which under a sanitizer it does not.
[[nodiscard]] bool can_deny_memory() noexcept;

/// Makes this thread's `new` throw whenever allocations() stands at `total`.
void deny_memory_at(std::uint64_t total) noexcept;

/// Whether `work()` throws std::bad_alloc, if only its first `granted` allocations succeed.
template <class Work> [[nodiscard]] bool runs_out_of_memory(std::uint64_t granted, Work&& work) {
    const timewarp::detail::ScopeExit allow([] { deny_memory_at(UINT64_MAX); });
    deny_memory_at(allocations() + granted);
    try {
        work();
    } catch (const std::bad_alloc&) {
        return true;
    }
    return false;
}

/// What the whole process holds on the heap just now, or 0 where nothing tells.
[[nodiscard]] std::uint64_t heap_in_use() noexcept;

} // namespace support
