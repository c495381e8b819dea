#pragma once

#include <timewarp/codec/bytes.hpp>
#include <timewarp/codec/field_difference.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace timewarp::detail {

class BitReader;
class BitWriter;
class DeltaReader;
class DeltaWriter;

/// Everything that derives from one type's encoding, with the type erased. Pointers are to live objects of
/// that type; `values` are `count` of them side by side. A codec has no mutable state.
class Codec {
public:
    virtual ~Codec() = default;

    virtual void encode(const void* value, BitWriter& out) const = 0;
    virtual void encode(const void* value, DeltaWriter& out) const = 0;

    /// False if the bits are no valid encoding. `value` is then some valid object, partly overwritten.
    [[nodiscard]] virtual bool decode(void* value, BitReader& in) const = 0;
    [[nodiscard]] virtual bool decode(void* value, DeltaReader& in) const = 0;

    /// The first index at which the encodings of `a` and `b` differ, or `count`.
    [[nodiscard]] virtual std::size_t mismatch(const void* a, const void* b, std::size_t count) const = 0;

    /// Like mismatch(), but quantised fields too must be equal bit for bit.
    [[nodiscard]] virtual std::size_t exact_mismatch(const void* a, const void* b,
                                                     std::size_t count) const = 0;

    /// Whether a value's memory is its fields and nothing else, with none of them wire-only.
    [[nodiscard]] virtual bool dense() const { return false; }

    /// About how many bytes longer than the default's an encoding can be, containers' elements apart.
    [[nodiscard]] virtual std::size_t spare_bytes() const = 0;

    /// Whether round() can ever change a value.
    [[nodiscard]] virtual bool quantised() const = 0;

    /// Moves quantised fields onto their grid, and says whether any moved.
    virtual bool round(void* value) const = 0;
    /// The same for several, and quicker for not saying.
    virtual void round_all(void* values, std::size_t count) const = 0;

    /// The fields' little-endian bytes, for a checksum of rounded values: their own memory where that is
    /// the same thing, and otherwise `scratch`, overwritten.
    [[nodiscard]] virtual ByteView canonical_bytes(const void* values, std::size_t count,
                                                   Bytes& scratch) const = 0;

    [[nodiscard]] virtual std::vector<FieldDifference> differences(const void* ours,
                                                                   const void* theirs) const = 0;

    /// Like differences(), but quantised fields are taken as they are held.
    [[nodiscard]] virtual std::vector<FieldDifference> exact_differences(const void* ours,
                                                                         const void* theirs) const = 0;

    /// The value for people, such as "{x: 1.5, y: 2}".
    [[nodiscard]] virtual std::string describe(const void* value) const = 0;

    /// The names, kinds and grids of the fields, the same on every platform. Builds that agree on it read
    /// each other's encodings.
    [[nodiscard]] virtual std::string shape() const = 0;
};

} // namespace timewarp::detail
