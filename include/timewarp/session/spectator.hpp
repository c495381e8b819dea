#pragma once

#include <timewarp/base/detail/owned.hpp>
#include <timewarp/session/peer.hpp>

namespace timewarp {

/// How a Spectator runs. A value outside its range is Misuse.
struct SpectatorOptions {
    /// The peer to follow. It is required.
    Address peer{};
    /// It must equal the peer's.
    std::uint64_t content_hash = 0;

    /// How far, up to 30 s, the picture stays behind what has arrived, so that a lost packet does not stop
    /// it.
    Duration delay = std::chrono::milliseconds(200);
    /// The most times faster than the match that it runs to catch up, over 1.
    double max_speed = 2;
    /// One update runs at most this much of the game. Over 0, and at most a second.
    Duration max_catch_up = std::chrono::milliseconds(250);
    /// Its timeline's TimelineOptions::window, up to 65,536. The spectator raises it to what `max_catch_up`
    /// needs, so set it only to read further back.
    Frame window = 0;

    /// How long to go on calling the peer before giving up.
    Duration connect_timeout = std::chrono::seconds(30);
    /// The silence, over 0, that raises the event `interrupted`.
    Duration interrupted_after = std::chrono::milliseconds(500);
    /// The silence after which the peer is taken for gone, from `interrupted_after` to a day.
    Duration timeout = std::chrono::seconds(2);

    /// Called with the timeline once it holds the match's state: the place to attach listeners.
    std::function<void(Timeline&)> on_match{};

    Log log{};
};

/// A Spectator since it was made. Its checksums are compared with those of its peer.
struct SpectatorStats {
    LinkStats link{};
    std::uint64_t frames = 0;
    Frame waiting_frames = 0; ///< Those that have arrived and have yet to be run.
    double clock_speed = 1;   ///< Ticks run for each that the tick rate asks for.
    std::uint64_t compared_checksums = 0;
    std::uint64_t mismatched_checksums = 0;
};

/// Follows a match among Peers through one of them, from whenever it arrives. It runs only confirmed frames,
/// so it never rolls back, and no player ever waits for it. Use it from one thread at a time.
///
/// The members that it shares with Peer mean the same.
class Spectator {
public:
    /// `transport` must outlive the spectator, and have no other reader.
    Spectator(const Game& game, Transport& transport, SpectatorOptions options);
    Spectator(Spectator&&) noexcept;
    Spectator& operator=(Spectator&&) noexcept;
    ~Spectator();

    /// Takes in what has arrived and runs the frames that are due. A `now` that goes back is Misuse.
    void update(Time now);
    /// The moment at which the next frame is due. A loop may sleep for `next_tick() - now`.
    [[nodiscard]] Time next_tick() const;

    /// Once its peer has gone, it plays what it has and is then `ended`.
    [[nodiscard]] PeerState state() const noexcept;
    [[nodiscard]] double load_progress() const noexcept;

    [[nodiscard]] bool has_timeline() const noexcept;
    [[nodiscard]] Timeline& timeline();
    [[nodiscard]] const Timeline& timeline() const;
    [[nodiscard]] double fraction() const noexcept;

    [[nodiscard]] std::span<const Frame> final_frames() const noexcept;
    /// `joined` and `left` come as their frames are run, one for each player, and give no reason.
    [[nodiscard]] std::span<const PeerEvent> events() const noexcept;

    /// Stops watching, and tells the peer. No update need follow.
    void close();

    [[nodiscard]] SpectatorStats stats() const;

private:
    class Impl;
    detail::Owned<Impl> impl_;
};

} // namespace timewarp
