#include "support/check.hpp"

#include <timewarp/base/detail/scope_exit.hpp>
#include <timewarp/base/log.hpp>
#include <timewarp/base/time.hpp>

#include <sstream>
#include <type_traits>
#include <vector>

namespace base_test {

namespace tw = timewarp;

TEST_CASE("misuse carries the library's name and every part of the message") {
    CHECK_MISUSE(tw::detail::fail("\"", std::string("Velocity"), "\" is not registered."),
                 "timewarp: \"Velocity\" is not registered.");
}

TEST_CASE("a moment and a length of time do not pass for each other") {
    using namespace std::chrono_literals;
    static_assert(std::is_convertible_v<std::chrono::steady_clock::time_point, tw::Time>);
    static_assert(!std::is_convertible_v<std::chrono::system_clock::time_point, tw::Time>);
    static_assert(!std::is_convertible_v<tw::Duration, tw::Time>);
    static_assert(!std::is_convertible_v<tw::Time, tw::Duration>);
    CHECK(tw::Time(50ms) - tw::Time() == 50ms);
}

TEST_CASE("a log passes on its level and above, as one clean line") {
    std::vector<std::string> lines;
    const tw::Log log{.sink = [&](tw::LogLevel, std::string_view line) { lines.emplace_back(line); },
                      .level = tw::LogLevel::warning};
    log.write(tw::LogLevel::info, {"quiet"});
    log.write(tw::LogLevel::error, {"kicked: ", "a\nb\x1b"});
    CHECK(lines == std::vector<std::string>{"kicked: a?b?"});
    CHECK_FALSE(tw::Log{}.wants(tw::LogLevel::error));
}

TEST_CASE("a log to a stream names the library and the level") {
    std::ostringstream out;
    const tw::Log log = tw::log_to(out);
    log.write(tw::LogLevel::debug, {"quiet"});
    log.write(tw::LogLevel::info, {"client 7 joined"});
    CHECK(out.str() == "timewarp: info: client 7 joined\n");
}

TEST_CASE("a scope guard undoes unless it is released") {
    int undone = 0;
    {
        const tw::detail::ScopeExit guard([&] { ++undone; });
    }
    {
        tw::detail::ScopeExit guard([&] { undone += 10; });
        guard.release();
    }
    CHECK(undone == 1);
}

} // namespace base_test
