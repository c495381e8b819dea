#pragma once

#include <timewarp/codec/detail/codec.hpp>

#include <cstdint>

namespace timewarp::detail {

class Inspector;

/// All of a Codec that need not be compiled for each type: it follows from encode() and inspect().
class FieldCodec : public Codec {
public:
    std::size_t mismatch(const void* a, const void* b, std::size_t count) const final;
    std::size_t exact_mismatch(const void* a, const void* b, std::size_t count) const final;
    bool dense() const final { return dense_; }
    std::size_t spare_bytes() const final { return spare_bytes_; }
    bool quantised() const final { return may_round_; }
    ByteView canonical_bytes(const void* values, std::size_t count, Bytes& scratch) const final;
    std::vector<FieldDifference> differences(const void* ours, const void* theirs) const final;
    std::vector<FieldDifference> exact_differences(const void* ours, const void* theirs) const final;
    std::string describe(const void* value) const final;
    std::string shape() const final { return shape_; }

protected:
    /// What a value's own bytes say about it.
    enum class Memory : std::uint8_t {
        nothing,  ///< There are no fields.
        plain,    ///< Values with the same bytes are equal.
        indirect, ///< Part of it may lie elsewhere.
    };

    FieldCodec(std::size_t size, Memory memory) noexcept : size_(size), memory_(memory) {}

    /// Learns the type's shape and layout from a default value, which it overwrites.
    /// The derived class's constructor must call it.
    void study(void* sample);

private:
    /// Shows each part of `value` to `inspector`.
    virtual void inspect(const void* value, Inspector& inspector) const = 0;

    /// Values differ if `write` gives them other bits. `as_held` promises that it rounds no number, so
    /// that memory can be compared in its place.
    template <class Write>
    std::size_t first_difference(const void* a, const void* b, std::size_t count, bool as_held,
                                 Write write) const;
    [[nodiscard]] bool is_canonical(const void* values, std::size_t count) const noexcept;

    std::size_t size_;
    Memory memory_;
    std::size_t spare_bytes_ = 0;
    std::string shape_;
    bool may_round_ = false;
    bool dense_ = false; // The memory is the fields, in order, with no gap and none wire-only.
    std::vector<std::uint32_t> float_mask_;
};

} // namespace timewarp::detail
