#pragma once

#include <timewarp/base/fail.hpp>

#include <optional>
#include <string>
#include <utility>

namespace timewarp {

/// Why a socket, file or token could not be had: one line for a person, which names the cause.
struct Failure {
    std::string message;
};

/// A value, or the Failure that prevented it. Taking the value of a failure is Misuse.
template <class T> class [[nodiscard]] Result {
public:
    Result(T value) : value_(std::move(value)) {}
    Result(Failure failure) : error_(std::move(failure.message)) {}

    /// True for a value.
    explicit operator bool() const noexcept { return value_.has_value(); }
    /// Empty if there is a value.
    [[nodiscard]] const std::string& error() const noexcept { return error_; }

    /// The value. On a failure this is Misuse, whose message quotes error().
    T& operator*() & { return require(), *value_; }
    const T& operator*() const& { return require(), *value_; }
    T operator*() && { return require(), std::move(*value_); }
    T* operator->() { return &**this; }
    const T* operator->() const { return &**this; }

private:
    void require() const {
        if (!value_) detail::fail("Test a Result before taking its value. This one failed: ", error_);
    }

    std::optional<T> value_;
    std::string error_;
};

} // namespace timewarp
