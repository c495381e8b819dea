#pragma once

#include <timewarp/codec/detail/inline.hpp>
#include <timewarp/codec/field_kind.hpp>

#include <bit>
#include <cstdint>
#include <type_traits>

namespace timewarp::detail {

/// An enum that leaves its underlying type to the compiler.
template <class T>
concept LooseEnum = std::is_enum_v<T> && !requires { T{std::underlying_type_t<T>{}}; };

/// Returns a value of the type that stands for T in an encoding. It hides what differs between platforms:
/// whether char is signed, how wide long and wchar_t are, and what underlies a loose enum.
template <class T> consteval auto portable_number() {
    if constexpr (LooseEnum<T> && sizeof(T) <= 4) {
        return std::int32_t{};
    } else if constexpr (std::is_enum_v<T>) {
        return portable_number<std::underlying_type_t<T>>();
    } else if constexpr (std::is_same_v<T, char>) {
        return std::uint8_t{};
    } else if constexpr (std::is_same_v<T, wchar_t>) {
        return std::uint32_t{};
    } else if constexpr (std::is_same_v<T, long>) {
        return std::int64_t{};
    } else if constexpr (std::is_same_v<T, unsigned long>) {
        return std::uint64_t{};
    } else {
        static_assert(!std::is_same_v<T, long double> && sizeof(T) <= 8,
                      "timewarp: this number differs between platforms. Use double or a 64-bit integer.");
        return T{};
    }
}

template <class T> using Portable = decltype(portable_number<T>());

template <class T> consteval FieldKind kind_of() {
    using P = Portable<T>;
    constexpr bool is_signed = std::is_signed_v<P>;
    if (std::is_same_v<P, bool>) return FieldKind::boolean;
    if (std::is_floating_point_v<P>) return sizeof(P) == 4 ? FieldKind::float32 : FieldKind::float64;
    if (sizeof(P) == 1) return is_signed ? FieldKind::int8 : FieldKind::uint8;
    if (sizeof(P) == 2) return is_signed ? FieldKind::int16 : FieldKind::uint16;
    if (sizeof(P) == 4) return is_signed ? FieldKind::int32 : FieldKind::uint32;
    return is_signed ? FieldKind::int64 : FieldKind::uint64;
}

template <class T>
inline constexpr unsigned width_of = std::is_same_v<Portable<T>, bool> ? 1 : 8 * sizeof(Portable<T>);

/// The IEEE 754 patterns of float or double. Tests on them hold whatever the compiler's float flags.
template <class F> struct FloatBits {
    using Word = std::conditional_t<sizeof(F) == 4, std::uint32_t, std::uint64_t>;
    static constexpr Word magnitude = ~Word{0} >> 1;
    static constexpr auto infinity = static_cast<Word>(sizeof(F) == 4 ? 0x7F80'0000 : 0x7FF0'0000'0000'0000);
    static constexpr auto nan = static_cast<Word>(sizeof(F) == 4 ? 0x7FC0'0000 : 0x7FF8'0000'0000'0000);
};

/// A number's bits, with all NaNs made one. Those of a negative integer are extended to 64.
template <class T> [[nodiscard]] TIMEWARP_INLINE constexpr std::uint64_t to_bits(T value) noexcept {
    if constexpr (std::is_floating_point_v<T>) {
        using Bits = FloatBits<T>;
        const auto word = std::bit_cast<typename Bits::Word>(value);
        return (word & Bits::magnitude) > Bits::infinity ? Bits::nan : word;
    } else {
        return static_cast<std::uint64_t>(static_cast<Portable<T>>(value));
    }
}

template <class T> [[nodiscard]] TIMEWARP_INLINE constexpr T from_bits(std::uint64_t bits) noexcept {
    if constexpr (std::is_floating_point_v<T>) {
        return std::bit_cast<T>(static_cast<typename FloatBits<T>::Word>(bits));
    } else {
        return static_cast<T>(static_cast<Portable<T>>(bits));
    }
}

/// Whether two numbers are the same in memory.
template <class T> [[nodiscard]] TIMEWARP_INLINE constexpr bool identical(T a, T b) noexcept {
    if constexpr (std::is_floating_point_v<T>) {
        using Word = typename FloatBits<T>::Word;
        return std::bit_cast<Word>(a) == std::bit_cast<Word>(b);
    } else {
        return a == b;
    }
}

} // namespace timewarp::detail
