#pragma once

/// @file
/// Lets GLM's vectors, quaternions and matrices be fields of components, inputs and messages. All three can
/// be given to quantised(), quaternions to quantised_rotation(), and the first two to Presenter::smooth().
///
/// The encoding is the same whatever GLM's alignment and quaternion order. GLM's own default constructors
/// give no identity, so give each field an initialiser. Leave this header out if you have `serialize`
/// functions for these types already.

#include <timewarp/present/coordinates.hpp>

#include <cereal/cereal.hpp>
#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>

#include <tuple>
#include <utility>

namespace glm {

/// As the fields x, y, z and w, as far as it has them.
template <class Archive, length_t size, class T, qualifier Q>
void serialize(Archive& archive, vec<size, T, Q>& vector) {
    archive(cereal::make_nvp("x", vector.x));
    if constexpr (size > 1) archive(cereal::make_nvp("y", vector.y));
    if constexpr (size > 2) archive(cereal::make_nvp("z", vector.z));
    if constexpr (size > 3) archive(cereal::make_nvp("w", vector.w));
}

/// As the fields x, y, z and w.
template <class Archive, class T, qualifier Q> void serialize(Archive& archive, qua<T, Q>& rotation) {
    archive(cereal::make_nvp("x", rotation.x), cereal::make_nvp("y", rotation.y),
            cereal::make_nvp("z", rotation.z), cereal::make_nvp("w", rotation.w));
}

/// Column by column.
template <class Archive, length_t columns, length_t rows, class T, qualifier Q>
void serialize(Archive& archive, mat<columns, rows, T, Q>& matrix) {
    for (length_t column = 0; column < columns; ++column) archive(matrix[column]);
}

} // namespace glm

/// A vector of four is never taken for a quaternion, even where GLM leaves out the colour names.
template <glm::length_t size, class T, glm::qualifier Q> struct timewarp::Coordinates<glm::vec<size, T, Q>> {
    static constexpr bool quaternion = false;

    [[nodiscard]] static auto of(glm::vec<size, T, Q>& vector) {
        return [&]<glm::length_t... index>(std::integer_sequence<glm::length_t, index...>) {
            return std::tie(vector[index]...);
        }(std::make_integer_sequence<glm::length_t, size>{});
    }
};
