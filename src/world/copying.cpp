#include "world/copying.hpp"

#include "base/prefetch.hpp"

#include <algorithm>

#if defined(__SSE2__) || defined(_M_X64)
#include <emmintrin.h>
#endif

namespace timewarp::detail {
namespace {

constexpr std::size_t page_bytes = 4096;

void copy_past_caches(void* to, const void* from, std::size_t bytes) noexcept {
    std::size_t done = 0;
#if defined(__SSE2__) || defined(_M_X64)
    constexpr std::size_t lead = 4 * page_bytes;
    auto* out = static_cast<__m128i*>(to);
    const auto* in = static_cast<const __m128i*>(from);
    for (; done + page_bytes <= bytes; done += page_bytes) {
        if (done + lead < bytes) prefetch(static_cast<std::byte*>(to) + done + lead); // As in touch_pages().
        for (std::size_t i = 0; i < page_bytes / sizeof *in; i += 4) {
            for (int quarter = 0; quarter < 4; ++quarter) _mm_stream_si128(out++, _mm_load_si128(in++));
        }
    }
    _mm_sfence(); // Streamed stores are unordered, and the timeline may move to another thread.
#endif
    std::memcpy(static_cast<std::byte*>(to) + done, static_cast<const std::byte*>(from) + done, bytes - done);
}

/// Asks for a line of each page of memory that is about to be filled. The processor then looks their
/// addresses up side by side, where a copy would stop at each page.
void touch_pages(const void* first, std::size_t bytes) noexcept {
    // The processor remembers only so many pages.
    bytes = std::min(bytes, 256 * page_bytes);
    for (std::size_t at = 0; at < bytes; at += page_bytes)
        prefetch(static_cast<const std::byte*>(first) + at);
}

} // namespace

void claim(void* first, std::size_t bytes) noexcept {
    touch_pages(first, bytes);
    if (bytes >= page_bytes && bytes <= core_cache_bytes) std::memset(first, 0, bytes);
}

void copy_large(void* to, const void* from, std::size_t bytes, bool streamed) noexcept {
    if (streamed) return copy_past_caches(to, from, bytes);
    touch_pages(to, bytes);
    std::memcpy(to, from, bytes);
}

} // namespace timewarp::detail
