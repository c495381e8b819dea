#include <timewarp/codec/detail/bits.hpp>

#include <algorithm>
#include <functional>

namespace timewarp::detail {

// A varint is its width in unary (that many ones, then a zero) and the bits below its highest.
void BitWriter::put_varint(std::uint64_t value) {
    const auto width = static_cast<unsigned>(std::bit_width(value));
    if (width < 32)
        return put(((std::uint64_t{1} << width) - 1) | value << (width + 1), std::max(2 * width, 1U));
    put(UINT64_MAX, width);
    put(value << 1, width);
}

void BitWriter::put_bytes(ByteView bytes) {
    for (; bytes.size() >= 8; bytes = bytes.subspan(8)) put(load_little_endian(bytes.data()), 64);
    for (const std::byte byte : bytes) put(std::to_integer<std::uint64_t>(byte), 8);
}

std::uint64_t BitWriter::last_bits(unsigned bits) const noexcept {
    if (bits <= pending_bits_) return pending_ >> (pending_bits_ - bits);
    const unsigned stored_bits = bits - pending_bits_;
    return load_little_endian(data_ + stored_ - 8) >> (64 - stored_bits) | pending_ << stored_bits;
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

std::span<std::byte> BitWriter::make_room(Bytes& out, std::size_t start, std::size_t needed,
                                          std::size_t limit, ByteView moved) {
    // Resizing fills, so take no more of a large buffer than is likely to be used.
    std::size_t room = std::max<std::size_t>(2 * needed, 64);
    if (room >= limit) room = std::max(needed, limit + 16); // The last step, with the words that overfill it.
    if (const std::size_t spare = out.capacity() - start; spare >= needed) room = std::min(room, spare);
    if (room >= limit) out.reserve(start + room); // Or the vector would double, far past the limit.
    out.resize(start + room);
    std::ranges::copy(moved, out.data() + start);
    return std::span(out).subspan(start);
}

std::uint64_t BitReader::load_short(ByteView bytes) noexcept {
    const std::size_t size = bytes.size();
    // Bytes that overlap stand in for a loop, whose length a processor would seldom guess.
    const auto byte = [&](std::size_t i) {
        return std::to_integer<std::uint64_t>(bytes[i]) << 8 * (8 - size + i);
    };
    if (size >= 4)
        return byte(0) | byte(1) | byte(2) | byte(size - 4) | byte(size - 3) | byte(size - 2) |
               byte(size - 1);
    return size == 0 ? 0 : byte(0) | byte(size / 2) | byte(size - 1);
}

bool BitReader::trusts(const void* field) const noexcept {
    constexpr std::less<const void*> before;
    return trusted_ != nullptr && !before(field, trusted_->data()) &&
           before(field, trusted_->data() + trusted_->size());
}

std::uint64_t BitReader::get_varint(std::uint64_t most) noexcept {
    const std::uint64_t ahead = peek();
    const auto width = static_cast<unsigned>(std::countr_one(ahead));
    std::uint64_t value = 0;
    if (2 * width < peeked_bits) [[likely]] {
        const std::uint64_t top = std::uint64_t{1} << width;
        value = (top | (ahead >> width & (top - 1))) >> 1;
        skip(std::max(2 * width, 1U));
    } else {
        value = get_long_varint();
    }
    if (value > most) refuse();
    return ok() ? value : 0;
}

std::uint64_t BitReader::get_long_varint() noexcept {
    unsigned width = 0;
    while (width < 64 && (peek() & 1) != 0) {
        skip(1);
        ++width;
    }
    if (get_bool()) refuse();
    return (std::uint64_t{1} << (width - 1)) | get(width - 1);
}

void BitReader::get_bytes(std::span<std::byte> out) noexcept {
    if (out.size() > bits_left() / 8) refuse();
    for (; out.size() >= 8; out = out.subspan(8)) store_little_endian(out.data(), get(64));
    for (std::byte& byte : out) byte = static_cast<std::byte>(get(8));
}

} // namespace timewarp::detail
