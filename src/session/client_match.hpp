#pragma once

#include "sync/handshake.hpp"
#include "sync/input_clock.hpp"
#include "sync/link.hpp"
#include "sync/prediction.hpp"

#include <timewarp/session/client_options.hpp>
#include <timewarp/session/replication.hpp>

namespace timewarp::detail {

/// One match at a client, from the first word of it: what has come from the server, the inputs that go to it,
/// the clock, and once there is a world to start from, the prediction.
class ClientMatch {
public:
    /// The game and the options must outlive it.
    ClientMatch(const Game& game, const ClientOptions& options, Frame number, bool lean);
    ClientMatch(const ClientMatch&) = delete;
    ClientMatch& operator=(const ClientMatch&) = delete;

    /// Counts a connection's matches from 0.
    [[nodiscard]] Frame number() const noexcept { return number_; }
    [[nodiscard]] bool lean() const noexcept { return lean_; }
    /// What the server is sending just now.
    [[nodiscard]] Replication replication() const noexcept;

    /// Reads the rest of a packet, from its stamp on.
    [[nodiscard]] Reading read_packet(BitReader& in, Time now);
    /// Reads the rest of a welcome, or of a note with entities, frames or a repair. False if it is malformed.
    [[nodiscard]] bool read_note(Note note, BitReader& in, Time now);

    /// Whether start() can be called.
    [[nodiscard]] bool ready();
    /// Starts the clock, and gives a timeline in the server's state, which must outlive this. Null if the
    /// server's inputs are not of this game.
    [[nodiscard]] std::unique_ptr<Timeline> start(Time now, const PathEstimate& path);
    [[nodiscard]] bool started() const noexcept { return prediction_.has_value(); }

    /// Queues the request for a repair, if there is a new one, and says whether there was.
    bool ask_for_repair(Link& link);
    /// What goes before the inputs in a packet.
    void write_heading(BitWriter& out) const;

    void set_input_delay(const InputDelay& delay) noexcept;

    [[nodiscard]] std::uint64_t snapshots_heard() const noexcept { return snapshots_.frames_heard(); }
    [[nodiscard]] std::uint64_t repairs() const noexcept { return auditor_ ? auditor_->repairs() : 0; }
    [[nodiscard]] InputClock& clock() noexcept { return clock_; }

    // Once started.
    [[nodiscard]] const std::vector<Player>& players() const noexcept { return welcome_->players; }
    [[nodiscard]] InputSender& inputs() noexcept { return *inputs_; }
    [[nodiscard]] Prediction& prediction() noexcept { return *prediction_; }
    /// Each comes once.
    [[nodiscard]] std::optional<Desync> take_desync();
    /// What the server now sends, if it has moved us since the last call.
    [[nodiscard]] std::optional<Replication> take_move() noexcept;

private:
    [[nodiscard]] OwnInputs own_inputs() const noexcept;
    [[nodiscard]] bool read_entities(BitReader& in, Time now);
    [[nodiscard]] bool has_starting_point();
    void make_timeline();

    const Game* game_;
    const Rules* rules_;
    const ClientOptions* options_;
    Frame number_;
    bool lean_;
    Frame reported_stint_ = 0;
    Frame max_frames_;
    FrameReceiver frames_;
    SnapshotReceiver snapshots_;
    InputClock clock_;
    std::optional<Welcome> welcome_;
    std::optional<Frame> first_point_;   ///< The first frame from which it could have started.
    std::unique_ptr<Timeline> timeline_; ///< Until start().
    std::optional<Auditor> auditor_;     ///< In a lean match, once there is a timeline.
    std::optional<InputSender> inputs_;
    std::optional<Prediction> prediction_;
};

} // namespace timewarp::detail
