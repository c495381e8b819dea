#pragma once

#include <timewarp/base/log.hpp>
#include <timewarp/game/frame_inputs.hpp>
#include <timewarp/net/host.hpp>
#include <timewarp/session/replication.hpp>
#include <timewarp/world/entity.hpp>

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace timewarp {

class Timeline;
class World;

/// What a match's `setup` is given.
struct MatchOptions {
    std::uint64_t seed = 0; ///< Of World::random().
    Encoded config{};       ///< encode() of the game's configuration, at most 64 KiB.
};

/// A client that asks to come in, having passed the handshake. The views last for the call.
struct JoinRequest {
    ClientId client = 0;
    ByteView user_data{}; ///< From the host. With connect tokens, the word of the game's back end.
    ByteView join_data{}; ///< ClientOptions::join_data: the client's own word.
    int player_count = 1; ///< How many seats it wants: 0 to watch.
    std::span<const Player> free_seats{}; ///< Those it had before come first, and then the rest, ascending.
};

/// The game's answer to a JoinRequest. It starts as a yes, with the first free seats and the client's data.
/// If there are too few, `players` starts empty, and left so it tells the client that the server is full.
struct Admission {
    bool accept = true;            ///< False refuses it, with `reason`.
    bool watch = false;            ///< Lets it in with no seat, whatever it asked for.
    std::string reason{};          ///< Told to a client that is refused.
    std::vector<Player> players{}; ///< At most as many as it asked for. A seat that is not free is Misuse.
    Encoded join_data{};           ///< What the systems get with each player's join.
};

/// How a Server runs. A value outside its range is Misuse.
struct ServerOptions {
    /// The first match. Server::start_match() starts later ones.
    MatchOptions match{};

    /// Your own hash of maps, tuning and rules. A client with another is refused.
    std::uint64_t content_hash = 0;

    /// Packets a second to each client, 2 or more, each with a snapshot or its checksum. It is rounded to a
    /// whole number of ticks.
    int snapshot_rate = 60;
    /// Each client's budget, headers included, 2,000 or more. The server sends less while a client's link is
    /// congested.
    std::size_t bytes_per_second = 128'000;
    /// The most that is sent besides, from 2,000 to 2^31 - 1: of a large world for a client that joins, of
    /// repairs, and of entities over a packet.
    std::size_t bulk_bytes_per_second = 512'000;

    /// Its timeline's TimelineOptions::window, up to 65,536; 0 for a second's. A server never rolls back, so
    /// this is only how far back the timeline can be read.
    Frame window = 0;
    /// One update runs at most this much of the game, over 0. If more is due, the rest is given up.
    Duration max_catch_up = std::chrono::milliseconds(250);

    /// The silence, over 0, that raises the event `interrupted`. From then on the client's players are
    /// guessed to press nothing.
    Duration interrupted_after = std::chrono::milliseconds(500);
    /// How long the players of a client whose connection broke stay in the match, idle, for it to come back.
    /// With 0 they leave at once.
    Duration hold_seats_for = std::chrono::seconds(30);
    /// The most seats that one client may ask for, up to 8.
    int max_players_per_client = 4;

    /// Decides on each new client. It is not asked about one that returns to held seats.
    std::function<void(const JoinRequest&, Admission&)> admit{};

    /// Whether a client, with these players, may know of an entity. What it may not is absent from its world.
    /// Asked for each entity and client at each snapshot. Resources go to everybody.
    std::function<bool(const World&, Entity, ClientId, std::span<const Player> players)> relevant{};
    /// An entity's share of a budget that is too small for all. 1 is ordinary; it is kept within 0.01 to 100.
    std::function<float(const World&, Entity, ClientId, std::span<const Player> players)> priority{};
    /// False keeps each player's input from the other clients, who then predict that player as idle.
    bool share_inputs = true;

    /// Called with each match's timeline before its first frame, while the last one's still exists: the
    /// place to attach listeners. The first call comes from the server's constructor.
    std::function<void(Timeline&)> on_match{};
    /// Called before each frame is run, with its number: the place for bots to call Server::set_input().
    std::function<void(Frame)> on_tick{};

    Log log{};

    /// What clients are sent. Lean ones work out the whole world, so `relevant`, or `share_inputs` false, is
    /// then Misuse.
    Replication replication = Replication::state;
};

} // namespace timewarp
