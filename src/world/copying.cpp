#include "world/copying.hpp"

#if defined(__SSE2__) || defined(_M_X64)
#include <emmintrin.h>
#endif

namespace timewarp::detail {

void copy_past_caches(void* to, const void* from, std::size_t bytes) noexcept {
    std::size_t done = 0;
#if defined(__SSE2__) || defined(_M_X64)
    constexpr std::size_t line = 64;
    auto* out = static_cast<__m128i*>(to);
    const auto* in = static_cast<const __m128i*>(from);
    for (; done + line <= bytes; done += line) {
        for (std::size_t i = 0; i < line / sizeof *in; ++i) _mm_stream_si128(out++, _mm_load_si128(in++));
    }
    _mm_sfence(); // Streamed stores are unordered, and the timeline may move to another thread.
#endif
    std::memcpy(static_cast<std::byte*>(to) + done, static_cast<const std::byte*>(from) + done, bytes - done);
}

} // namespace timewarp::detail
