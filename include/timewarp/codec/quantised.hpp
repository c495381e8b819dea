#pragma once

#include <timewarp/codec/detail/scale.hpp>
#include <timewarp/codec/grid.hpp>

#include <type_traits>

namespace cereal {
template <class T> class NameValuePair;
} // namespace cereal

namespace timewarp {
namespace detail {

/// A field with its Scale or RotationScale. `T` is a reference, unless the field was a temporary.
/// The member functions are for Cereal's own archives, which store the field as it is.
template <class T, class S> struct Quantised {
    using Value = std::remove_cvref_t<T>;

    T value;
    S scale;

    template <class Archive>
        requires std::is_arithmetic_v<Value>
    Value save_minimal(const Archive&) const {
        return value;
    }
    template <class Archive>
        requires std::is_arithmetic_v<Value>
    void load_minimal(const Archive&, const Value& loaded) {
        value = loaded;
    }
    template <class Archive>
        requires(!std::is_arithmetic_v<Value>)
    void serialize(Archive& archive) {
        if constexpr (std::is_same_v<S, RotationScale>) {
            archive(value.x, value.y, value.z, value.w);
        } else {
            archive(value);
        }
    }
};

template <class T, class S> TIMEWARP_INLINE Quantised<T, S> with_scale(T&& field, const S& scale) {
    return {static_cast<T&&>(field), scale};
}

template <class T, class S>
TIMEWARP_INLINE cereal::NameValuePair<Quantised<T, S>> with_scale(cereal::NameValuePair<T>&& field,
                                                                  const S& scale) {
    return {field.name, {static_cast<T&&>(field.value), scale}};
}

} // namespace detail

/// Puts a field on a grid. Call it inside `serialize`, with the field or with its CEREAL_NVP:
///
///     archive(timewarp::quantised(CEREAL_NVP(x), {.min = -50, .max = 50, .step = 1.0 / 256}));
///
/// The field is a float, a double or an integer; or a struct, array or container, and then the grid is
/// for each such number in it that has none of its own. A grid that does not suit its field is Misuse.
template <class Field> [[nodiscard]] TIMEWARP_INLINE auto quantised(Field&& field, const Grid& grid) {
    return detail::with_scale(static_cast<Field&&>(field), detail::Scale(grid));
}

/// Like quantised(), for a quaternion of any type with the members x, y, z and w. Rounding normalises it
/// and makes its largest component positive, which may negate it: the rotation is the same.
template <class Field> [[nodiscard]] auto quantised_rotation(Field&& field, const RotationGrid& grid = {}) {
    return detail::with_scale(static_cast<Field&&>(field), detail::RotationScale(grid));
}

} // namespace timewarp
