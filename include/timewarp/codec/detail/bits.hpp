#pragma once

#include <timewarp/codec/bytes.hpp>

#include <cstddef>
#include <cstdint>

namespace timewarp::detail {

/// Appends fields of any width, least significant bit first, to a buffer that it grows as needed.
class BitWriter {
public:
    /// Writes after what `out` holds. Until finish(), `out` may end in spare bytes.
    explicit BitWriter(Bytes& out);

    /// The low `bits` bits of `value`, from 0 to 64.
    void put(std::uint64_t value, unsigned bits);
    void put_bool(bool value);
    /// A number that is usually small: 1 bit for 0, and about twice its width otherwise.
    void put_varint(std::uint64_t value);
    void put_signed_varint(std::int64_t value);
    void put_bytes(ByteView bytes);

    [[nodiscard]] std::size_t bit_count() const noexcept;
    /// Takes back everything after the first `bit_count` bits.
    void truncate(std::size_t bit_count) noexcept;

    /// False once a value was over one of the encoding's limits.
    [[nodiscard]] bool ok() const noexcept;
    void refuse() noexcept;

    /// Pads with zeros to a whole byte, trims the buffer, and returns what this writer added.
    ByteView finish();
};

/// Whether a reader accepts NaN and infinity. What comes from the network must not hold them.
enum class Floats : std::uint8_t { any, finite };

/// Reads what a BitWriter wrote. After the first error every read gives zero and ok() stays false.
class BitReader {
public:
    explicit BitReader(ByteView bytes, Floats floats = Floats::any) noexcept;

    [[nodiscard]] std::uint64_t get(unsigned bits) noexcept;
    [[nodiscard]] bool get_bool() noexcept;
    /// A number over `most` is an error.
    [[nodiscard]] std::uint64_t get_varint(std::uint64_t most = UINT64_MAX) noexcept;
    [[nodiscard]] std::int64_t get_signed_varint() noexcept;
    void get_bytes(std::span<std::byte> out) noexcept;

    [[nodiscard]] std::size_t bits_left() const noexcept;
    [[nodiscard]] bool ok() const noexcept;
    void refuse() noexcept;
    /// True if there was no error and only the zero padding of the last byte is left.
    [[nodiscard]] bool at_end() const noexcept;
};

} // namespace timewarp::detail
