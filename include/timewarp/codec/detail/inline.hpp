#pragma once

// For the thin layers between a serialize function and the bits. Only once they are gone can the compiler
// see that widths and grids are constants.
#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define TIMEWARP_INLINE [[gnu::always_inline]] inline
#elif defined(_MSC_VER)
#define TIMEWARP_INLINE __forceinline
#else
#define TIMEWARP_INLINE inline
#endif

// Takes the program's own serialize functions inline too, which we cannot mark.
#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define TIMEWARP_FLATTEN [[gnu::flatten]]
#else
#define TIMEWARP_FLATTEN
#endif
