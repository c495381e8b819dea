#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#if defined(_M_X64) && !defined(__GNUC__)
#include <xmmintrin.h>
#endif

// What a session keeps for each frame lies in rings, and has left the caches by the time that its place comes
// round again. Each such wait costs as much as a whole small frame, so a ring asks for a place a little
// early.

namespace timewarp::detail {

inline constexpr std::size_t cache_line_bytes = 64;

/// Starts to bring an address into the cache, and does not wait. It need not be valid.
inline void prefetch([[maybe_unused]] const void* address) noexcept {
#if defined(__GNUC__)
    __builtin_prefetch(address);
    asm volatile(""); // Or g++ finds that the caller does nothing, and drops it.
#elif defined(_M_X64)
    _mm_prefetch(static_cast<const char*>(address), _MM_HINT_T0);
#endif
}

/// The same for the start of some memory. A processor follows a longer run by itself.
inline void prefetch(const void* first, std::size_t size) noexcept {
    constexpr std::size_t most = 6 * cache_line_bytes;
    if (size == 0) return;
    const auto* const bytes = static_cast<const std::byte*>(first);
    const std::size_t last = (size < most ? size : most) - 1;
    for (std::size_t at = 0; at < last; at += cache_line_bytes) prefetch(bytes + at);
    prefetch(bytes + last);
}

/// For an array that is filled a little at a time, and so far ends at `end`.
inline void prefetch_after(const void* end) noexcept {
    constexpr std::uintptr_t lead = 128;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the array, where no pointer may be moved.
    prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(end) + lead));
}

template <class T> void prefetch_object(const T& object) noexcept {
    prefetch(&object, sizeof object);
}

template <class Range> void prefetch_elements(const Range& range) noexcept {
    prefetch(range.data(), std::span(range).size_bytes());
}

} // namespace timewarp::detail
