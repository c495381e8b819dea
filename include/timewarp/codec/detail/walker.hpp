#pragma once

#include <timewarp/codec/detail/containers.hpp>
#include <timewarp/codec/detail/forms.hpp>
#include <timewarp/codec/detail/inspector.hpp>

namespace timewarp::detail {

template <class T>
concept RangedEnum = std::is_enum_v<T> && requires { EnumRange<T>::max; };

/// Takes a value apart and shows the parts to a visitor. With `on_grid`, it is inside a quantised field.
/// One code serves both directions, so values are not const; only reading and rounding write to them.
template <class Visitor, bool on_grid, class> class Walker {
public:
    static constexpr Purpose purpose = Visitor::purpose;
    static constexpr bool is_on_grid = on_grid;
    using is_loading = std::bool_constant<purpose == Purpose::read>;
    using is_saving = std::bool_constant<purpose != Purpose::read>;

    explicit Walker(Visitor& visitor, const Scale* scale = nullptr) noexcept
        : visitor_(visitor), scale_(scale) {}

    template <class... Fields> TIMEWARP_INLINE Walker& operator()(Fields&&... fields) {
        (walk(fields), ...);
        return *this;
    }
    template <class Field> TIMEWARP_INLINE Walker& operator&(Field&& field) { return (*this)(field); }
    template <class Field> TIMEWARP_INLINE Walker& operator<<(Field&& field) { return (*this)(field); }
    template <class Field> TIMEWARP_INLINE Walker& operator>>(Field&& field) { return (*this)(field); }

    [[nodiscard]] Visitor& visitor() const noexcept { return visitor_; }

    /// A walker on the same grid, for another visitor.
    template <class Other> [[nodiscard]] Walker<Other, on_grid> with(Other& other) const noexcept {
        return Walker<Other, on_grid>(other, scale_);
    }
    [[nodiscard]] Walker<Visitor> off_grid() const noexcept { return Walker<Visitor>(visitor_); }

    /// Walks a number that `get` works out from a value, and gives it to `set` if it is read or rounded.
    void stand_in(auto get, auto set) {
        auto number = get();
        if constexpr (purpose == Purpose::round) {
            // The value has moved only if it keeps the change.
            auto rounded = number;
            FieldRounder trial;
            with(trial)(rounded);
            if (trial.moved()) set(rounded);
            visitor_.replace(number, get());
        } else {
            walk(number);
            if constexpr (purpose == Purpose::read) set(number);
        }
    }

    /// The same for a value that is wholly `bits`, of which a number may lack the lowest.
    template <class Bits> void stand_in_for_bits(Bits& bits, auto number_of, auto bits_of) {
        const auto round = [&](Bits held) { return bits_of(scale_->round(number_of(held))); };
        const auto bound = [&](Bits read) { return scale_->spans(number_of(read)) ? read : round(read); };
        if constexpr (purpose == Purpose::round) {
            if (!scale_->wire_only()) visitor_.replace(bits, round(bits));
        } else if (!visitor_.exact()) {
            stand_in([&] { return number_of(bits); }, [&](auto number) { bits = bits_of(number); });
        } else if constexpr (purpose == Purpose::read) {
            visitor_.unrounded(bits, bound);
        } else {
            visitor_.number(bits);
        }
    }

    void name([[maybe_unused]] const char* name) noexcept {
        if constexpr (purpose == Purpose::inspect) visitor_.name(name);
    }
    void open([[maybe_unused]] Group group) {
        if constexpr (purpose == Purpose::inspect) visitor_.open(group);
    }
    void close() {
        if constexpr (purpose == Purpose::inspect) visitor_.close();
    }

private:
    template <class T> TIMEWARP_INLINE void walk(T& value) {
        constexpr Form form = form_of<std::remove_const_t<T>>;
        if constexpr (std::is_const_v<T>) {
            static_assert(is_saving::value || form < Form::number,
                          "timewarp: a const field cannot be decoded.");
            walk(const_cast<std::remove_const_t<T>&>(value));
        } else if constexpr (form == Form::none) {
            static_assert(form != Form::none,
                          "timewarp: this type cannot be encoded. Give it a Cereal serialize "
                          "function; in place of a pointer, hold an Entity or an index.");
        } else if constexpr (form == Form::named) {
            name(value.name);
            walk(value.value);
        } else if constexpr (form == Form::quantised) {
            walk_quantised(const_cast<typename T::Value&>(value.value), value.scale);
        } else if constexpr (form == Form::base_class) {
            walk(*value.base_ptr);
        } else if constexpr (form == Form::number) {
            walk_number(value);
        } else if constexpr (form == Form::empty) {
            open(Group::record);
            close();
        } else if constexpr (form > Form::empty) {
            walk_struct(value);
        } else {
            walk_parts(*this, value, FormTag<form>{});
        }
    }

    template <class T> TIMEWARP_INLINE void walk_number(T& value) {
        if constexpr (RangedEnum<T>) {
            constexpr auto min = static_cast<Portable<T>>(EnumRange<T>::min);
            constexpr auto max = static_cast<Portable<T>>(EnumRange<T>::max);
            visitor_.number(value, Scale({.min = static_cast<double>(min), .max = static_cast<double>(max)}));
        } else if constexpr (on_grid && !std::is_enum_v<T> && !std::is_same_v<T, bool>) {
            walk_quantised(value, *scale_);
        } else {
            visitor_.number(value);
        }
    }

    template <class T> TIMEWARP_INLINE void walk_quantised(T& value, const Scale& scale) {
        if constexpr (form_of<T> == Form::number) {
            scale.require_fit<T>();
            visitor_.number(value, scale);
        } else {
            Walker<Visitor, true>(visitor_, &scale)(value);
        }
    }

    template <class T> void walk_quantised(T& value, const RotationScale& scale) {
        visitor_.rotation(value, scale);
    }

    template <class T> TIMEWARP_INLINE void walk_struct(T& value) {
        // A minimal form stands for its struct, as in Cereal.
        constexpr bool is_record = form_of<T> != Form::member_minimal && form_of<T> != Form::free_minimal;
        if constexpr (is_record) open(Group::record);
        if constexpr (std::is_trivially_copyable_v<T>) {
            walk_fields(value);
        } else {
            if (visitor_.descend()) walk_fields(value);
            visitor_.ascend();
        }
        if constexpr (is_record) close();
    }

    template <class T> TIMEWARP_INLINE void walk_fields(T& value) {
        if constexpr (has_form<form_of<T>, T, std::uint32_t>()) {
            const std::uint32_t version = cereal::detail::Version<T>::version;
            if constexpr (purpose == Purpose::inspect) visitor_.on_version(version);
            call_serialize(*this, value, version);
        } else {
            call_serialize(*this, value);
        }
    }

    Visitor& visitor_;
    const Scale* scale_;
};

template <class T, class Out> void write_value(const T& value, Out& out) {
    run_walk<T>([&] {
        FieldWriter<Out> writer(out);
        Walker<FieldWriter<Out>>{writer}(value);
    });
}

template <class T, class In> [[nodiscard]] bool read_value(T& value, In& in) {
    run_walk<T>([&] {
        FieldReader<In> reader(in);
        Walker<FieldReader<In>>{reader}(value);
    });
    return in.ok();
}

/// Says whether any field moved.
template <class T> bool round_value(T& value) {
    FieldRounder rounder;
    run_walk<T>([&] { Walker<FieldRounder>{rounder}(value); });
    return rounder.moved();
}

template <class T> void round_values(T* values, std::size_t count) {
    run_walk<T>([&] {
        FieldRounder rounder;
        for (T& value : std::span(values, count)) Walker<FieldRounder>{rounder}(value);
    });
}

} // namespace timewarp::detail
