#pragma once

#include <timewarp/base/result.hpp>

#include <stdexcept>

// A command ends badly by throwing one of these, with one line that names the cause.

namespace pitch {

namespace tw = timewarp;

/// The command line, or a file that it names, is wrong. The exit status is 2.
struct UsageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The run itself failed. The exit status is 1.
struct RunError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

template <class Error, class T> [[nodiscard]] T value_or_throw(tw::Result<T> result) {
    if (!result) throw Error(result.error());
    return *std::move(result);
}

} // namespace pitch
