#pragma once

#include <timewarp/base/detail/owned.hpp>
#include <timewarp/session/peer_events.hpp>
#include <timewarp/session/peer_options.hpp>
#include <timewarp/session/stats.hpp>
#include <timewarp/world/type_key.hpp>

#include <span>

namespace timewarp {

class Game;

/// Where a Peer or a Spectator stands.
enum class PeerState : std::uint8_t {
    connecting, ///< Calling the others.
    loading,    ///< Getting a running match's state, and catching up with it.
    playing,    ///< In a match, even if all the others have left it.
    ended,      ///< Refused, cut off or closed: the event `ended` says why.
};

/// What is known of one player's input for one frame.
enum class InputStatus : std::uint8_t {
    confirmed, ///< It is the real one.
    predicted, ///< It has yet to arrive.
    vacant,    ///< Nobody has the seat, and the input is the type's default.
};

/// The enumerator's name, such as "loading".
[[nodiscard]] std::string_view to_string(PeerState state) noexcept;
/// The enumerator's name, such as "vacant".
[[nodiscard]] std::string_view to_string(InputStatus status) noexcept;

/// A Peer's current match.
struct PeerStats {
    std::uint64_t frames = 0; ///< Run for the first time.
    std::uint64_t rollbacks = 0;
    std::uint64_t resimulated_frames = 0;
    double waited_frames = 0; ///< Time given up at the prediction limit, or for want of speed.
    double clock_speed = 1;   ///< Ticks run for each that the tick rate asks for, as pacing has it.

    std::uint64_t compared_checksums = 0; ///< Summed over the other peers.
    std::uint64_t mismatched_checksums = 0;

    std::size_t peers = 0;      ///< The others that are connected just now.
    std::size_t spectators = 0; ///< Those that follow this peer just now.
    /// Datagrams that were damaged, or belonged to no link, since the Peer was made.
    std::uint64_t strays = 0;
};

/// Another peer, as a Peer sees it.
struct RemotePeerStats {
    Address address{};
    LinkStats link{};
    bool interrupted = false;  ///< It has been silent for PeerOptions::interrupted_after.
    double lead_frames = 0;    ///< How far our clock is ahead of its clock. Pacing takes this to 0.
    Frame last_input = 0;      ///< We have its inputs up to this frame.
    Frame confirmed_frame = 0; ///< It has said that it has everybody's inputs up to this frame.
};

/// One of 2 to 8 machines that run the same deterministic game and send each other only their inputs.
/// Use it from one thread at a time.
///
/// Its callbacks may call anything on it but update(), rejoin() and close().
class Peer {
public:
    /// The game may have up to 32 players. `transport` must outlive the peer, and have no other reader.
    Peer(const Game& game, Transport& transport, PeerOptions options = {});
    Peer(Peer&&) noexcept;
    Peer& operator=(Peer&&) noexcept;
    ~Peer();

    /// Takes in what has arrived, rolls back at most once, runs the ticks that are due and sends their
    /// inputs. Call it for each frame that is drawn. A `now` that goes back is Misuse.
    void update(Time now);
    /// The moment at which the next tick is due. A loop may sleep for `next_tick() - now`.
    [[nodiscard]] Time next_tick() const;

    [[nodiscard]] PeerState state() const noexcept;
    /// How much of a running match's state has arrived while the state is `loading`, from 0 to 1.
    [[nodiscard]] double load_progress() const noexcept;
    /// The seats of the players at this machine, ascending.
    [[nodiscard]] std::span<const Player> players() const noexcept;

    /// True from the first match_started on. The last timeline stays, still, until another replaces it.
    [[nodiscard]] bool has_timeline() const noexcept;
    /// The match; Misuse unless has_timeline(). Its corrections are those of the whole last update().
    /// Read it and listen to it. An edit is not sent, so one to what rolls back is a desync.
    [[nodiscard]] Timeline& timeline();
    [[nodiscard]] const Timeline& timeline() const;
    /// How far the display stands from the frame before timeline().frame() to that one, from 0 to 1.
    [[nodiscard]] double fraction() const noexcept;

    /// The frames that the last update() confirmed, ascending. The timeline still holds them.
    [[nodiscard]] std::span<const Frame> final_frames() const noexcept;
    /// What the last update() found. Valid until the next.
    [[nodiscard]] std::span<const PeerEvent> events() const noexcept;

    /// The input of one of players() from now on. Calls between two ticks are merged as the game's input
    /// options say. Returns no_such_player for another's seat.
    template <class Input> Status set_input(Player player, const Input& input) {
        return set_input(player, type_key<Input>, &input);
    }
    /// For a type that was described at run time.
    Status set_input(Player player, const TypeKey& type, const void* input);

    /// For a frame among the last 512 or still to come. `vacant` unless the state is `playing`.
    [[nodiscard]] InputStatus input_status(Player player, Frame frame) const noexcept;

    /// Changes PeerOptions::input_delay. The next tick takes more inputs than one, or some take none.
    void set_input_delay(Frame frames);

    /// Puts the peer that has this player out of the match, for everybody. Returns not_connected if there
    /// is none.
    Status kick(Player player);

    /// Leaves the match, and tells the others so that they need not wait. No update need follow, but one
    /// that does raises any desync that was still waiting for the other peer's state.
    void close();
    /// close(), and then join the match that the others are playing, as after being cut off from them.
    /// Somebody must keep that match: of two peers that have lost each other, only one may call it.
    void rejoin();

    [[nodiscard]] PeerStats stats() const;
    /// Nothing unless the player is at another peer that is connected.
    [[nodiscard]] std::optional<RemotePeerStats> stats(Player player) const;

private:
    class Impl;
    detail::Owned<Impl> impl_;
};

} // namespace timewarp
