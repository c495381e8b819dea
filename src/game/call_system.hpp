#pragma once

#include <timewarp/base/fail.hpp>
#include <timewarp/game/step.hpp>

namespace timewarp::detail {

/// Throws `misuse` again, with where it arose at the end of its message.
[[noreturn]] void rethrow_from(const System& system, const Step& step, const Misuse& misuse);

/// A system, with what each frame would otherwise have to find out about it.
struct SystemCall {
    using Function = void (*)(World&, const Step&);

    explicit SystemCall(const System& of) noexcept;

    const System* system;
    Function function = nullptr; ///< If it is a plain one, which is then called without its wrapper.
    bool always;                 ///< Whether it runs in every run of a frame, on every machine.
};

/// Calls the system. A Misuse that leaves it names the system and the frame, at no cost until then.
inline void call_system(const SystemCall& called, World& world, const WatchStep& step) {
    const auto call = [&] {
        if (called.function != nullptr) return called.function(world, step);
        const System& system = *called.system;
        system.write ? system.write(world, step) : system.watch(world, step);
    };
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    try {
        call();
    } catch (const Misuse& misuse) {
        rethrow_from(*called.system, step, misuse);
    }
#else
    call();
#endif
}

} // namespace timewarp::detail
