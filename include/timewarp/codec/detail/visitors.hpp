#pragma once

#include <timewarp/codec/detail/bits.hpp>
#include <timewarp/codec/detail/scale.hpp>

namespace timewarp::detail {

/// The most memory that the elements of all the containers in one value may take.
inline constexpr std::size_t max_container_bytes = std::size_t{16} << 20;
/// How deeply structs may lie inside each other. Those that are trivially copyable do not count.
inline constexpr unsigned max_nesting = 64;

/// What a visitor is for. A Walker does extra work for some.
enum class Purpose : std::uint8_t { write, read, round, inspect };

/// What is left of one value's limits. Writer and reader keep the same account.
class Allowance {
public:
    [[nodiscard]] bool spend(std::uint64_t count, std::size_t element_size) noexcept {
        if (count > bytes_ / element_size) return false;
        bytes_ -= static_cast<std::size_t>(count) * element_size;
        return true;
    }
    [[nodiscard]] bool descend() noexcept { return ++depth_ <= max_nesting; }
    void ascend() noexcept { --depth_; }

private:
    std::size_t bytes_ = max_container_bytes;
    unsigned depth_ = 0;
};

/// The parts of a value other than its numbers, for a visitor that has no use for them.
/// Whatever a reader would learn from the bits is passed in, and the walk goes on with what is returned.
struct PassiveVisitor {
    /// Whether it takes quantised fields with all the bits that they hold.
    static bool exact() noexcept { return false; }
    /// The size of a container.
    static std::size_t count(std::size_t size, std::size_t /*element_size*/) noexcept { return size; }
    /// Which of several alternatives is held.
    static std::size_t choice(std::size_t index, std::size_t /*alternatives*/) noexcept { return index; }
    static void bytes(std::span<std::byte> /*bytes*/) noexcept {}
    /// Called around each element of a container, the second with the result of the first.
    static std::size_t begin_element() noexcept { return 0; }
    static void end_element(std::size_t /*mark*/) noexcept {}
    /// Called around each struct that might hold another of its type. False skips it.
    static bool descend() noexcept { return true; }
    static void ascend() noexcept {}
};

/// Encodes fields to a BitWriter or a DeltaWriter. A value over a limit is written whole, but refused.
template <class Out> class FieldWriter {
public:
    static constexpr Purpose purpose = Purpose::write;

    explicit FieldWriter(Out& out) noexcept : out_(out) {}

    /// Has `walk` go on with a copy of this visitor that can stay in registers, for a long run of fields.
    template <class Walk>
        requires std::is_same_v<Out, BitWriter>
    TIMEWARP_INLINE void in_registers(const Walk& walk) {
        out_.in_registers([&](BitWriter& out) {
            FieldWriter copy(out);
            copy.allowance_ = allowance_;
            walk(copy);
            allowance_ = copy.allowance_;
        });
    }

    template <class T> TIMEWARP_INLINE void number(T value) { out_.put(to_bits(value), width_of<T>); }
    template <class T> TIMEWARP_INLINE void number(T value, const Scale& scale) {
        if (!std::is_enum_v<T> && exact()) [[unlikely]] {
            unrounded(value);
        } else {
            out_.put(scale.point_of(value), scale.bits());
        }
    }
    template <class Q> void rotation(const Q& value, const RotationScale& scale) {
        if (exact()) return unrounded(value.x, value.y, value.z, value.w);
        const RotationPoint point = scale.point_of(components_of(value));
        out_.put(point.largest, 2);
        for (const std::uint64_t other : point.others) out_.put(other, scale.bits());
    }

    std::size_t count(std::size_t size, std::size_t element_size) {
        if (!allowance_.spend(size, element_size)) out_.refuse();
        out_.put_varint(size);
        return size;
    }
    std::size_t choice(std::size_t index, std::size_t alternatives) {
        if (index >= alternatives) out_.refuse();
        out_.put(index, static_cast<unsigned>(std::bit_width(alternatives - 1)));
        return index;
    }
    void bytes(ByteView bytes) { out_.put_bytes(bytes); }

    // Every element takes at least one bit, so a reader can check a size against the bits that are left.
    [[nodiscard]] std::size_t begin_element() const noexcept { return out_.bit_count(); }
    void end_element(std::size_t mark) {
        if (out_.bit_count() == mark) out_.put_bool(false);
    }

    bool descend() noexcept {
        if (!allowance_.descend()) out_.refuse();
        return true;
    }
    void ascend() noexcept { allowance_.ascend(); }

    [[nodiscard]] bool exact() const noexcept { return out_.precision() == Precision::exact; }

private:
    void unrounded(auto... values) { (number(values), ...); }

    Out& out_;
    Allowance allowance_;
};

/// Decodes fields from a BitReader or a DeltaReader. Whatever the bits, each field gets a valid value.
template <class In> class FieldReader {
public:
    static constexpr Purpose purpose = Purpose::read;

    explicit FieldReader(In& in) noexcept : in_(in) {}

    /// As for a FieldWriter.
    template <class Walk>
        requires std::is_same_v<In, BitReader>
    TIMEWARP_INLINE void in_registers(const Walk& walk) {
        in_.in_registers([&](BitReader& in) {
            FieldReader copy(in);
            copy.allowance_ = allowance_;
            walk(copy);
            allowance_ = copy.allowance_;
        });
    }

    template <class T> TIMEWARP_INLINE void number(T& value) noexcept {
        std::uint64_t bits = in_.get(width_of<T>);
        if (!acceptable<T>(bits)) [[unlikely]] {
            in_.refuse();
            bits = 0;
        }
        value = from_bits<T>(bits);
    }
    template <class T> TIMEWARP_INLINE void number(T& value, const Scale& scale) noexcept {
        if (!std::is_enum_v<T> && exact()) [[unlikely]] {
            unrounded(value, [&](T read) { return scale.bound(read); });
        } else {
            value = scale.value_at<T>(at_most(in_.get(scale.bits()), scale.last_point()));
        }
    }
    template <class Q> void rotation(Q& value, const RotationScale& scale) noexcept {
        if (exact()) return unrounded_rotation(value, scale);
        RotationPoint point{.largest = in_.get(2)};
        for (std::uint64_t& other : point.others) other = in_.get(scale.bits());
        if (scale.holds(point)) {
            set_components(value, scale.value_at(point));
        } else {
            in_.refuse();
        }
    }
    /// All the bits of a quantised number. `bound` brings one into its grid's range.
    template <class T> void unrounded(T& value, const auto& bound) noexcept {
        if (in_.precision() != Precision::bounded) return number(value);
        const T read = from_bits<T>(in_.get(width_of<T>));
        if (!in_.trusts(&value) || !identical(read, value)) value = bound(read);
    }

    std::size_t count(std::size_t /*size*/, std::size_t element_size) noexcept {
        const std::uint64_t size = in_.get_varint();
        if (size > in_.bits_left() || !allowance_.spend(size, element_size)) in_.refuse();
        return in_.ok() ? static_cast<std::size_t>(size) : 0;
    }
    std::size_t choice(std::size_t /*index*/, std::size_t alternatives) noexcept {
        const std::uint64_t index = in_.get(static_cast<unsigned>(std::bit_width(alternatives - 1)));
        return static_cast<std::size_t>(at_most(index, alternatives - 1));
    }
    void bytes(std::span<std::byte> bytes) noexcept { in_.get_bytes(bytes); }

    [[nodiscard]] std::size_t begin_element() const noexcept { return in_.bits_left(); }
    void end_element(std::size_t mark) noexcept {
        if (in_.bits_left() == mark && in_.get_bool()) in_.refuse();
    }

    bool descend() noexcept {
        if (!allowance_.descend()) in_.refuse();
        return in_.ok();
    }
    void ascend() noexcept { allowance_.ascend(); }

    [[nodiscard]] bool ok() const noexcept { return in_.ok(); }
    void refuse() noexcept { in_.refuse(); }
    [[nodiscard]] bool exact() const noexcept { return in_.precision() != Precision::wire; }

private:
    template <class Q> void unrounded_rotation(Q& value, const RotationScale& scale) noexcept {
        std::array<std::remove_cvref_t<decltype(value.x)>, 4> numbers{};
        for (auto& component : numbers) unrounded(component, [](auto read) { return read; });
        const Quaternion read{numbers[0], numbers[1], numbers[2], numbers[3]};
        const bool kept = in_.precision() != Precision::bounded || RotationScale::spans(read) ||
                          (in_.trusts(&value) && read == components_of(value));
        set_components(value, kept ? read : scale.value_at(scale.point_of(read)));
    }

    template <class T> [[nodiscard]] TIMEWARP_INLINE bool acceptable(std::uint64_t bits) const noexcept {
        if constexpr (std::is_floating_point_v<T>) {
            using Bits = FloatBits<T>;
            const std::uint64_t magnitude = bits & Bits::magnitude;
            if (magnitude < Bits::infinity) return true;
            return in_.floats() == Floats::any && (magnitude == Bits::infinity || bits == Bits::nan);
        } else {
            return sizeof(T) == sizeof(Portable<T>) || to_bits(from_bits<T>(bits)) == bits;
        }
    }

    TIMEWARP_INLINE std::uint64_t at_most(std::uint64_t value, std::uint64_t most) noexcept {
        if (value <= most) [[likely]] {
            return value;
        }
        in_.refuse();
        return 0;
    }

    In& in_;
    Allowance allowance_;
};

/// Moves quantised fields onto their grids, all but the wire-only ones.
class FieldRounder : public PassiveVisitor {
public:
    static constexpr Purpose purpose = Purpose::round;

    template <class T> static void number(T /*value*/) noexcept {}
    template <class T> TIMEWARP_INLINE void number(T& value, const Scale& scale) noexcept {
        if (!scale.wire_only()) replace(value, scale.round(value));
    }
    template <class Q> void rotation(Q& value, const RotationScale& scale) noexcept {
        if (scale.wire_only()) return;
        const auto [x, y, z, w] = scale.value_at(scale.point_of(components_of(value)));
        replace(value.x, x);
        replace(value.y, y);
        replace(value.z, z);
        replace(value.w, w);
    }

    [[nodiscard]] bool moved() const noexcept { return moved_; }

    template <class T> TIMEWARP_INLINE void replace(T& value, auto rounded) noexcept {
        moved_ |= !identical(value, static_cast<T>(rounded));
        value = static_cast<T>(rounded);
    }

private:
    bool moved_ = false;
};

} // namespace timewarp::detail
