#pragma once

#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string_view>

namespace timewarp {

/// A mistake in the calling program. what() names the cause and the cure and, for one that a system
/// made, that system and the frame. Reading bytes from the network or a file never throws one, but a system
/// can, if a faulty server's or peer's world lacks what it takes for granted.
class Misuse final : public std::logic_error {
public:
    using std::logic_error::logic_error;
};

namespace detail {

/// Throws Misuse with the parts joined. Built without exceptions, it prints them and aborts.
[[noreturn]] void fail(std::initializer_list<std::string_view> parts);

template <class... Parts> [[noreturn]] void fail(const Parts&... parts) {
    fail({std::string_view(parts)...});
}

/// Fails, naming the option and its range, unless `value` is from `least` to `most`.
void require_between(std::string_view option, std::int64_t value, std::int64_t least, std::int64_t most);

} // namespace detail
} // namespace timewarp
