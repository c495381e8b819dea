#include <timewarp/base/fail.hpp>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace timewarp::detail {

void fail(std::initializer_list<std::string_view> parts) {
    std::string message = "timewarp: ";
    for (const std::string_view part : parts) message += part;
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    throw Misuse(message);
#else
    std::fprintf(stderr, "%s\n", message.c_str());
    std::abort();
#endif
}

void require_between(std::string_view option, std::int64_t value, std::int64_t least, std::int64_t most) {
    if (value >= least && value <= most) return;
    fail(option, " is ", std::to_string(value), ". Make it from ", std::to_string(least), " to ",
         std::to_string(most), ".");
}

} // namespace timewarp::detail
