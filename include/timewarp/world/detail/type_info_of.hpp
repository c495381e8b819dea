#pragma once

#include <timewarp/codec/detail/typed_codec.hpp>
#include <timewarp/world/detail/type_info.hpp>

#include <memory>
#include <type_traits>

namespace timewarp::detail {

template <class T> [[nodiscard]] TypeInfo type_info_of(TypeKey key = type_key<T>) {
    static_assert(std::is_default_constructible_v<T> && std::is_copy_constructible_v<T> &&
                      std::is_copy_assignable_v<T>,
                  "timewarp: a registered type must be default-constructible and copyable. "
                  "Keep what cannot be copied in a local: see Game::local.");
    TypeInfo info{key, sizeof(T), alignof(T), std::is_trivially_copyable_v<T>, &lifetime_of<T>};
    if constexpr (Serializable<T>) info.codec = std::make_shared<const TypedCodec<T>>();
    return info;
}

} // namespace timewarp::detail
