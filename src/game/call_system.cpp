#include "game/call_system.hpp"

#include <string>

namespace timewarp::detail {

SystemCall::SystemCall(const System& of) noexcept
    : system(&of), always(!of.options.authority_only && !of.options.when && of.runs == Runs::always) {
    if (const auto* plain = of.write.target<Function>()) function = *plain;
}

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
void rethrow_from(const System& system, const Step& step, const Misuse& misuse) {
    throw Misuse(std::string(misuse.what()) + " In the system \"" + system.name + "\", " +
                 (step.replaying() ? "replaying frame " : "frame ") + std::to_string(step.frame()) + ".");
}
#endif

} // namespace timewarp::detail
