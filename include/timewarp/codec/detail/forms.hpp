#pragma once

#include <timewarp/base/detail/type_name.hpp>
#include <timewarp/codec/quantised.hpp>

#include <cereal/cereal.hpp>

#include <array>
#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

namespace timewarp::detail {

/// How a type is taken apart.
enum class Form : std::uint8_t {
    none,
    // Wrappers made inside a serialize function.
    named,
    quantised,
    base_class,
    size_tag,
    binary_data,
    // The language's and the standard library's types.
    number,
    array,
    text,
    sequence,
    bits,
    set,
    map,
    optional,
    pointer,
    variant,
    tuple,
    duration,
    time_point,
    // The program's types.
    empty,
    member_serialize,
    member_split,
    member_minimal,
    free_serialize,
    free_split,
    free_minimal,
};

/// Whether T is the standard library's own, and not a lookalike or a derived type, which may hold more.
template <class T>
concept Standard = type_name<T>().starts_with("std::") || type_name<T>().starts_with("class std::");
static_assert(Standard<std::string_view>, "timewarp cannot read this compiler's names for types");

/// The rarer standard containers are told by their members, which spares every user their headers.
template <class T> consteval Form form_by_members() {
    if constexpr (requires {
                      typename T::key_type;
                      typename T::allocator_type;
                  }) {
        if (Standard<T>) return requires { typename T::mapped_type; } ? Form::map : Form::set;
    } else if constexpr (requires(T& t) {
                             t.pop_front();
                             t.pop_back();
                         }) {
        if (Standard<T>) return Form::sequence; // A deque or a list.
    } else if constexpr (requires(T& t) { t.to_ullong(); }) {
        if (Standard<T>) return Form::bits;
    }
    return Form::none;
}

/// The form of a type that is known here, whose encoding cannot depend on which Cereal headers are included.
template <class T>
inline constexpr Form known_form =
    std::is_arithmetic_v<T> || std::is_enum_v<T> ? Form::number : form_by_members<T>();

// clang-format off
template <class T> inline constexpr Form known_form<cereal::NameValuePair<T>> = Form::named;
template <class T, class S> inline constexpr Form known_form<Quantised<T, S>> = Form::quantised;
template <class T> inline constexpr Form known_form<cereal::base_class<T>> = Form::base_class;
template <class T> inline constexpr Form known_form<cereal::virtual_base_class<T>> = Form::base_class;
template <class T> inline constexpr Form known_form<cereal::SizeTag<T>> = Form::size_tag;
template <class T> inline constexpr Form known_form<cereal::BinaryData<T>> = Form::binary_data;
template <class T, std::size_t n> inline constexpr Form known_form<T[n]> = Form::array;
template <class T, std::size_t n> inline constexpr Form known_form<std::array<T, n>> = Form::array;
template <class C, class T, class A>
inline constexpr Form known_form<std::basic_string<C, T, A>> = sizeof(C) == 1 ? Form::text : Form::sequence;
template <class T, class A> inline constexpr Form known_form<std::vector<T, A>> = Form::sequence;
template <class A> inline constexpr Form known_form<std::vector<bool, A>> = Form::bits;
template <class T> inline constexpr Form known_form<std::optional<T>> = Form::optional;
template <class T> inline constexpr Form known_form<std::unique_ptr<T>> = Form::pointer;
template <class... T> inline constexpr Form known_form<std::variant<T...>> = Form::variant;
template <class... T> inline constexpr Form known_form<std::tuple<T...>> = Form::tuple;
template <class A, class B> inline constexpr Form known_form<std::pair<A, B>> = Form::tuple;
template <class R, class P> inline constexpr Form known_form<std::chrono::duration<R, P>> = Form::duration;
template <class C, class D> inline constexpr Form known_form<std::chrono::time_point<C, D>> = Form::time_point;

/// A pointer that shares its target has no value of its own to encode, though Cereal has functions for it.
template <class T> inline constexpr bool is_shared = std::is_pointer_v<T>;
template <class T> inline constexpr bool is_shared<std::shared_ptr<T>> = true;
template <class T> inline constexpr bool is_shared<std::weak_ptr<T>> = true;
// clang-format on

/// The archive that `serialize` functions see. The last parameter lets argument-dependent lookup find those
/// that are declared in namespace cereal, as is usual for another library's types.
template <class Visitor, bool on_grid = false, class = cereal::access> class Walker;
class Inspector;
class BitReader;
template <class In> class FieldReader;
using Saver = Walker<Inspector>;
using Loader = Walker<FieldReader<BitReader>>;

/// Whether T has a form's functions, taking the further arguments `V`: a version, or nothing.
template <Form form, class T, class... V> consteval bool has_form() {
    using cereal::access;
    if constexpr (form == Form::member_serialize) {
        return requires(Loader& in, T& t, V... v) { access::member_serialize(in, t, v...); };
    } else if constexpr (form == Form::member_split) {
        return requires(Loader& in, T& t, V... v) { access::member_load(in, t, v...); };
    } else if constexpr (form == Form::member_minimal) {
        return requires(const Saver& out, const T& t, V... v) { access::member_save_minimal(out, t, v...); };
    } else if constexpr (form == Form::free_serialize) {
        return requires(Loader& in, T& t, V... v) { CEREAL_SERIALIZE_FUNCTION_NAME(in, t, v...); };
    } else if constexpr (form == Form::free_split) {
        return requires(Loader& in, T& t, V... v) { CEREAL_LOAD_FUNCTION_NAME(in, t, v...); };
    } else {
        return requires(const Saver& out, const T& t, V... v) {
            CEREAL_SAVE_MINIMAL_FUNCTION_NAME(out, t, v...);
        };
    }
}

template <Form form, class T>
concept HasForm = has_form<form, T>() || has_form<form, T, std::uint32_t>();

template <class T, cereal::specialization choice>
concept Specialised = !std::is_base_of_v<std::false_type, cereal::specialize<Saver, T, choice>>;

/// The form that cereal::specialize chooses for a type that has several, as by inheritance.
template <class T> consteval Form specialised_form() {
    using Choice = cereal::specialization;
    if (Specialised<T, Choice::member_serialize>) return Form::member_serialize;
    if (Specialised<T, Choice::member_load_save>) return Form::member_split;
    if (Specialised<T, Choice::member_load_save_minimal>) return Form::member_minimal;
    if (Specialised<T, Choice::non_member_serialize>) return Form::free_serialize;
    if (Specialised<T, Choice::non_member_load_save>) return Form::free_split;
    if (Specialised<T, Choice::non_member_load_save_minimal>) return Form::free_minimal;
    return Form::none;
}

template <class T, Form... forms> consteval Form only_form() {
    static_assert(
        (int{HasForm<forms, T>} + ...) <= 1,
        "timewarp: this type has more than one kind of serialize, save or load function, perhaps by "
        "inheritance. Choose one with CEREAL_SPECIALIZE_FOR_ALL_ARCHIVES.");
    Form found = std::is_empty_v<T> ? Form::empty : Form::none;
    ((found = HasForm<forms, T> ? forms : found), ...);
    return found;
}

template <class T> consteval Form find_form() {
    if constexpr (known_form<T> != Form::none || is_shared<T>) {
        return known_form<T>;
    } else if constexpr (specialised_form<T>() != Form::none) {
        return specialised_form<T>();
    } else {
        return only_form<T, Form::member_serialize, Form::member_split, Form::member_minimal,
                         Form::free_serialize, Form::free_split, Form::free_minimal>();
    }
}

template <class T> inline constexpr Form form_of = find_form<T>();

template <class A, class T> auto call_save_minimal(const A& archive, const T& value, auto... version) {
    if constexpr (form_of<T> == Form::member_minimal) {
        return cereal::access::member_save_minimal(archive, value, version...);
    } else {
        return CEREAL_SAVE_MINIMAL_FUNCTION_NAME(archive, value, version...);
    }
}

template <class A, class T> void call_load_minimal(A& archive, T& value, auto& minimal, auto... version) {
    if constexpr (form_of<T> == Form::member_minimal) {
        cereal::access::member_load_minimal(archive, value, minimal, version...);
    } else {
        CEREAL_LOAD_MINIMAL_FUNCTION_NAME(std::as_const(archive), value, minimal, version...);
    }
}

template <class A, class T> void call_minimal(A& archive, T& value, auto... version) {
    using Minimal = decltype(call_save_minimal(std::declval<Saver&>(), value, version...));
    if constexpr (A::is_loading::value) {
        Minimal minimal{};
        archive(minimal);
        call_load_minimal(archive, value, minimal, version...);
    } else if constexpr (A::is_on_grid && std::is_arithmetic_v<Minimal>) {
        archive.stand_in([&] { return call_save_minimal(archive, value, version...); },
                         [&](Minimal minimal) { call_load_minimal(archive, value, minimal, version...); });
    } else {
        archive(call_save_minimal(archive, value, version...));
    }
}

/// Calls whichever of Cereal's functions the program gave T.
template <class A, class T> TIMEWARP_INLINE void call_serialize(A& archive, T& value, auto... version) {
    constexpr Form form = form_of<T>;
    constexpr bool saving = A::is_saving::value;
    if constexpr (form == Form::member_serialize) {
        cereal::access::member_serialize(archive, value, version...);
    } else if constexpr (form == Form::free_serialize) {
        CEREAL_SERIALIZE_FUNCTION_NAME(archive, value, version...);
    } else if constexpr (form == Form::member_split && saving) {
        cereal::access::member_save(archive, value, version...);
    } else if constexpr (form == Form::member_split) {
        cereal::access::member_load(archive, value, version...);
    } else if constexpr (form == Form::free_split && saving) {
        CEREAL_SAVE_FUNCTION_NAME(archive, std::as_const(value), version...);
    } else if constexpr (form == Form::free_split) {
        CEREAL_LOAD_FUNCTION_NAME(archive, value, version...);
    } else {
        call_minimal(archive, value, version...);
    }
}

} // namespace timewarp::detail
