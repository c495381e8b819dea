#include "codec/nan_scan.hpp"

#include "codec/kinds.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

namespace timewarp::detail {
namespace {

using Word = std::uint32_t;

/// Words scanned at a time, in loops of fixed length that compilers turn into vector code.
constexpr std::size_t lanes = 16;

/// Sets the top bit if the masked word is above a float's infinity, as is the high word of a double's NaN.
Word nan_flag(const std::byte* at, Word mask) noexcept {
    Word word = 0;
    std::memcpy(&word, at, sizeof word);
    return (word & mask) + (FloatBits<float>::magnitude - FloatBits<float>::infinity);
}

} // namespace

std::optional<std::vector<Word>> make_float_mask(std::span<const FieldKind> fields) {
    std::vector<Word> one;
    std::size_t end = 0;
    for (const FieldKind kind : fields) {
        end += size_of(kind);
        if (kind != FieldKind::float32 && kind != FieldKind::float64) continue;
        if (end % sizeof(Word) != 0) return std::nullopt;
        one.resize(end / sizeof(Word));
        one.back() = FloatBits<float>::magnitude;
    }
    if (one.empty()) return one;
    if (end % sizeof(Word) != 0) return std::nullopt;
    one.resize(end / sizeof(Word));

    std::vector<Word> mask(std::lcm(one.size(), lanes));
    for (std::size_t i = 0; i < mask.size(); ++i) mask[i] = one[i % one.size()];
    return mask;
}

bool may_hold_nan(ByteView values, std::span<const Word> float_mask) noexcept {
    if (float_mask.empty()) return false;
    const std::size_t words = values.size() / sizeof(Word);
    std::array<Word, lanes> flags{};
    std::size_t word = 0;
    std::size_t place = 0;
    for (; word + lanes <= words; word += lanes) {
        for (std::size_t i = 0; i < lanes; ++i) {
            flags[i] |= nan_flag(values.data() + (word + i) * sizeof(Word), float_mask[place + i]);
        }
        place = place + lanes == float_mask.size() ? 0 : place + lanes;
    }
    Word all = 0;
    for (; word < words; ++word) all |= nan_flag(values.data() + word * sizeof(Word), float_mask[place++]);
    for (const Word flag : flags) all |= flag;
    return all >> 31 != 0;
}

} // namespace timewarp::detail
