#pragma once

#include <timewarp/base/log.hpp>
#include <timewarp/base/time.hpp>
#include <timewarp/codec/encoded.hpp>

#include <functional>

namespace timewarp {

class Game;
class Timeline;
struct GameOptions;

/// How many frames pass between an input's tick and the frame that uses it. Each frame of delay takes one
/// off every rollback. The default is none.
struct InputDelay {
    /// The bounds: `0 <= least <= most <= tick_rate`.
    Frame least = 0;
    Frame most = 0;
    /// Between those two, the delay is what keeps the client this many frames past the server's last word.
    Frame predicted_frames = 0;

    /// Always so many frames.
    [[nodiscard]] static constexpr InputDelay fixed(Frame frames) noexcept { return {frames, frames}; }
    /// None on a quick link, and up to `most` frames on one that would need more than `predicted_frames` of
    /// prediction.
    [[nodiscard]] static constexpr InputDelay automatic(Frame most, Frame predicted_frames) noexcept {
        return {0, most, predicted_frames};
    }
};

/// How far ahead of the server a client runs.
struct LeadOptions {
    /// The lead, over 0, that is worth paying to have one input in a hundred fewer come late.
    Duration per_percent_late = std::chrono::milliseconds(20);
    /// Added to the lead that the server's reports call for. Not negative.
    Duration margin = std::chrono::milliseconds(2);
    /// The clock is steered by at most this share of its speed: over 0, and at most 0.5.
    double max_steering = 0.1;
    /// A clock that is further than this from where it should be jumps, or stands still, to get there.
    Duration snap_beyond = std::chrono::milliseconds(250);
};

/// How a Client runs. A value outside its range is Misuse.
struct ClientOptions {
    /// How many seats to ask for: up to 8 for split screen, or 0 to watch.
    int player_count = 1;
    /// encode() of the game's join data, in at most 512 bytes. It is shown to the server's `admit`, and by
    /// default to the systems with each join.
    Encoded join_data{};

    /// It must equal ServerOptions::content_hash.
    std::uint64_t content_hash = 0;

    /// Packets a second to the server, 2 or more. It is rounded to a whole number of ticks.
    int send_rate = 60;
    InputDelay input_delay{};
    LeadOptions lead{};

    /// Its timeline's TimelineOptions::window, up to 65,536, which is also the most frames that are
    /// predicted; 0 for a second's. It should cover the longest round trip and its jitter: past it the
    /// picture waits, though inputs still go out. With lean replication a repair takes one more round trip,
    /// and 0 is two seconds'.
    Frame window = 0;
    /// One update runs at most this much of the game, besides one rollback. Over 0.
    Duration max_catch_up = std::chrono::milliseconds(250);
    /// The silence, over 0, that raises the event `interrupted`. HostOptions::timeout is what ends a
    /// connection.
    Duration interrupted_after = std::chrono::milliseconds(500);

    /// For games whose server chooses the tick rate, the number of players or the most view lag. If the games
    /// differ, this is given the server's, and the client goes on with the game that it returns. Memory grows
    /// with the first two, so return another game for values that you do not expect, and the server refuses
    /// it.
    std::function<Game(const GameOptions&)> game_for{};

    /// Called with each match's timeline, which then holds the server's state, while the last one's still
    /// exists: the place to attach listeners.
    std::function<void(Timeline&)> on_match{};
    /// Called before each tick takes its inputs, with the frame that they are for: the place to call
    /// Client::set_input() for input that is made tick by tick.
    std::function<void(Frame)> on_tick{};

    Log log{};
};

} // namespace timewarp
