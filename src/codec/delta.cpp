#include <timewarp/codec/detail/delta.hpp>

#include <algorithm>
#include <array>

namespace timewarp::detail {
namespace {

/// A changed field this narrow is sent whole: naming a size class would cost more than it saves.
constexpr unsigned widest_whole_field = 5;
constexpr unsigned class_bits = 2;
constexpr unsigned whole_class = 3;

/// The widths of the three classes of difference. Each starts where the one before it ends.
constexpr std::array<unsigned, whole_class> class_widths(unsigned bits) {
    return {std::min(bits / 4, 5U), std::min(bits / 2, 16U), bits * 3 / 4};
}

struct SizeClass {
    std::uint32_t width;
    std::uint32_t first_code;
};

/// By the field's width.
constexpr auto size_classes = [] {
    std::array<std::array<SizeClass, whole_class>, 65> table{};
    for (unsigned bits = 0; bits < table.size(); ++bits) {
        const auto [small, medium, large] = class_widths(bits);
        table[bits] = {{{small, 0}, {medium, 1U << small}, {large, (1U << small) + (1U << medium)}}};
    }
    return table;
}();

/// Numbers the differences -1, 1, -2, 2 and so on from zero. They wrap around at the field's width.
std::uint64_t difference_code(std::uint64_t value, std::uint64_t base, unsigned bits) {
    return zigzag(sign_extend(value - base, bits)) - 1;
}

std::uint64_t apply_difference(std::uint64_t code, std::uint64_t base, unsigned bits) {
    return low_bits(base + static_cast<std::uint64_t>(unzigzag(code + 1)), bits);
}

void put_change(BitWriter& out, std::uint64_t value, std::uint64_t base, unsigned bits) {
    if (bits > widest_whole_field) {
        std::uint64_t code = difference_code(value, base, bits);
        std::uint64_t size_class = 0;
        for (const unsigned width : class_widths(bits)) {
            if (code >> width == 0) {
                out.put(size_class | (code << class_bits), class_bits + width);
                return;
            }
            code -= std::uint64_t{1} << width;
            ++size_class;
        }
        out.put(whole_class, class_bits);
    }
    out.put(value, bits);
}

std::uint64_t get_field(BitReader& in, std::uint64_t base, unsigned bits) {
    static_assert(1 + class_bits + class_widths(64).back() <= BitReader::peeked_bits);
    const std::uint64_t ahead = in.peek();
    if ((ahead & 1) == 0) {
        in.skip(1);
        return base;
    }
    const auto size_class = static_cast<unsigned>(low_bits(ahead >> 1, class_bits));
    if (bits <= widest_whole_field || size_class == whole_class) {
        in.skip(bits <= widest_whole_field ? 1 : 1 + class_bits);
        return in.get(bits);
    }
    const SizeClass& sizes = size_classes[bits][size_class];
    in.skip(1 + class_bits + sizes.width);
    const std::uint64_t code = ahead >> (1 + class_bits) & ((std::uint64_t{1} << sizes.width) - 1);
    return apply_difference(sizes.first_code + code, base, bits);
}

} // namespace

TIMEWARP_FLATTEN void DeltaWriter::put(std::uint64_t value, unsigned bits) {
    const std::uint64_t base = baseline_.get(bits);
    value = low_bits(value, bits);
    if (bits <= 1) {
        out_.put(value, bits);
        return;
    }
    out_.put_bool(value != base);
    if (value != base) put_change(out_, value, base, bits);
}

void DeltaWriter::put_varint(std::uint64_t value) {
    out_.put_signed_varint(static_cast<std::int64_t>(value - baseline_.get_varint()));
}

void DeltaWriter::put_bytes(ByteView bytes) {
    for (const std::byte byte : bytes) put(std::to_integer<std::uint64_t>(byte), 8);
}

TIMEWARP_FLATTEN std::uint64_t DeltaReader::get(unsigned bits) noexcept {
    const std::uint64_t base = baseline_.get(bits);
    if (bits <= 1) return in_.get(bits);
    const std::uint64_t value = get_field(in_, base, bits);
    return ok() ? value : 0;
}

std::uint64_t DeltaReader::get_varint(std::uint64_t most) noexcept {
    const std::uint64_t value = baseline_.get_varint() + static_cast<std::uint64_t>(in_.get_signed_varint());
    if (value > most) refuse();
    return ok() ? value : 0;
}

void DeltaReader::get_bytes(std::span<std::byte> out) noexcept {
    for (std::byte& byte : out) byte = static_cast<std::byte>(get(8));
}

} // namespace timewarp::detail
