#pragma once

#include <timewarp/base/fail.hpp>
#include <timewarp/base/result.hpp>

#include <exception>
#include <stdexcept>
#include <string_view>
#include <type_traits>

/// What every C function does at its edge: check pointers, and let no exception out.
namespace timewarp::detail::c {

/// Makes the exception that is being handled this thread's tw_last_error().
void note_current_exception() noexcept;

/// What `call` returns, or `failed` if it throws.
template <class Call> auto guarded(const Call& call, std::invoke_result_t<Call> failed = {}) noexcept {
    try {
        return call();
    } catch (...) {
        note_current_exception();
        return failed;
    }
}

/// Misuse if the argument is null.
template <class T> T* required(T* pointer, std::string_view name) {
    if (pointer == nullptr)
        fail("`", name, "` is null. Check that it is given, and that making it succeeded.");
    return pointer;
}

template <class T> T value_or_throw(Result<T> result) {
    if (!result) throw std::runtime_error(result.error());
    return *std::move(result);
}

} // namespace timewarp::detail::c
