#pragma once

#include <timewarp/codec/detail/codec.hpp>
#include <timewarp/codec/layout.hpp>
#include <timewarp/world/type_key.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace timewarp::detail {

using Row = std::uint32_t;
inline constexpr Row no_row = UINT32_MAX;

/// How objects of one type are made, copied and ended, `count` at a time.
struct Lifetime {
    void (*construct)(void* at, std::size_t count, std::size_t size);
    void (*copy)(void* to, const void* from, std::size_t count);
    void (*assign)(void* to, const void* from);
    void (*destroy)(void* at, std::size_t count);
    /// Swaps column[rows[i]] with saved[i] for each i, from the last to the first if `backwards`.
    void (*swap_rows)(void* column, void* saved, const Row* rows, std::size_t count, bool backwards,
                      std::size_t size);
    bool stateless; ///< An empty tag, whose objects are all alike.
};

template <class T>
inline constexpr Lifetime lifetime_of{
    [](void* at, std::size_t count, std::size_t) {
        if (count == 1) {
            ::new (at) T(); // The usual case, which then needs no call of memset.
        } else {
            std::uninitialized_value_construct_n(static_cast<T*>(at), count);
        }
    },
    [](void* to, const void* from, std::size_t count) {
        std::uninitialized_copy_n(static_cast<const T*>(from), count, static_cast<T*>(to));
    },
    [](void* to, const void* from) { *static_cast<T*>(to) = *static_cast<const T*>(from); },
    [](void* at, std::size_t count) { std::destroy_n(static_cast<T*>(at), count); },
    [](void* column, void* saved, const Row* rows, std::size_t count, bool backwards, std::size_t) {
        const auto swap_row = [&](std::size_t i) {
            std::swap(static_cast<T*>(column)[rows[i]], static_cast<T*>(saved)[i]);
        };
        if (backwards) {
            for (std::size_t i = count; i-- > 0;) swap_row(i);
        } else {
            for (std::size_t i = 0; i < count; ++i) swap_row(i);
        }
    },
    std::is_empty_v<T>&& std::is_trivial_v<T>};

/// All that the library knows of a type. Game::component<T>() and its kin fill one in; plain_struct()
/// builds one for a type that C++ has never seen.
struct TypeInfo {
    TypeKey key{};
    std::size_t size = 0;
    std::size_t alignment = 1;
    bool trivially_copyable = false;
    const Lifetime* lifetime = nullptr;
    std::shared_ptr<const Codec> codec{}; ///< Null if the type has no `serialize`.

    [[nodiscard]] static TypeInfo plain_struct(TypeKey key, Layout layout);
};

} // namespace timewarp::detail
