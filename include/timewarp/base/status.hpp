#pragma once

#include <cstdint>
#include <string_view>

namespace timewarp {

/// The outcome of a call that can be refused in the ordinary run of things. A refused call changes nothing.
///
/// It is `[[nodiscard]]` where a refusal loses an input, a fact or a reliable message that was meant for
/// somebody. Elsewhere it may be ignored: it says that the player or client has gone, or stands for a lost
/// datagram.
enum class Status : std::uint8_t {
    ok,
    too_old,        ///< The frame has left the window, or is already final.
    too_far,        ///< The frame lies beyond the horizon.
    no_such_player, ///< The player is not one of the game's, or not the caller's to speak for.
    malformed,      ///< The bytes are not a valid encoding.
    too_large,      ///< The value or message is over a stated limit.
    full,           ///< A bounded queue has no room just now.
    not_connected,  ///< There is nobody to send to.
};

/// The enumerator's name, such as "too_old".
[[nodiscard]] std::string_view to_string(Status status) noexcept;

} // namespace timewarp
