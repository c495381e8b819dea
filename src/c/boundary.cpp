#include "c/boundary.hpp"

#include <timewarp/timewarp.h>

#include <array>
#include <cstdio>

namespace timewarp::detail::c {
namespace {

/// Of a fixed size, so that running out of memory can be reported too.
thread_local std::array<char, 1024> last_error{};

} // namespace

void note_current_exception() noexcept {
    const auto note = [](const char* text) {
        std::snprintf(last_error.data(), last_error.size(), "%s", text);
    };
    try {
        throw;
    } catch (const std::exception& error) {
        note(error.what());
    } catch (...) {
        note("a callback threw something that is not a std::exception.");
    }
}

} // namespace timewarp::detail::c

const char* tw_last_error(void) {
    return timewarp::detail::c::last_error.data();
}
