#include <timewarp/math/float_check.hpp>

namespace timewarp::detail {

std::vector<std::string_view> float_warnings(const FloatFaults& callers) {
    const FloatFaults own = probe_floats();
    std::vector<std::string_view> warnings;
    const auto warn = [&](bool FloatFaults::* fault, std::string_view text) {
        if (callers.*fault || own.*fault) warnings.push_back(text);
    };
    warn(&FloatFaults::fast_math,
         "fast-math is on, so the compiler may change results. Build the simulation and "
         "timewarp without -ffast-math, -Ofast or /fp:fast.");
    warn(&FloatFaults::excess_precision,
         "floats are computed with x87 precision. Build with -msse2 -mfpmath=sse.");
    warn(&FloatFaults::fused,
         "multiplications and additions are being fused. Build the simulation and timewarp "
         "with -ffp-contract=off, or without /fp:contract.");
    warn(&FloatFaults::flushed,
         "this thread flushes denormal floats to zero. Link nothing built with -ffast-math, "
         "or restore the default with std::fesetenv(FE_DFL_ENV).");
    warn(&FloatFaults::misrounded, "this thread does not round floats to the nearest. Restore that with "
                                   "std::fesetround(FE_TONEAREST).");
    return warnings;
}

} // namespace timewarp::detail
