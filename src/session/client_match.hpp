#pragma once

#include "sync/handshake.hpp"
#include "sync/input_clock.hpp"
#include "sync/prediction.hpp"

#include <timewarp/session/client_options.hpp>

namespace timewarp::detail {

/// One match at a client, from the first word of it: what has come from the server, the inputs that go to it,
/// the clock, and once there is a world to start from, the prediction.
class ClientMatch {
public:
    /// The rules and the options must outlive it.
    ClientMatch(const Rules& rules, const ClientOptions& options, Frame number);
    ClientMatch(const ClientMatch&) = delete;
    ClientMatch& operator=(const ClientMatch&) = delete;

    /// Counts a connection's matches from 0.
    [[nodiscard]] Frame number() const noexcept { return number_; }

    /// Reads the rest of a packet, from its stamp on.
    [[nodiscard]] Reading read_packet(BitReader& in, Time now);
    /// Reads the rest of a welcome, or of a note with entities or frames. False if it is malformed.
    [[nodiscard]] bool read_note(Note note, BitReader& in, Time now);

    /// Whether start() can be called.
    [[nodiscard]] bool ready();
    [[nodiscard]] TimelineOptions timeline_options() const;
    /// Brings `timeline`, which must outlive this, to the server's state, and starts the clock. False if the
    /// server's inputs are not of this game.
    [[nodiscard]] bool start(Timeline& timeline, Time now, const PathEstimate& path);
    [[nodiscard]] bool started() const noexcept { return prediction_.has_value(); }

    void set_input_delay(const InputDelay& delay) noexcept;

    [[nodiscard]] std::uint64_t snapshots_heard() const noexcept { return snapshots_.frames_heard(); }
    [[nodiscard]] InputClock& clock() noexcept { return clock_; }

    // Once started.
    [[nodiscard]] const std::vector<Player>& players() const noexcept { return welcome_->players; }
    [[nodiscard]] InputSender& inputs() noexcept { return *inputs_; }
    [[nodiscard]] Prediction& prediction() noexcept { return *prediction_; }

private:
    [[nodiscard]] OwnInputs own_inputs() const noexcept;

    const Rules* rules_;
    const ClientOptions* options_;
    Frame number_;
    Frame max_frames_;
    FrameReceiver frames_;
    SnapshotReceiver snapshots_;
    InputClock clock_;
    std::optional<Welcome> welcome_;
    std::optional<Frame> first_point_; ///< The first frame from which it could have started.
    std::optional<InputSender> inputs_;
    std::optional<Prediction> prediction_;
};

} // namespace timewarp::detail
