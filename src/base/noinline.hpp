#pragma once

// Marks the rare way of a function that is called very often, which then need not save registers for it.
#if defined(__GNUC__)
#define TIMEWARP_NOINLINE [[gnu::noinline]]
#elif defined(_MSC_VER)
#define TIMEWARP_NOINLINE __declspec(noinline)
#else
#define TIMEWARP_NOINLINE
#endif
