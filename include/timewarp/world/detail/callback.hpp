#pragma once

#include <timewarp/world/entity.hpp>

#include <type_traits>
#include <utility>

namespace timewarp::detail {

template <class... Ts> struct Parameters {};

template <class R, class... Ps> Parameters<Ps...> parameters_of(R (*)(Ps...));
template <class R, class C, class... Ps> Parameters<Ps...> parameters_of(R (C::*)(Ps...));
template <class R, class C, class... Ps> Parameters<Ps...> parameters_of(R (C::*)(Ps...) const);
template <class F> auto parameters_of(const F&) -> decltype(parameters_of(&F::operator()));

/// Whether the parameter is a copy of something that was handed out for writing.
template <class Parameter, class Argument> inline constexpr bool copies_writable = false;
template <class T> inline constexpr bool copies_writable<T, T&> = !std::is_empty_v<T>;

template <class... Ps, class... Args> constexpr bool copies_any(Parameters<Ps...>, Parameters<Args...>) {
    if constexpr (sizeof...(Ps) == sizeof...(Args)) return (copies_writable<Ps, Args> || ...);
    return false;
}

/// Whether F takes by value what Args give it to write. A generic or overloaded F has no one signature to
/// look at, and trying it on other arguments would compile its body for those, so it passes.
template <class F, class... Args> constexpr bool loses_writes() {
    if constexpr (requires(F& f) { parameters_of(f); }) {
        return copies_any(decltype(parameters_of(std::declval<F&>())){}, Parameters<Args...>{});
    }
    return false;
}

template <class F, class... Args> constexpr void require_references() {
    static_assert(!loses_writes<F, Args...>(),
                  "timewarp: this callback takes a component by value, so what it writes is lost. Take T& to "
                  "write it, or ask for const T, as in each<const T>, to read it.");
}

/// Calls a query's callback, which may leave out the entity.
template <class F, class... Ts> void call_with_row(F& f, Entity entity, Ts&... values) {
    if constexpr (std::is_invocable_v<F&, Entity, Ts&...>) {
        require_references<F, Entity, Ts&...>();
        f(entity, values...);
    } else {
        static_assert(std::is_invocable_v<F&, Ts&...>,
                      "timewarp: each<A, const B> calls f(Entity, A&, const B&) or f(A&, const B&).");
        require_references<F, Ts&...>();
        f(values...);
    }
}

} // namespace timewarp::detail
