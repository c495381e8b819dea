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

std::uint64_t get_change(BitReader& in, std::uint64_t base, unsigned bits) {
    const auto size_class =
        bits > widest_whole_field ? static_cast<unsigned>(in.get(class_bits)) : whole_class;
    if (size_class == whole_class) return in.get(bits);
    const auto widths = class_widths(bits);
    std::uint64_t code = in.get(widths[size_class]);
    for (unsigned i = 0; i < size_class; ++i) code += std::uint64_t{1} << widths[i];
    return apply_difference(code, base, bits);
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
    const std::uint64_t value = in_.get_bool() ? get_change(in_, base, bits) : base;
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
