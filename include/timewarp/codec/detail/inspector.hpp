#pragma once

#include <timewarp/codec/detail/visitors.hpp>

#include <string_view>
#include <typeinfo>

namespace timewarp::detail {

/// A number met on a walk, with its type erased.
struct Number {
    FieldKind kind;
    std::uint64_t held;    ///< See to_bits().
    std::uint64_t rounded; ///< The same, on the number's grid if it has one.
    const void* address;   ///< Of a field, or of a temporary.
    std::size_t size;      ///< In memory.
    const Scale* scale = nullptr;
    const RotationScale* rotation = nullptr; ///< Set for each component of a quantised rotation.
    std::string_view word{};                 ///< An enumerator's name, if Inspector::name_enum() gave one.

    [[nodiscard]] bool on_grid() const noexcept { return scale != nullptr || rotation != nullptr; }
    [[nodiscard]] bool wire_only() const noexcept {
        return (scale != nullptr && scale->wire_only()) || (rotation != nullptr && rotation->wire_only());
    }
};

/// The kinds of value that hold others.
enum class Group : std::uint8_t { record, array, container, text, optional, variant };

/// The visitor for all work but encoding, decoding and rounding. Its kinds differ by virtual functions, so
/// that one instantiation of a `serialize` serves them all.
class Inspector : public PassiveVisitor {
public:
    static constexpr Purpose purpose = Purpose::inspect;

    virtual void on_number(const Number& number) = 0;
    /// The size of a container, or the index of an alternative.
    virtual void on_count(std::size_t count) = 0;
    virtual void bytes(ByteView bytes) = 0;
    virtual void open(Group /*group*/) {}
    virtual void close() {}
    /// The Cereal class version of the open record.
    virtual void on_version(std::uint32_t /*version*/) {}

    /// True if it looks at what quantised fields hold, and not at their grid points.
    [[nodiscard]] virtual bool exact() const noexcept { return false; }

    /// True to be shown one default value of each type that a group can hold, instead of its contents.
    [[nodiscard]] virtual bool wants_samples() const { return false; }
    /// False skips the sample, and end_sample() with it.
    virtual bool begin_sample(const std::type_info& /*type*/) { return false; }
    virtual void end_sample() {}

    /// Names the next number or group.
    void name(const char* name) noexcept { name_ = name; }

    /// Names the values of one enum from here on, in place of the enum that was named before.
    void name_enum(const std::type_info& type, std::string_view (*name_of)(std::uint64_t bits)) noexcept {
        named_enum_ = &type;
        name_of_ = name_of;
    }

    template <class T> void number(const T& value) { on_number(erased(value, value)); }
    template <class T> void number(const T& value, const Scale& scale) {
        Number number = erased(value, scale.round(value));
        number.scale = &scale;
        on_number(number);
    }
    template <class Q> void rotation(const Q& value, const RotationScale& scale) {
        const auto [x, y, z, w] = scale.value_at(scale.point_of(components_of(value)));
        open(Group::record);
        component("x", value.x, x, scale);
        component("y", value.y, y, scale);
        component("z", value.z, z, scale);
        component("w", value.w, w, scale);
        close();
    }
    std::size_t count(std::size_t size, std::size_t /*element_size*/) {
        on_count(size);
        return size;
    }
    std::size_t choice(std::size_t index, std::size_t /*alternatives*/) { return count(index, 0); }

protected:
    ~Inspector() = default;

    /// The name given since the last call, or null.
    const char* take_name() noexcept {
        const char* name = name_;
        name_ = nullptr;
        return name;
    }

private:
    template <class T> Number erased(const T& value, T rounded) const noexcept {
        Number number{kind_of<T>(), to_bits(value), to_bits(rounded), &value, sizeof value};
        if constexpr (std::is_enum_v<T>) {
            if (named_enum_ != nullptr && *named_enum_ == typeid(T)) number.word = name_of_(number.rounded);
        }
        return number;
    }
    template <class T>
    void component(const char* axis, const T& value, double rounded, const RotationScale& scale) {
        Number number = erased(value, static_cast<T>(rounded));
        number.rotation = &scale;
        name(axis);
        on_number(number);
    }

    const char* name_ = nullptr;
    const std::type_info* named_enum_ = nullptr;
    std::string_view (*name_of_)(std::uint64_t bits) = nullptr;
};

} // namespace timewarp::detail
