#pragma once

#include <timewarp/codec/detail/bits.hpp>
#include <timewarp/world/detail/value_array.hpp>

#include <array>
#include <optional>
#include <string_view>

namespace timewarp::detail {

/// Turns single values of one type into bytes and back, in memory that it keeps. The type must have a codec.
class ValueCoder {
public:
    ValueCoder(const TypeInfo& type, std::string_view name);

    /// Valid until the next encode() or move. Misuse if the value is over the encoding's limits.
    [[nodiscard]] ByteView encode(const void* value, Precision precision = Precision::wire);
    /// The same, or nothing if it would take over `limit` bytes.
    [[nodiscard]] std::optional<ByteView> encode_within(std::size_t limit, const void* value,
                                                        Precision precision = Precision::wire);

    /// Valid until the next decode(). Null if the bytes are not exactly one value.
    [[nodiscard]] void* decode(ByteView bytes, Precision precision = Precision::wire,
                               Floats floats = Floats::any);

    /// The same with Precision::bounded and finite numbers, into a copy of `held` that the reader trusts.
    [[nodiscard]] void* decode_over(const void* held, ByteView bytes);

    /// Whether bytes from outside are exactly one value, with finite numbers. It decodes them.
    [[nodiscard]] bool accepts(ByteView bytes, Precision precision = Precision::wire) {
        return decode(bytes, precision, Floats::finite) != nullptr;
    }

    /// Each is valid until the next of these or decode().
    [[nodiscard]] void* default_value();
    [[nodiscard]] const void* rounded(const void* value);

private:
    void write(BitWriter& out, const void* value, Precision precision) const;

    std::array<std::byte, 64> small_{};
    Bytes bytes_; ///< For what outgrows small_.
    ValueArray value_;
    std::string_view name_;
};

} // namespace timewarp::detail
