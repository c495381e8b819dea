#include <timewarp/math/float_check.hpp>

#include <doctest/doctest.h>

#include <cfenv>
#include <sstream>

namespace tw = timewarp;

namespace {

std::string report(const std::vector<std::string_view>& warnings) {
    std::string text;
    for (const std::string_view warning : warnings)
        text.append(warning.substr(0, warning.find_first_of(",.")));
    return text;
}

/// The warnings while `change` has altered the thread's float modes.
std::string report_after(auto change) {
    std::fenv_t modes;
    std::fegetenv(&modes);
    change();
    const auto warnings = tw::float_warnings();
    std::fesetenv(&modes);
    return report(warnings);
}

} // namespace

TEST_CASE("a build with the library's flags gives no warning") {
    std::ostringstream log;
    // [check]
    for (const std::string_view warning : tw::float_warnings()) log << "timewarp: " << warning << '\n';
    // [/check]
    CHECK(log.str() == "");
}

TEST_CASE("a changed rounding mode is reported") {
    for (const int mode : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
        CHECK(report_after([&] { std::fesetround(mode); }) ==
              "this thread does not round floats to the nearest");
    }
}

#ifdef TIMEWARP_FLOAT_PROBES
#include <xmmintrin.h>

tw::detail::FloatFaults probe_fast_math();
tw::detail::FloatFaults probe_fused();

TEST_CASE("denormals flushed on the way in or on the way out are reported") {
    for (const unsigned mode : {0x0040U, 0x8000U}) {
        CHECK(report_after([&] { _mm_setcsr(_mm_getcsr() | mode); }) ==
              "this thread flushes denormal floats to zero");
    }
}

TEST_CASE("a file built with fast-math or with fused multiply-adds is reported") {
    CHECK(report(tw::detail::float_warnings(probe_fast_math())) == "fast-math is on");
    if (!__builtin_cpu_supports("fma")) return;
    CHECK(report(tw::detail::float_warnings(probe_fused())) ==
          "multiplications and additions are being fused");
}
#endif
