#pragma once

#include <timewarp/codec/grid.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>
#include <typeinfo>
#include <utility>

namespace timewarp {
namespace detail {

/// The enumerator in a signature that ends with one, or nothing if the compiler wrote a cast of a number.
[[nodiscard]] constexpr std::string_view last_enumerator(std::string_view signature) noexcept {
    const std::string_view before = signature.substr(0, signature.find_last_of("]>"));
    const std::string_view word = before.substr(before.find_last_of(" :<)-") + 1);
    return word.empty() || (word[0] >= '0' && word[0] <= '9') ? std::string_view() : word;
}

template <auto value> constexpr auto enumerator_name() noexcept {
#if defined(_MSC_VER) && !defined(__clang__)
    return last_enumerator(__FUNCSIG__);
#else
    return last_enumerator(__PRETTY_FUNCTION__);
#endif
}

/// The numbers that are searched for names: the first, and how many.
template <class E> consteval std::pair<std::int64_t, std::size_t> named_numbers() {
    if constexpr (requires { EnumRange<E>::max; }) {
        const auto first = static_cast<std::int64_t>(EnumRange<E>::min);
        return {first, std::min<std::int64_t>(static_cast<std::int64_t>(EnumRange<E>::max) - first + 1, 256)};
    } else if constexpr (requires { E{false}; }) { // Only with a fixed underlying type is any number a value.
        return {0, std::min<std::uint64_t>((std::numeric_limits<std::underlying_type_t<E>>::max)(), 63) + 1};
    } else {
        return {0, 0};
    }
}

template <class E, std::size_t... index> consteval auto enumerator_names(std::index_sequence<index...>) {
    return std::array<std::string_view, sizeof...(index)>{
        enumerator_name<static_cast<E>(named_numbers<E>().first + static_cast<std::int64_t>(index))>()...};
}

template <class E> [[nodiscard]] std::string_view name_of_number(std::uint64_t number) noexcept {
    static constexpr auto names = enumerator_names<E>(std::make_index_sequence<named_numbers<E>().second>());
    const std::uint64_t index = number - static_cast<std::uint64_t>(named_numbers<E>().first);
    return index < names.size() ? names[static_cast<std::size_t>(index)] : std::string_view();
}

/// Has an archive that makes words for people, as for a desync report, write values of S by name.
template <class S, class Archive> void name_values([[maybe_unused]] Archive& archive) {
    if constexpr (std::is_enum_v<S> && requires { archive.visitor().name_enum(typeid(S), nullptr); }) {
        archive.visitor().name_enum(typeid(S), name_of_number<S>);
    }
}

} // namespace detail

/// The enumerator as it is spelt in the source: "goal" for Phase::goal. Names are found for the first 256
/// values of an EnumRange, and without one for 0 to 63 if the enum is scoped or states its underlying type.
/// For any other value it is empty.
template <class E>
    requires std::is_enum_v<E>
[[nodiscard]] std::string_view value_name(E value) noexcept {
    return detail::name_of_number<E>(static_cast<std::uint64_t>(value));
}

} // namespace timewarp
