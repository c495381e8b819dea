#pragma once

#include <cstdint>

namespace timewarp {

/// The types of number that an encoding is made of.
enum class FieldKind : std::uint8_t {
    boolean,
    int8,
    uint8,
    int16,
    uint16,
    int32,
    uint32,
    int64,
    uint64,
    float32,
    float64,
};

} // namespace timewarp
