#pragma once

#include <initializer_list>
#include <stdexcept>
#include <string_view>

namespace timewarp {

/// A mistake in the calling program. what() names the cause and the cure.
/// Bytes from the network or from a file never cause one.
class Misuse : public std::logic_error {
public:
    using std::logic_error::logic_error;
};

namespace detail {

/// Throws Misuse with the parts joined. Built without exceptions, it prints them and aborts.
[[noreturn]] void fail(std::initializer_list<std::string_view> parts);

template <class... Parts> [[noreturn]] void fail(const Parts&... parts) {
    fail({std::string_view(parts)...});
}

} // namespace detail
} // namespace timewarp
