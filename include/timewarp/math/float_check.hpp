#pragma once

#include <cfloat>
#include <string_view>
#include <vector>

namespace timewarp {
namespace detail {

/// The ways in which float arithmetic can stray from IEEE 754's defaults.
struct FloatFaults {
    bool fast_math = false;
    bool excess_precision = false;
    bool fused = false;
    bool flushed = false;
    bool misrounded = false;
};

// Static, so that each file tries its own flags and the linker cannot pick another file's copy.
// Volatile values keep the compiler from working the answers out itself.
[[nodiscard]] static inline FloatFaults probe_floats() noexcept {
    const volatile float one = 1;
    const volatile float tiny = 0x1p-30F;
    const volatile float above_one = 1 + 0x1p-13F;
    const volatile float below_one = 1 - 0x1p-13F;
    const volatile float least_normal = FLT_MIN;

    FloatFaults faults;
    const volatile float raised = one + tiny;
    const volatile float lowered = one - tiny;
    faults.misrounded = raised != lowered;
    const volatile float denormal = least_normal * 0.5F;
    const volatile float restored = denormal * 2;
    faults.flushed = restored != least_normal;
    faults.excess_precision = FLT_EVAL_METHOD > 0 && FLT_EVAL_METHOD <= 2;
    if (!faults.excess_precision && !faults.misrounded) { // Either would pass for these two.
        faults.fused = above_one * below_one - one != 0;
        faults.fast_math = (tiny + 1024.0F) - 1024.0F != 0;
    }
#if defined(__FAST_MATH__) || defined(__RECIPROCAL_MATH__) || defined(_M_FP_FAST) ||                         \
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
    faults.fast_math = true;
#endif
    return faults;
}

/// A warning for each fault that the caller has, or that the library's own code has.
[[nodiscard]] std::vector<std::string_view> float_warnings(const FloatFaults& callers);

} // namespace detail

/// A line naming the cause and the cure for each thing that would make floats here differ from other
/// machines': fast-math, fused multiply-adds, x87 precision, flushed denormals or a changed rounding mode.
/// Empty if all is well. The text is static.
///
/// It sees the flags of the calling file and of the library, and the modes of the calling thread. So call it
/// from a file of the simulation, on the simulation's thread, once other libraries have started.
[[nodiscard]] static inline std::vector<std::string_view> float_warnings() {
    return detail::float_warnings(detail::probe_floats());
}

} // namespace timewarp
