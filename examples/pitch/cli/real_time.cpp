#include "pitch/cli/real_time.hpp"

#include <algorithm>
#include <csignal>

namespace pitch {
namespace {

volatile std::sig_atomic_t signalled = 0;

extern "C" void note_signal(int) {
    signalled = 1;
}

} // namespace

void catch_stop_signals() {
    std::signal(SIGINT, note_signal);
    std::signal(SIGTERM, note_signal);
}

void request_stop() noexcept {
    signalled = 1;
}

bool stop_requested() noexcept {
    return signalled != 0;
}

tw::Duration time_until(tw::Time tick, const Stopwatch& clock) {
    const tw::Time now = clock.now();
    return std::clamp(tick, now, now + std::chrono::milliseconds(20)) - now;
}

} // namespace pitch
