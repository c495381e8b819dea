#pragma once

#include <timewarp/net/address.hpp>
#include <timewarp/session/server_options.hpp>

#include <optional>

namespace timewarp {

/// Another machine in the match.
struct RemotePeer {
    Address address{};             ///< As our transport reaches it.
    std::vector<Player> players{}; ///< Its own PeerOptions::players.
};

/// How a Peer runs. A value outside its range is Misuse.
struct PeerOptions {
    /// The seats of the players at this machine: one or more, which no other peer has.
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
    Frame input_delay = 0;
    /// How many frames, up to 120, may be run without everybody's input. There the peer waits. 0 is lockstep.
    Frame prediction_limit = 8;
    /// Packets a second to each peer and spectator, from 5 to 10,000. It is rounded to a whole number of
    /// ticks.
    int send_rate = 60;
    /// Its timeline's TimelineOptions::window, up to 65,536. The peer raises it to what `prediction_limit`
    /// and `max_catch_up` need, so set it only to read further back.
    Frame window = 0;
    /// One update runs at most this much of the game, besides one rollback. Over 0, and at most a second.
    Duration max_catch_up = std::chrono::milliseconds(250);

    /// How long to go on calling the others before giving up.
    Duration connect_timeout = std::chrono::seconds(30);
    /// The silence, over 0, that raises the event `interrupted`.
    Duration interrupted_after = std::chrono::milliseconds(500);
    /// The silence after which a peer or spectator is dropped, from `interrupted_after` to a day.
    Duration timeout = std::chrono::seconds(2);

    /// Every so many frames, up to 65,536, is compared with the other peers, or none for 0. A peer with
    /// another interval is refused.
    Frame checksum_interval = 10;
    /// On a desync with the peer that has this player, take its state. Give all peers the same. It needs a
    /// `checksum_interval`.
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
