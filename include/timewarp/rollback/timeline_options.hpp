#pragma once

#include <timewarp/base/time.hpp>
#include <timewarp/codec/encoded.hpp>

#include <cstdint>

namespace timewarp {

/// Whose run of the game a timeline is.
enum class Role : std::uint8_t {
    /// Runs authority-only systems, and what its edits spawn is replicated. Peers and sync tests take it too.
    authority,
    /// Skips authority-only systems, and what its edits spawn is its own: no snapshot touches it.
    client,
};

/// For a bare Timeline. A session fills these in itself.
struct TimelineOptions {
    /// The deepest replay, from 1 to 65,536: with the clock at C, states C - window to C are held.
    Frame window = 30;
    Role role = Role::authority;
    /// Of World::random().
    std::uint64_t seed = 0;
    /// `encode(value)` of the type given to Game::config(). Empty is taken for its default.
    Encoded config{};
    /// How many frames past the clock a fact or an input may wait, from 1 to 65,536.
    Frame horizon = 1024;
    /// Whether every difference causes a rollback, whatever ComponentOptions::tolerance says.
    bool ignore_tolerances = false;
    /// Whether a replay ends once it has come to the same state as the run that it replaces, and nothing
    /// later has changed. The result is the same. Games with stateful locals or lag compensation always
    /// replay in full.
    bool stop_early = true;
    /// Whether to take at the start the memory that the history of a small world can come to need, so that
    /// no later frame allocates for being the busiest yet. Sessions do.
    bool reserve_memory = false;
};

/// Counts since a timeline was made.
struct TimelineStats {
    std::uint64_t frames = 0;             ///< Fresh frames.
    std::uint64_t rollbacks = 0;          ///< Reconciles that replayed a frame.
    std::uint64_t resimulated_frames = 0; ///< Frames that were run again.
    std::uint64_t spared_frames = 0;      ///< Frames that replays did not run, because they stopped early.
    std::uint64_t corrections = 0;        ///< Each TimewarpCorrection that was reported.
};

} // namespace timewarp
