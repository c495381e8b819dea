#pragma once

#include <timewarp/net/address.hpp>
#include <timewarp/session/server_options.hpp>

#include <optional>

namespace timewarp {

/// Another machine in the match.
struct RemotePeer {
    Address address{};
    std::vector<Player> players{};
};

/// How a Peer runs. A count, rate or time that makes no sense is misuse.
struct PeerOptions {
    /// The players at this machine.
    std::vector<Player> players{0};
    /// Up to 7 others. To start a match, each lists all the rest; to join one that runs, any of them will do.
    /// With none, the match starts at once and others may join it.
    std::vector<RemotePeer> peers{};
    /// What the systems get with the join of each of our players. At most 512 bytes.
    Encoded join_data{};

    /// The same at all who start a match. One who joins later gets it from the others.
    MatchOptions match{};
    /// Your own hash of maps, tuning and rules. A peer or spectator with another is refused.
    std::uint64_t content_hash = 0;

    /// How many frames, up to 60, pass between an input's tick and the frame that uses it.
    int input_delay = 0;
    /// How many frames, up to 120, may be run without everybody's input. There the peer waits. 0 is lockstep.
    int prediction_limit = 8;
    /// Packets a second to each peer and spectator. It is rounded to a whole number of ticks.
    int send_rate = 60;
    /// Frames of history on the timeline, if you want to read more than the peer itself needs.
    int window = 0;
    /// One update runs at most this much of the game, besides one rollback.
    Duration max_catch_up = std::chrono::milliseconds(250);

    /// How long to go on calling the others before giving up.
    Duration connect_timeout = std::chrono::seconds(30);
    Duration interrupted_after = std::chrono::milliseconds(500);
    /// The silence after which a peer or spectator is dropped.
    Duration disconnected_after = std::chrono::seconds(2);

    /// Every so many frames is compared with the other peers, or none for 0. One with another is refused.
    int checksum_interval = 10;
    /// On a desync with the peer that has this player, take its state. Give all peers the same.
    std::optional<Player> recover_from{};

    /// How many spectators may follow this peer, up to 64.
    int max_spectators = 8;
    /// Whether somebody may join the running match through this peer, or, with no players, watch it.
    /// Without it, anybody with the same game may.
    std::function<bool(const Address& from, std::span<const Player> players)> admit{};

    /// Called with each new timeline, while the last one still exists: the place to attach listeners.
    std::function<void(Timeline&)> on_match{};
    /// Called before each tick takes its inputs, with the frame that they are for: the place to call
    /// Peer::set_input() for input that is made tick by tick.
    std::function<void(Frame)> on_tick{};

    Log log{};
};

} // namespace timewarp
