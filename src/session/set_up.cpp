#include "session/set_up.hpp"

#include "sync/protocol.hpp"

#include <timewarp/math/float_check.hpp>

namespace timewarp::detail {

void require_option(bool sound, std::string_view rule) {
    if (!sound) fail(rule, ".");
}

void require_room(const Host& host) {
    require_option(
        host.max_payload() >= least_payload_bytes,
        "a session needs a Host whose max_payload() is at least 640. Use a transport with larger datagrams");
}

void log_float_warnings(const Log& log) {
    if (!log.wants(LogLevel::warning)) return;
    for (const std::string_view warning : timewarp::float_warnings()) log.write(LogLevel::warning, {warning});
}

} // namespace timewarp::detail
