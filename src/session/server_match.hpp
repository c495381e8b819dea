#pragma once

#include "sync/frame_log.hpp"
#include "sync/input_queue.hpp"
#include "sync/lean/edit_relay.hpp"
#include "sync/ticker.hpp"
#include "sync/world_log.hpp"

#include <timewarp/game/game.hpp>
#include <timewarp/session/server_options.hpp>

namespace timewarp::detail {

/// One match at the server: its timeline and clock, the inputs that wait, and the logs that clients are told
/// from.
class ServerMatch {
    std::shared_ptr<EditTap> edits_; ///< Null unless the match is lean. The timeline is made with it.

public:
    /// `options` must outlive it. A configuration that is not the game's is misuse.
    ServerMatch(const Game& game, const ServerOptions& options, const MatchOptions& match);
    ServerMatch(const ServerMatch&) = delete;
    ServerMatch& operator=(const ServerMatch&) = delete;

    /// The frames to be run by `now`. Time beyond the most that one update may run is given up.
    [[nodiscard]] Frame frames_due(Time now);
    /// Runs the next frame, makes it final and logs it.
    void run_frame();
    /// Captures the world if a snapshot is due, and says whether one was.
    [[nodiscard]] bool take_snapshot();

    [[nodiscard]] Frame frame() const noexcept { return timeline.frame(); }
    [[nodiscard]] bool lean() const noexcept { return edits_ != nullptr; }
    /// Of the last capture, in a lean match.
    [[nodiscard]] std::uint64_t checksum() const noexcept { return checksum_; }
    [[nodiscard]] const Ticker& ticker() const noexcept { return ticker_; }
    /// The frames' worth of time that has been given up.
    [[nodiscard]] Frame dropped() const noexcept { return dropped_; }

    Timeline timeline;
    std::vector<InputQueue> queues; ///< By player.
    InputCoder inputs;
    FrameLog frames;
    WorldLog world;
    Frame prepared = 0; ///< The latest frame that has been given its inputs.

private:
    Ticker ticker_;
    Frame max_frames_;
    Frame snapshot_interval_;
    Frame dropped_ = 0;
    std::uint64_t checksum_ = 0;
};

} // namespace timewarp::detail
