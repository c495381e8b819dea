#pragma once

#include <timewarp/codec/detail/delta.hpp>
#include <timewarp/codec/detail/field_codec.hpp>
#include <timewarp/codec/detail/walker.hpp>

namespace timewarp::detail {

/// A type that can be encoded: a number, an enum, a standard container or the like, an empty struct, or a
/// type with Cereal's functions in any of their forms. What it holds is checked when it is first encoded.
template <class T>
concept Serializable = form_of<std::remove_cv_t<T>> >= Form::number;

/// The Codec that follows from T's `serialize`. Making one fails if a grid does not suit its field.
template <class T> class TypedCodec final : public FieldCodec {
    static_assert(std::is_default_constructible_v<T>,
                  "timewarp: give this type a default constructor, so that it can be decoded.");

public:
    TypedCodec() : FieldCodec(sizeof(T), memory()) { study(std::make_unique<T>().get()); }

    void encode(const void* value, BitWriter& out) const override {
        write_value(*static_cast<const T*>(value), out);
    }
    void encode(const void* value, DeltaWriter& out) const override {
        write_value(*static_cast<const T*>(value), out);
    }
    bool decode(void* value, BitReader& in) const override { return read_value(*static_cast<T*>(value), in); }
    bool decode(void* value, DeltaReader& in) const override {
        return read_value(*static_cast<T*>(value), in);
    }

    bool round(void* value) const override { return quantised() && round_value(*static_cast<T*>(value)); }
    void round_all(void* values, std::size_t count) const override {
        if (quantised()) round_values(static_cast<T*>(values), count);
    }

private:
    static constexpr Memory memory() noexcept {
        if (std::is_empty_v<T>) return Memory::nothing;
        return std::is_trivially_copyable_v<T> ? Memory::plain : Memory::indirect;
    }

    void inspect(const void* value, Inspector& inspector) const override {
        Walker<Inspector> walker(inspector);
        walker(*static_cast<const T*>(value));
    }
};

} // namespace timewarp::detail
