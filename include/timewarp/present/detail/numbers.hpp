#pragma once

#include <timewarp/present/coordinates.hpp>

#include <array>
#include <cstddef>
#include <utility>

namespace timewarp::detail {

/// A smoothed value with its type erased. The places that it does not use are zero.
using Numbers = std::array<double, 4>;

template <class T>
inline constexpr std::size_t coordinate_count =
    std::tuple_size_v<decltype(Coordinates<T>::of(std::declval<T&>()))>;

template <class T> [[nodiscard]] Numbers to_numbers(T value) {
    static_assert(coordinate_count<T> <= Numbers{}.size(),
                  "timewarp: a smoothed value has at most four numbers. Smooth its parts one by one.");
    return std::apply([](const auto&... parts) { return Numbers{static_cast<double>(parts)...}; },
                      Coordinates<T>::of(value));
}

/// std::llround(), without the cost of compiling <cmath>.
[[nodiscard]] long long nearest_integer(double value) noexcept;

template <class Number> void assign_number(Number& to, double from) {
    if constexpr (std::is_integral_v<Number>) {
        to = static_cast<Number>(nearest_integer(from));
    } else {
        to = static_cast<Number>(from);
    }
}

template <class T> [[nodiscard]] T from_numbers(const Numbers& numbers) {
    T value{};
    std::size_t next = 0;
    std::apply([&](auto&... parts) { (assign_number(parts, numbers[next++]), ...); },
               Coordinates<T>::of(value));
    return value;
}

} // namespace timewarp::detail
