#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>

namespace timewarp {

/// Shows smoothing the one to four numbers of a maths type. As it stands it knows numbers, `std::array`s, and
/// types with the members `x` and `y`, perhaps `z`, and perhaps `w`. For any other, specialise it:
///
///     template <> struct timewarp::Coordinates<FVector> {
///         static constexpr bool quaternion = false;
///         static auto of(FVector& v) { return std::tie(v.X, v.Y, v.Z); }
///     };
template <class T> struct Coordinates {
    /// A type with a `w` is taken for a quaternion, unless it also has a colour's `a`, as GLM's vectors do.
    static constexpr bool quaternion = requires(T v) { v.w; } && !requires(T v) { v.a; };

    /// A tuple of references to the numbers. A quaternion's `w` comes last.
    [[nodiscard]] static auto of(T& v) {
        if constexpr (std::is_arithmetic_v<T>) {
            return std::tie(v);
        } else if constexpr (requires { v.x, v.y, v.z, v.w; }) {
            return std::tie(v.x, v.y, v.z, v.w);
        } else if constexpr (requires { v.x, v.y, v.z; }) {
            return std::tie(v.x, v.y, v.z);
        } else {
            static_assert(
                requires { v.x, v.y; },
                "timewarp: this type has no members x and y to smooth. Smooth one of its members, "
                "or specialise timewarp::Coordinates for it.");
            return std::tie(v.x, v.y);
        }
    }
};

/// An array is a vector, even one of four numbers.
template <class Number, std::size_t Size> struct Coordinates<std::array<Number, Size>> {
    static constexpr bool quaternion = false;

    [[nodiscard]] static auto of(std::array<Number, Size>& v) {
        return std::apply([](auto&... numbers) { return std::tie(numbers...); }, v);
    }
};

} // namespace timewarp
