#pragma once

#include <timewarp/base/time.hpp>
#include <timewarp/world/detail/schema.hpp>

#include <algorithm>

/// How much room is made before it is needed, so that a small world does not allocate at each new peak.
namespace timewarp::detail {

/// A column this small is copied quicker than its rows are logged.
inline constexpr std::size_t small_column_bytes = 1024;

/// The rows that a type has room for however few it holds.
[[nodiscard]] inline std::size_t usual_rows(const TypeInfo& type) noexcept {
    return type.key.resource ? 1 : std::min<std::size_t>(32, small_column_bytes / type.size);
}

/// Whether so many values are few enough to make room for in every frame of a window, needed or not.
[[nodiscard]] inline bool cheap(const TypeInfo& type, std::size_t rows) noexcept {
    return rows * type.size <= 4096;
}

/// For how many frames to stock a history of `depth`: a few more, unless the game has very many types.
[[nodiscard]] inline std::size_t frames_to_stock(const Schema& schema, Frame depth) noexcept {
    constexpr std::size_t most_types_times_frames = 8192;
    return std::min(static_cast<std::size_t>(depth) + 4, most_types_times_frames / schema.types().size());
}

} // namespace timewarp::detail
