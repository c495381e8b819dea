#include <timewarp/base/status.hpp>

namespace timewarp {

std::string_view to_string(Status status) noexcept {
    switch (status) {
    case Status::ok: return "ok";
    case Status::too_old: return "too_old";
    case Status::too_far: return "too_far";
    case Status::no_such_player: return "no_such_player";
    case Status::malformed: return "malformed";
    case Status::too_large: return "too_large";
    case Status::full: return "full";
    case Status::not_connected: return "not_connected";
    }
    return "unknown";
}

} // namespace timewarp
