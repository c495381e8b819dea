#pragma once

#include <timewarp/base/time.hpp>
#include <timewarp/net/transport.hpp>
#include <timewarp/session/replication.hpp>

#include <cstdint>

namespace timewarp {

/// One connection, as one of its ends sees it.
struct LinkStats {
    Duration round_trip{}; ///< Smoothed, without the time that the other end held its answer.
    Duration jitter{};     ///< The round trip's mean deviation.
    double loss = 0;       ///< Of the packets that this end sent lately, from 0 to 1.
    Traffic sent{};        ///< With every header, as the host counts it.
    Traffic received{};
    std::uint64_t malformed = 0; ///< Packets that passed the host but could not be read.
};

/// Counts of player-frames, from when each client synchronised and while it is connected.
struct InputStats {
    std::uint64_t simulated = 0; ///< All of them, late or not.
    std::uint64_t late = 0;      ///< Those that had to be guessed, the rejected among them.
    std::uint64_t rejected = 0;  ///< By the game's validation.
};

/// A Server since it was made, over all its matches and clients.
struct ServerStats {
    std::uint64_t frames = 0;
    std::uint64_t dropped_frames = 0; ///< Time that the server gave up because it could not keep pace.
    std::size_t clients = 0;          ///< Admitted and connected just now.
    InputStats inputs{};
    std::uint64_t malformed = 0; ///< Packets that passed the host but could not be read.
};

/// One client's connection, as the Server sees it.
struct RemoteClientStats {
    LinkStats link{};
    InputStats inputs{};
    bool synchronised = false; ///< An input of its has come on time in this match.
    Frame spare_inputs = 0;    ///< How many frames of its input are waiting. Negative when it is late.
    std::uint64_t snapshots = 0;
    std::uint64_t partial_snapshots = 0; ///< Those that left out a change to keep to the budget.

    Replication replication = Replication::state; ///< What it is being sent just now.
    std::uint64_t repairs = 0;                    ///< Sent for a checksum that differed.
};

/// A Client since it was made, over all its matches. `link` is of the current connection.
struct ClientStats {
    LinkStats link{};
    std::uint64_t frames = 0;    ///< Run for the first time.
    std::uint64_t rollbacks = 0; ///< As in TimelineStats.
    std::uint64_t resimulated_frames = 0;
    std::uint64_t resyncs = 0;      ///< Times that the event `resynchronised` was raised.
    std::uint64_t clock_snaps = 0;  ///< Times that `clock_snapped` was.
    std::uint64_t snapshots = 0;    ///< Frames of which some state, or the checksum, arrived.
    std::uint64_t final_frames = 0; ///< Those that Client::final_frames() has listed.
    std::uint64_t late_inputs = 0;  ///< Player-frames of ours that the server guessed, once synchronised.

    /// How far the timeline runs past the server's at this instant, taking half the round trip for each way.
    double lead_frames = 0;
    double clock_speed = 1; ///< Ticks run for each that the tick rate asks for.
    Frame input_delay = 0;  ///< In frames.

    Replication replication = Replication::state; ///< What it is being sent just now.
    std::uint64_t repairs = 0;                    ///< Received for a checksum that differed.
};

} // namespace timewarp
