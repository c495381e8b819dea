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

/// A struct of numbers that C++ has never seen, such as a script's. It is copied bytewise and starts as
/// zeros. All of it rolls back; the listed fields are sent and compared.
struct Layout {
    /// In bytes: 0 for a tag.
    std::size_t size = 0;
    /// In the order of their encoding. Fields that overlap, stick out or are misaligned are Misuse.
    std::vector<Field> fields{};
};

namespace detail {

class Codec;

/// The codec of a struct of `size` bytes. It agrees in every bit with that of a C++ struct whose `serialize`
/// lists the same fields in the same order. Fields that overlap, stick out or are misaligned are Misuse.
[[nodiscard]] std::shared_ptr<const Codec> layout_codec(std::size_t size, std::vector<Field> fields);

} // namespace detail
} // namespace timewarp
