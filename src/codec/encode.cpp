#include "codec/number_text.hpp"

#include <timewarp/base/fail.hpp>
#include <timewarp/codec/encode.hpp>

#include <algorithm>

namespace timewarp::detail {

void fail_too_large_to_encode() {
    fail("a value is too large to encode. Keep its containers within ",
         number_text(max_container_bytes >> 20), " MiB in all, and its nesting within ",
         number_text(max_nesting), " levels.");
}

void sort_by_encoding(std::span<const void*> elements, FunctionRef<void(const void*, BitWriter&)> encode) {
    if (elements.size() < 2) return;
    struct Key {
        const void* element;
        std::size_t offset;
        std::size_t size;
    };
    std::vector<Key> keys;
    keys.reserve(elements.size());
    Bytes encodings;
    for (const void* element : elements) {
        const std::size_t offset = encodings.size();
        BitWriter out(encodings);
        encode(element, out);
        keys.push_back({element, offset, out.finish().size()});
    }
    const auto bytes = [&](const Key& key) { return ByteView(encodings).subspan(key.offset, key.size); };
    std::ranges::sort(keys, std::ranges::lexicographical_compare, bytes);
    std::ranges::transform(keys, elements.begin(), &Key::element);
}

} // namespace timewarp::detail
