#pragma once

#include <timewarp/base/detail/type_name.hpp>

#include <cstdint>
#include <string_view>
#include <type_traits>

namespace timewarp {

/// Stands for a type in the untyped calls, to which every typed call forwards.
struct TypeKey {
    std::uint64_t hash = 0;  ///< All that is compared.
    std::string_view name{}; ///< For messages only.
    bool resource = false;   ///< Whether it is from as_resource().

    /// The key of a type that exists only at run time. `name` must outlive the key.
    [[nodiscard]] static constexpr TypeKey named(std::string_view name) noexcept {
        std::uint64_t hash = 0xcbf29ce484222325; // FNV-1a
        for (const char c : name) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
        return {hash, name};
    }

    /// One type may be both a component and a resource, so each has a key of its own.
    [[nodiscard]] constexpr TypeKey as_resource() const noexcept {
        return resource ? *this : TypeKey{~hash, name, true};
    }

    friend constexpr bool operator==(TypeKey a, TypeKey b) noexcept { return a.hash == b.hash; }
};

/// The key of a C++ type. It comes from the type's name, not from an address, so that it agrees across shared
/// libraries. Types of one name in different unnamed namespaces are told apart only by their size.
template <class T>
inline constexpr TypeKey type_key{TypeKey::named(detail::type_name<std::remove_cv_t<T>>()).hash + sizeof(T),
                                  detail::type_name<std::remove_cv_t<T>>()};
/// The key of a C++ type as a resource.
template <class T> inline constexpr TypeKey resource_key = type_key<T>.as_resource();

} // namespace timewarp
