#include <timewarp/world/detail/type_info.hpp>

#include <algorithm>
#include <cstring>

namespace timewarp::detail {
namespace {

void zero_bytes(void* at, std::size_t count, std::size_t size) {
    std::memset(at, 0, count * size);
}

void swap_row_bytes(void* column, void* saved, const Row* rows, std::size_t count, bool backwards,
                    std::size_t size) {
    for (std::size_t n = 0; n < count; ++n) {
        const std::size_t i = backwards ? count - 1 - n : n;
        std::byte* live = static_cast<std::byte*>(column) + rows[i] * size;
        std::swap_ranges(live, live + size, static_cast<std::byte*>(saved) + i * size);
    }
}

// Trivially copyable values are copied by memcpy and never destroyed, so those entries go unused.
constexpr Lifetime bytewise{.construct = zero_bytes, .swap_rows = swap_row_bytes};

} // namespace

TypeInfo TypeInfo::plain_struct(TypeKey key, Layout layout) {
    const std::size_t size = std::max<std::size_t>(layout.size, 1);
    return {.key = key,
            .size = size,
            .alignment = alignof(std::max_align_t),
            .trivially_copyable = true,
            .lifetime = &bytewise,
            .codec = layout_codec(size, std::move(layout.fields))};
}

} // namespace timewarp::detail
