#pragma once

#include "sync/frame_receiver.hpp"
#include "sync/lean/edit_relay.hpp"
#include "sync/lean/repair.hpp"
#include "sync/snapshot_receiver.hpp"

#include <timewarp/verify/desync.hpp>

namespace timewarp::detail {

/// A client's check of itself in a lean match. It compares its states with the server's checksums, asks for
/// a repair when one differs or it has lost the thread, and says what was wrong. One request is open at a
/// time.
class Auditor {
public:
    /// All must outlive it.
    Auditor(Timeline& timeline, EditPlayer& edits, FrameReceiver& frames, SnapshotReceiver& snapshots);

    /// For each frame whose inputs the timeline has taken.
    void give_edits(Frame frame, ByteView edits) { edits_->give(*timeline_, frame, edits); }

    /// Asks for the server's latest state, unless that is on its way.
    void ask_afresh();
    /// Compares the states up to `last`, which have their true inputs, and returns how far they can be final.
    [[nodiscard]] Frame audit(Frame last);

    /// Offers a new request to `queue`, until that says that it has taken it. Returns whether it just has.
    bool send_request(FunctionRef<bool(const RepairRequest&)> queue);
    /// Reads the answer, which ends its note. False if it is malformed.
    [[nodiscard]] bool read_answer(BitReader& in);

    /// Gives the timeline the state that has come, if it can be a fact. Call it before each reconcile.
    void mend();
    /// Otherwise that state, once the frame's inputs have come too. Reset to it, and call on_jump().
    [[nodiscard]] const Snapshot* jump_target();
    /// The timeline has been reset, to whichever state.
    void on_jump();

    /// Whether the server's state has lately corrected what the true inputs made.
    [[nodiscard]] bool drifting() const noexcept;
    /// Each comes once.
    [[nodiscard]] std::optional<Desync> take_desync() { return std::exchange(desync_, std::nullopt); }
    [[nodiscard]] std::uint64_t repairs() const noexcept { return repairs_; }

private:
    enum class Stage : std::uint8_t { idle, unsent, asked, answered };

    /// Gives up a request that the server has overtaken by moving us. Returns whether one is open.
    bool open();
    void ask(Frame basis, bool disputed);
    void dispute();
    void report(bool compared);
    void watch_state(const Arrival& arrival);

    Timeline* timeline_;
    EditPlayer* edits_;
    FrameReceiver* frames_;
    SnapshotReceiver* snapshots_;
    RecordCoder coder_;
    Frame max_view_lag_;
    bool can_see_drift_;

    Stage stage_ = Stage::idle;
    RepairRequest request_;
    Snapshot ours_; ///< What the request describes.
    Snapshot theirs_;
    Frame mended_ = -1; ///< The latest state that came from the server.
    std::uint64_t repairs_ = 0;

    std::vector<ChecksumMismatch> mismatches_; ///< Of the last dispute.
    bool agreed_ = true;                       ///< With the server, since the last Desync.
    bool to_report_ = false;
    int excuses_ = 0;
    std::optional<Desync> desync_;
    std::optional<Frame> last_drift_;
    Frame audited_stint_ = 0;
    bool lacked_edits_ = false; ///< Since the last whole snapshot.
};

} // namespace timewarp::detail
