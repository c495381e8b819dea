#pragma once

#include <timewarp/session/events.hpp>
#include <timewarp/verify/desync.hpp>

#include <optional>

namespace timewarp {

/// Something that happened to a Peer or a Spectator.
struct PeerEvent {
    enum class Kind : std::uint8_t {
        answered,         ///< The peer at `address` has answered for the first time.
        match_started,    ///< There is a new timeline, which stands at `frame`.
        synchronised,     ///< Our own `players` are in the match, from `frame` on.
        joined,           ///< Another peer's `players` are in the running match, from `frame` on.
        interrupted,      ///< Nothing has come from that peer for the options' `interrupted_after`.
        resumed,          ///< It has been heard again.
        left,             ///< The `players` leave in `frame`. Everybody who plays on says the same frame.
        spectator_joined, ///< One at `address` has begun to follow us.
        spectator_left,   ///< It has gone, or was dropped.
        desync,    ///< That peer's state is not ours. It is not raised again until the two have agreed again.
        recovered, ///< From `frame` on our state is that of PeerOptions::recover_from.
        ended,     ///< We were refused, or could not get in, or a spectator has lost its peer.
    };

    Kind kind = Kind::answered;
    std::vector<Player> players{};      ///< Those of the peer that it is about.
    Address address{};                  ///< Of that peer or spectator, where there is a link to it.
    Frame frame = 0;                    ///< Where the kind names one; for desync, the first that differed.
    EndReason reason = EndReason::none; ///< For left, spectator_left and ended.
    std::string text{};                 ///< For ended: the reason in one line, such as what differs.
    std::optional<Desync> desync{};     ///< For desync.
};

/// The enumerator's name, such as "resumed".
[[nodiscard]] std::string_view to_string(PeerEvent::Kind kind) noexcept;

/// One line for people, without control characters, such as "joined, player 2, frame 340".
[[nodiscard]] std::string to_string(const PeerEvent& event);

} // namespace timewarp
