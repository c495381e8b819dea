#pragma once

#include <timewarp/base/fail.hpp>
#include <timewarp/game/step.hpp>

namespace timewarp::detail {

/// Throws `misuse` again, with where it arose at the end of its message.
[[noreturn]] void rethrow_from(const System& system, const Step& step, const Misuse& misuse);

/// Calls the system. A Misuse that leaves it names the system and the frame, at no cost until then.
inline void call_system(const System& system, World& world, const WatchStep& step) {
    const auto call = [&] { system.write ? system.write(world, step) : system.watch(world, step); };
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    try {
        call();
    } catch (const Misuse& misuse) {
        rethrow_from(system, step, misuse);
    }
#else
    call();
#endif
}

} // namespace timewarp::detail
