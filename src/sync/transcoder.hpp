#pragma once

#include "world/value_coder.hpp"

#include <optional>

namespace timewarp::detail {

/// Turns the encoding of a value into its form in a packet, whole or as a delta, and back again.
/// The TypeInfo and the name must outlive it.
class Transcoder {
public:
    Transcoder(const TypeInfo& type, std::string_view name) : codec_(type.codec.get()), coder_(type, name) {}

    /// Valid until the next call of this or read().
    [[nodiscard]] ByteView encode(const void* value) { return coder_.encode(value); }
    /// The same, or nothing if it would take over `limit` bytes.
    [[nodiscard]] std::optional<ByteView> encode_within(std::size_t limit, const void* value) {
        return coder_.encode_within(limit, value);
    }
    /// The encoding of the type's default, on the same terms.
    [[nodiscard]] ByteView encode_default() { return encode(coder_.default_value()); }

    /// Null unless the bytes are one value whose numbers are all finite. Valid until the next call of
    /// anything but encode().
    [[nodiscard]] void* decode(ByteView bytes) {
        return coder_.decode(bytes, Precision::wire, Floats::finite);
    }

    /// False, with nothing written, for what decode() refuses, since the other end would too.
    bool write(BitWriter& out, ByteView value, const std::optional<ByteView>& baseline = {});

    /// The encoding of what write() wrote with the same baseline. If there is none, `in` is refused.
    [[nodiscard]] ByteView read(BitReader& in, const std::optional<ByteView>& baseline = {});

private:
    const Codec* codec_;
    ValueCoder coder_;
};

} // namespace timewarp::detail
