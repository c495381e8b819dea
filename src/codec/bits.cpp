#include <timewarp/codec/detail/bits.hpp>

#include <algorithm>

namespace timewarp::detail {

// A varint is its width in unary (that many ones, then a zero) and the bits below its highest.
void BitWriter::put_varint(std::uint64_t value) {
    const auto width = static_cast<unsigned>(std::bit_width(value));
    put(UINT64_MAX, width);
    put(value << 1, std::max(width, 1U));
}

void BitWriter::put_bytes(ByteView bytes) {
    for (; bytes.size() >= 8; bytes = bytes.subspan(8)) put(load_little_endian(bytes.data()), 64);
    for (const std::byte byte : bytes) put(std::to_integer<std::uint64_t>(byte), 8);
}

void BitWriter::truncate(std::size_t bit_count) noexcept {
    if (bit_count >= this->bit_count()) return;
    if (bit_count < stored_ * 8) {
        stored_ = bit_count / 64 * 8;
        pending_ = load_little_endian(data_ + stored_);
    }
    pending_bits_ = static_cast<unsigned>(bit_count % 64);
    pending_ = low_bits(pending_, pending_bits_);
}

ByteView BitWriter::finish_bytewise() {
    const std::size_t size = bit_count() / 8;
    if (size > room_) grow(size);
    for (std::size_t i = stored_; i < size; ++i) {
        data_[i] = static_cast<std::byte>(pending_ >> (8 * (i - stored_)));
    }
    if (!borrowed_) {
        out_->resize(start_ + size);
        room_ = size;
    }
    return {data_, size};
}

std::span<std::byte> BitWriter::make_room(Bytes& out, std::size_t start, std::size_t needed, ByteView moved) {
    // Resizing fills, so take no more of a large buffer than is likely to be used.
    std::size_t room = std::max<std::size_t>(2 * needed, 64);
    if (const std::size_t spare = out.capacity() - start; spare >= needed) room = std::min(room, spare);
    out.resize(start + room);
    std::ranges::copy(moved, out.data() + start);
    return std::span(out).subspan(start);
}

std::uint64_t BitReader::peek() const noexcept {
    return BitReader(*this).get(static_cast<unsigned>(std::min<std::size_t>(bits_left(), 64)));
}

std::uint64_t BitReader::load_tail(ByteView bytes) noexcept {
    if (bytes.size() >= 8) return load_little_endian(bytes.last(8).data());
    std::uint64_t word = 0;
    for (const std::byte byte : bytes) word = word >> 8 | std::to_integer<std::uint64_t>(byte) << 56;
    return word;
}

TIMEWARP_FLATTEN std::uint64_t BitReader::get_varint(std::uint64_t most) noexcept {
    const auto width = static_cast<unsigned>(std::countr_one(peek()));
    position_ += width;
    if (get_bool()) refuse();
    const std::uint64_t value = width == 0 ? 0 : (std::uint64_t{1} << (width - 1)) | get(width - 1);
    if (value > most) refuse();
    return ok() ? value : 0;
}

void BitReader::get_bytes(std::span<std::byte> out) noexcept {
    if (out.size() > bits_left() / 8) refuse();
    for (; out.size() >= 8; out = out.subspan(8)) store_little_endian(out.data(), get(64));
    for (std::byte& byte : out) byte = static_cast<std::byte>(get(8));
}

} // namespace timewarp::detail
