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
    int least = 0;
    int most = 0;
    /// Between those two, the delay is what keeps the client this many frames past the server's last word.
    int predicted_frames = 0;

    [[nodiscard]] static constexpr InputDelay fixed(int frames) noexcept { return {frames, frames}; }
    [[nodiscard]] static constexpr InputDelay automatic(int most, int predicted_frames) noexcept {
        return {0, most, predicted_frames};
    }
};

/// How far ahead of the server a client runs.
struct LeadOptions {
    /// The lead that is worth paying to have one input in a hundred fewer come late.
    Duration per_percent_late = std::chrono::milliseconds(20);
    /// Added to the lead that the server's reports call for.
    Duration margin = std::chrono::milliseconds(2);
    /// The clock is steered by at most this share of its speed.
    double max_steering = 0.1;
    /// A clock that is further than this from where it should be jumps, or stands still, to get there.
    Duration snap_beyond = std::chrono::milliseconds(250);
};

/// How a Client runs. A count, rate or time that makes no sense is misuse.
struct ClientOptions {
    /// How many slots to ask for: up to 8 for split screen, or 0 to watch.
    int players = 1;
    /// Shown to the server's `admit`, and by default to the systems with each join. At most 512 bytes.
    Encoded join_data{};

    /// It must equal the server's.
    std::uint64_t content_hash = 0;

    /// Packets a second to the server. It is rounded to a whole number of ticks.
    int send_rate = 60;
    InputDelay input_delay{};
    LeadOptions lead{};

    /// The most frames that are predicted, and so the deepest rollback; 0 for a second's. It should cover the
    /// longest round trip and its jitter: past it the picture waits, though inputs still go out.
    /// With lean replication a repair takes one more round trip, and 0 is two seconds'.
    int window = 0;
    /// One update runs at most this much of the game, besides one rollback.
    Duration max_catch_up = std::chrono::milliseconds(250);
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
