#pragma once

#include "base/prefetch.hpp"
#include "base/processor.hpp"

#include <timewarp/world/detail/value_array.hpp>
#include <timewarp/world/entity.hpp>

#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>

namespace timewarp::detail {

[[nodiscard]] inline bool same_ids(std::span<const Entity> a, std::span<const Entity> b) noexcept {
    return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size_bytes()) == 0);
}

/// Calls f(size), with a constant if it is a common one, so that a memcpy of that size needs no call.
template <class F> inline void with_size(std::size_t size, const F& f) {
    switch (size) {
    case 1: return f(std::integral_constant<std::size_t, 1>());
    case 4: return f(std::integral_constant<std::size_t, 4>());
    case 8: return f(std::integral_constant<std::size_t, 8>());
    case 12: return f(std::integral_constant<std::size_t, 12>());
    case 16: return f(std::integral_constant<std::size_t, 16>());
    default: return f(size);
    }
}

/// Like values.append(value, 1), but quicker, for what each spawn and despawn does for each component.
inline void append_one(ValueArray& values, const void* value) {
    const std::size_t count = values.size();
    if (count == values.capacity() || !values.type().trivially_copyable) return values.append(value, 1);
    values.resize_unchecked(count + 1);
    if (values.type().lifetime->stateless)
        return; // Nothing else reads a tag's byte, so it is not in the cache.
    with_size(values.type().size, [&](auto size) { std::memcpy(values[count], value, size); });
}

/// Past 1 KiB, what a call of memcpy costs is lost beside the copy.
[[nodiscard]] constexpr bool is_few_lines(std::size_t bytes) noexcept {
    return bytes >= cache_line_bytes && bytes <= 16 * cache_line_bytes;
}

/// A memcpy of a size that is_few_lines(). That of the C library costs a call, and writes both ends twice,
/// but is still the quicker where the processor has wide vectors.
inline void copy_few_lines(void* to, const void* from, std::size_t bytes) noexcept {
    const auto copy_line = [&](std::size_t at) {
        std::memcpy(static_cast<std::byte*>(to) + at, static_cast<const std::byte*>(from) + at,
                    cache_line_bytes);
    };
    const std::size_t last = bytes - cache_line_bytes;
    for (std::size_t at = 0; at < last; at += cache_line_bytes) copy_line(at);
    copy_line(last);
}

/// So much can be counted on to stay in a core's own caches for a while.
inline constexpr std::size_t core_cache_bytes = std::size_t{256} << 10;

/// Reads through memory that is about to be read here and there, unless it would not stay in a core's own
/// caches. In order it comes far sooner than a line at a time.
inline void fetch_ahead(std::span<const std::byte> bytes) noexcept {
    if (bytes.size() > core_cache_bytes) return;
    const volatile std::byte* first = bytes.data();
    for (std::size_t at = 0; at < bytes.size(); at += cache_line_bytes) {
        [[maybe_unused]] const std::byte read = first[at];
    }
}

/// Readies memory that has lain unused to be filled in small pieces, and may clear it. One long write takes
/// its cache lines without reading them, where each short one would first wait for what it overwrites.
void claim(void* first, std::size_t bytes) noexcept;

/// How many bytes of journals can stay in the last-level cache, beside the live columns and the game's own
/// data.
[[nodiscard]] std::size_t room_for_journals(const Processor& processor) noexcept;

enum class CopyMethod {
    plain,
    streamed,    ///< Around the caches, where the processor can.
    interleaved, ///< In several places at once, each of which asks for its lines ahead.
};

/// The quickest on this processor, for a copy that is best kept `past_caches` or for one that is not.
[[nodiscard]] CopyMethod best_copy_method(bool past_caches) noexcept;

/// A memcpy to memory that has lain unused for a while. Both ends must be aligned to 16 bytes.
void copy_large(void* to, const void* from, std::size_t bytes, CopyMethod method) noexcept;

} // namespace timewarp::detail
