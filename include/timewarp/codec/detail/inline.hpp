#pragma once

#include <type_traits>

// Only once the thin layers between a serialize function and the bits are gone can the compiler see that
// widths and grids are constants. TIMEWARP_INLINE marks those layers, and TIMEWARP_FLATTEN the function that
// they should vanish into. GCC gets only the second: that takes in the program's own serialize functions too,
// but stops at a function marked with the first.
#if defined(__clang__) && defined(__OPTIMIZE__)
#define TIMEWARP_INLINE [[gnu::always_inline]] inline
#elif defined(_MSC_VER)
#define TIMEWARP_INLINE __forceinline
#else
#define TIMEWARP_INLINE inline
#endif

#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define TIMEWARP_FLATTEN [[gnu::flatten]]
#else
#define TIMEWARP_FLATTEN
#endif

namespace timewarp::detail {

/// Calls `walk`. For a plain T it becomes straight code, with the grids worked out by the compiler.
template <class T, class Walk>
    requires std::is_trivially_copyable_v<T>
TIMEWARP_FLATTEN void run_walk(Walk walk) {
    walk();
}

template <class T, class Walk> void run_walk(Walk walk) {
    walk();
}

} // namespace timewarp::detail
