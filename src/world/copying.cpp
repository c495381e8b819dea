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

void copy_interleaved(void* to, const void* from, std::size_t bytes) noexcept {
    constexpr std::size_t line = cache_line_bytes;
    constexpr std::size_t parts = 4;
    constexpr std::size_t lead = 8 * line;
    auto* const out = static_cast<std::byte*>(to);
    const auto* const in = static_cast<const std::byte*>(from);
    const std::size_t part = bytes / (parts * line) * line;
    for (std::size_t done = 0; done < part; done += line) {
        const std::size_t ahead = done + lead < part ? lead : 0;
        for (std::size_t i = 0; i < parts; ++i) {
            const std::size_t at = i * part + done;
            prefetch(out + at + ahead);
            prefetch(in + at + ahead);
            std::memcpy(out + at, in + at, line);
        }
    }
    std::memcpy(out + parts * part, in + parts * part, bytes - parts * part);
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

std::size_t room_for_journals(const Processor& processor) noexcept {
    // A larger cache is shared by so many cores that one cannot count on more of it.
    constexpr std::uint64_t usual = std::uint64_t{32} << 20;
    const std::uint64_t cache = processor.cache_bytes == 0 ? usual : std::min(processor.cache_bytes, usual);
    return static_cast<std::size_t>(cache / 2);
}

CopyMethod best_copy_method(bool past_caches) noexcept {
    // There memcpy and streaming stores both have too few lines under way to hide the wait for memory.
    if (this_processor().skylake_server) return CopyMethod::interleaved;
    return past_caches ? CopyMethod::streamed : CopyMethod::plain;
}

void copy_large(void* to, const void* from, std::size_t bytes, CopyMethod method) noexcept {
    if (method == CopyMethod::streamed) return copy_past_caches(to, from, bytes);
    touch_pages(to, bytes);
    if (method == CopyMethod::interleaved) return copy_interleaved(to, from, bytes);
    std::memcpy(to, from, bytes);
}

} // namespace timewarp::detail
