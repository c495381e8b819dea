#pragma once

#include <timewarp/codec/bytes.hpp>
#include <timewarp/codec/detail/inline.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace timewarp::detail {

/// The low `bits` bits of `value`, from 0 to 64.
[[nodiscard]] constexpr std::uint64_t low_bits(std::uint64_t value, unsigned bits) noexcept {
    return bits < 64 ? value & ((std::uint64_t{1} << bits) - 1) : value;
}

/// Reads a two's complement number of 1 to 64 bits.
[[nodiscard]] constexpr std::int64_t sign_extend(std::uint64_t value, unsigned bits) noexcept {
    return static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits);
}

/// Numbers 0, -1, 1, -2, 2 and so on from zero.
[[nodiscard]] constexpr std::uint64_t zigzag(std::int64_t value) noexcept {
    return (static_cast<std::uint64_t>(value) << 1) ^ static_cast<std::uint64_t>(value >> 63);
}

[[nodiscard]] constexpr std::int64_t unzigzag(std::uint64_t code) noexcept {
    return static_cast<std::int64_t>((code >> 1) ^ (0 - (code & 1)));
}

[[nodiscard]] inline std::uint64_t load_little_endian(const std::byte* from) noexcept {
    std::uint64_t word = 0;
    if constexpr (std::endian::native == std::endian::little) {
        std::memcpy(&word, from, sizeof word);
    } else {
        for (unsigned i = 0; i < 8; ++i) word |= std::to_integer<std::uint64_t>(from[i]) << (8 * i);
    }
    return word;
}

inline void store_little_endian(std::byte* to, std::uint64_t word) noexcept {
    if constexpr (std::endian::native == std::endian::little) {
        std::memcpy(to, &word, sizeof word);
    } else {
        for (unsigned i = 0; i < 8; ++i) to[i] = static_cast<std::byte>(word >> (8 * i));
    }
}

/// How a quantised field travels. Writer and reader must agree, but for `bounded`.
enum class Precision : std::uint8_t {
    wire,  ///< As the number of its nearest grid point.
    exact, ///< As the bits that it holds, neither rounded nor clamped. An enum still keeps to its range.
    /// For reading what was written as `exact`. A number beyond its grid's range is rounded.
    bounded,
};

/// Appends fields of any width, least significant bit first, to a buffer that it grows as needed.
class BitWriter {
public:
    /// Writes after what `out` holds. Until finish(), `out` may end in spare bytes.
    explicit BitWriter(Bytes& out) noexcept : out_(&out), start_(out.size()) {}
    /// Writes to `buffer`, and moves to the end of `overflow` only if it outgrows that.
    BitWriter(std::span<std::byte> buffer, Bytes& overflow) noexcept
        : out_(&overflow), start_(overflow.size()), data_(buffer.data()), room_(buffer.size()),
          borrowed_(true) {}

    /// Has `write` go on with a copy of this writer. The compiler knows that no byte written lands on a copy,
    /// and so can keep that in registers.
    template <class Write> TIMEWARP_INLINE void in_registers(const Write& write) {
        BitWriter copy(*this);
        write(copy);
        *this = copy;
    }

    /// The low `bits` bits of `value`, from 0 to 64.
    TIMEWARP_INLINE void put(std::uint64_t value, unsigned bits) {
        value = low_bits(value, bits);
        const unsigned held = pending_bits_;
        const std::uint64_t word = pending_ | (value << held);
        const bool full = held + bits >= 64;
        if (full) store(word);
        pending_ = full ? (value >> 1) >> (63 - held) : word;
        pending_bits_ = (held + bits) % 64;
    }
    void put_bool(bool value) { put(value ? 1 : 0, 1); }
    /// A number that is usually small: 1 bit for 0, and about twice its width otherwise.
    void put_varint(std::uint64_t value);
    void put_signed_varint(std::int64_t value) { put_varint(zigzag(value)); }
    void put_bytes(ByteView bytes);

    /// How many bits this writer has added.
    [[nodiscard]] std::size_t bit_count() const noexcept { return stored_ * 8 + pending_bits_; }
    /// The last `bits` that it has added, of which there must be as many, and under 64.
    [[nodiscard]] std::uint64_t last_bits(unsigned bits) const noexcept;
    /// Takes back everything after the first `bit_count` bits.
    void truncate(std::size_t bit_count) noexcept;

    [[nodiscard]] Precision precision() const noexcept { return precision_; }
    void set_precision(Precision precision) noexcept { precision_ = precision; }

    /// Stops it from growing much past `bytes`. Beyond those, neither its bits nor their count mean anything.
    void set_limit(std::size_t bytes) noexcept { limit_ = bytes; }
    [[nodiscard]] bool overfull() const noexcept { return stored_ + (pending_bits_ + 7) / 8 > limit_; }
    /// Stands for writing what is known to be over the limit.
    void overfill() {
        put_bool(false);
        limit_ = 0;
    }

    /// False once a value was over one of the encoding's limits.
    [[nodiscard]] bool ok() const noexcept { return ok_; }
    void refuse() noexcept { ok_ = false; }

    /// Pads with zeros to a whole byte, trims the buffer, and returns what this writer added.
    TIMEWARP_INLINE ByteView finish() {
        put(0, (8 - pending_bits_ % 8) % 8);
        if (!borrowed_ || stored_ + 8 > room_) return finish_bytewise();
        store_little_endian(data_ + stored_, pending_);
        return {data_, bit_count() / 8};
    }

private:
    BitWriter(const BitWriter&) = default;
    BitWriter& operator=(const BitWriter&) = default;

    TIMEWARP_INLINE void store(std::uint64_t word) {
        std::size_t at = stored_;
        if (at + 8 > room_) [[unlikely]] {
            if (at > limit_ + 8) {
                at -= 8; // The last word lies wholly beyond the limit, and takes all that follows.
            } else {
                grow(at + 8);
            }
        }
        store_little_endian(data_ + at, word);
        stored_ = at + 8;
    }
    TIMEWARP_INLINE void grow(std::size_t needed) {
        const std::span<std::byte> room =
            make_room(*out_, start_, needed, limit_, {data_, borrowed_ ? stored_ : 0});
        data_ = room.data();
        room_ = room.size();
        borrowed_ = false;
    }
    /// At least `needed` bytes of `out` from `start` on, which begin with a copy of `moved`. It is static so
    /// that a writer can live in registers.
    static std::span<std::byte> make_room(Bytes& out, std::size_t start, std::size_t needed,
                                          std::size_t limit, ByteView moved);
    ByteView finish_bytewise();

    Bytes* out_;
    std::size_t start_;
    std::byte* data_ = nullptr;
    std::size_t room_ = 0;
    std::size_t stored_ = 0; // Bytes at data_, always whole words.
    std::size_t limit_ = SIZE_MAX / 2;
    std::uint64_t pending_ = 0;
    unsigned pending_bits_ = 0; // Under 64.
    bool borrowed_ = false;
    Precision precision_ = Precision::wire;
    bool ok_ = true;
};

/// Whether a reader accepts NaN and infinity. What comes from the network must not hold them.
enum class Floats : std::uint8_t { any, finite };

/// Reads what a BitWriter wrote. After the first error every read gives zero and ok() stays false.
class BitReader {
public:
    explicit BitReader(ByteView bytes, Floats floats = Floats::any) noexcept
        : data_(bytes.data()), end_(bytes.size() * 8), tail_(load_tail(bytes)), floats_(floats) {}

// Where g++ knows that an array is short but has lost track of end_, it warns of the read that end_ rules
// out.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"
#endif
    /// As for a BitWriter.
    template <class Read> TIMEWARP_INLINE void in_registers(const Read& read) {
        BitReader copy(*this);
        read(copy);
        *this = copy;
    }

    /// How many of the bits that peek() gives are sure to be the next.
    static constexpr unsigned peeked_bits = 57;

    /// The next bits, with zeros beyond the end. With skip(), it reads several short fields in one go.
    [[nodiscard]] TIMEWARP_INLINE std::uint64_t peek() const noexcept {
        if (position_ + 64 <= end_) return load_little_endian(data_ + position_ / 8) >> position_ % 8;
        return position_ < end_ ? tail_ >> (64 - (end_ - position_)) : 0;
    }
    void skip(unsigned bits) noexcept { position_ += bits; }
    /// Goes on from one of its bytes. A refusal stays.
    void move_to(const std::byte* byte) noexcept { position_ = 8 * static_cast<std::size_t>(byte - data_); }

    /// The next `bits` bits, from 0 to 64.
    [[nodiscard]] TIMEWARP_INLINE std::uint64_t get(unsigned bits) noexcept {
        const std::size_t at = position_;
        position_ = at + bits;
        if (at + 64 > end_) [[unlikely]] {
            return get_near_end(at, bits);
        }
        const auto past = static_cast<unsigned>(at % 8);
        std::uint64_t word = load_little_endian(data_ + at / 8) >> past;
        if (bits > 56 && past != 0) word |= std::to_integer<std::uint64_t>(data_[at / 8 + 8]) << (64 - past);
        return low_bits(word, bits);
    }
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif
    [[nodiscard]] bool get_bool() noexcept {
        const std::size_t at = position_++;
        return at < end_ && (std::to_integer<unsigned>(data_[at / 8]) >> at % 8 & 1) != 0;
    }
    /// A number over `most` is an error.
    [[nodiscard]] std::uint64_t get_varint(std::uint64_t most = UINT64_MAX) noexcept;
    [[nodiscard]] std::int64_t get_signed_varint() noexcept { return unzigzag(get_varint()); }
    void get_bytes(std::span<std::byte> out) noexcept;

    [[nodiscard]] std::size_t bits_left() const noexcept { return position_ < end_ ? end_ - position_ : 0; }
    [[nodiscard]] Precision precision() const noexcept { return precision_; }
    void set_precision(Precision precision) noexcept { precision_ = precision; }
    [[nodiscard]] Floats floats() const noexcept { return floats_; }
    /// With Precision::bounded, a field in this memory keeps what it holds if that is what is read, in range
    /// or not. The view must outlive the reading.
    void trust(const ByteView* memory) noexcept { trusted_ = memory; }
    [[nodiscard]] bool trusts(const void* field) const noexcept;
    [[nodiscard]] bool ok() const noexcept { return !refused_ && position_ <= end_; }
    void refuse() noexcept {
        refused_ = true;
        end_ = 0;
    }
    /// True if there was no error and only the zero padding of the last byte is left.
    [[nodiscard]] bool at_end() const noexcept {
        return ok() && bits_left() < 8 &&
               (bits_left() == 0 || (data_[position_ / 8] >> position_ % 8) == std::byte{0});
    }

private:
    [[nodiscard]] std::uint64_t get_long_varint() noexcept;
    /// For the last 64 bits, which are much of a small message. Zero if the bits go past the end.
    [[nodiscard]] TIMEWARP_INLINE std::uint64_t get_near_end(std::size_t at, unsigned bits) const noexcept {
        if (bits == 0 || at + bits > end_) return 0;
        return low_bits(tail_ >> (64 - (end_ - at)), bits);
    }
    /// The last 64 bits. Fewer are placed at the top.
    [[nodiscard]] static std::uint64_t load_tail(ByteView bytes) noexcept {
        return bytes.size() >= 8 ? load_little_endian(bytes.data() + bytes.size() - 8) : load_short(bytes);
    }
    [[nodiscard]] static std::uint64_t load_short(ByteView bytes) noexcept;

    const std::byte* data_;
    std::size_t end_;
    std::uint64_t tail_;
    /// It moves on even after an error, so that the compiler can work out where each field of a struct lies.
    std::size_t position_ = 0;
    const ByteView* trusted_ = nullptr;
    Floats floats_;
    Precision precision_ = Precision::wire;
    bool refused_ = false;
};

} // namespace timewarp::detail
