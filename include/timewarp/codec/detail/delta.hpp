#pragma once

#include <timewarp/codec/detail/bits.hpp>

namespace timewarp::detail {

/// Writes each field as a difference from the same bits of `baseline`, another value's encoding, which it
/// reads in step and takes for zeros once it ends. An unchanged field costs one bit.
/// A reader needs the same baseline, but any bytes will do: a poor one only costs bits.
class DeltaWriter {
public:
    DeltaWriter(BitWriter& out, ByteView baseline) noexcept : out_(out), baseline_(baseline) {}

    void put(std::uint64_t value, unsigned bits);
    void put_bool(bool value) { put(value ? 1 : 0, 1); }
    void put_varint(std::uint64_t value);
    void put_signed_varint(std::int64_t value) { put_varint(zigzag(value)); }
    void put_bytes(ByteView bytes);

    [[nodiscard]] std::size_t bit_count() const noexcept { return out_.bit_count(); }
    [[nodiscard]] static constexpr Precision precision() noexcept { return Precision::wire; }
    [[nodiscard]] bool ok() const noexcept { return out_.ok(); }
    void refuse() noexcept { out_.refuse(); }

private:
    BitWriter& out_;
    BitReader baseline_;
};

/// Reads what a DeltaWriter wrote. Errors are those of `in`; after the first, every read gives zero.
class DeltaReader {
public:
    DeltaReader(BitReader& in, ByteView baseline) noexcept : in_(in), baseline_(baseline) {}

    [[nodiscard]] std::uint64_t get(unsigned bits) noexcept;
    [[nodiscard]] bool get_bool() noexcept { return get(1) != 0; }
    [[nodiscard]] std::uint64_t get_varint(std::uint64_t most = UINT64_MAX) noexcept;
    [[nodiscard]] std::int64_t get_signed_varint() noexcept { return unzigzag(get_varint()); }
    void get_bytes(std::span<std::byte> out) noexcept;

    [[nodiscard]] std::size_t bits_left() const noexcept { return in_.bits_left(); }
    [[nodiscard]] Floats floats() const noexcept { return in_.floats(); }
    [[nodiscard]] static constexpr bool trusts(const void* /*field*/) noexcept { return false; }
    [[nodiscard]] static constexpr Precision precision() noexcept { return Precision::wire; }
    [[nodiscard]] bool ok() const noexcept { return in_.ok(); }
    void refuse() noexcept { in_.refuse(); }

private:
    BitReader& in_;
    BitReader baseline_;
};

} // namespace timewarp::detail
