#pragma once

#include <timewarp/base/detail/scope_exit.hpp>
#include <timewarp/base/fail.hpp>
#include <timewarp/base/log.hpp>
#include <timewarp/net/host.hpp>

#include <string_view>

/// The checks that every session makes of its caller.
namespace timewarp::detail {

/// Misuse unless `sound`. `rule` names the option and says what it must be.
void require_option(bool sound, std::string_view rule);

/// Misuse if the host's payloads are too small for the protocol.
void require_room(const Host& host);

/// Warns of whatever makes this build's floats differ from other machines'.
void log_float_warnings(const Log& log);

/// Holds `busy` for a scope. Misuse if it is held already, which means that a callback has come back in.
[[nodiscard]] inline auto enter(bool& busy, std::string_view call) {
    if (busy)
        fail(call, " was called from one of the session's callbacks. Call it after update() has returned.");
    busy = true;
    return ScopeExit([&busy] { busy = false; });
}

} // namespace timewarp::detail
