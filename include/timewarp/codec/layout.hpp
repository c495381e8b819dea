#pragma once

#include <timewarp/codec/field_kind.hpp>
#include <timewarp/codec/grid.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace timewarp {

/// One number in a plain struct that is described at run time, as by another language.
struct Field {
    /// For reports. It may be empty.
    std::string name;
    /// In bytes from the start of the struct, and a multiple of the number's alignment.
    std::size_t offset = 0;
    FieldKind kind = FieldKind::int32;
    /// Set for a quantised field.
    std::optional<Grid> grid{};
};

namespace detail {

class Codec;

/// The codec of a struct of `size` bytes. It agrees in every bit with that of a C++ struct whose `serialize`
/// lists the same fields in the same order. Fields that overlap, stick out or are misaligned are Misuse.
[[nodiscard]] std::shared_ptr<const Codec> layout_codec(std::size_t size, std::vector<Field> fields);

} // namespace detail
} // namespace timewarp
