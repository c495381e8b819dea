#pragma once

#include "sync/lean/repair.hpp"
#include "sync/protocol.hpp"

namespace timewarp::detail {

/// The server's judge of one client in a lean match: it rations repairs, moves a client that needs more of
/// them, or cannot afford the edits, to state replication, and tries it again once it has been steady. Times
/// are the server's frames.
class Arbiter {
public:
    explicit Arbiter(int tick_rate) noexcept;

    /// How many times the client has been moved. See is_lean_stint().
    [[nodiscard]] Frame stint() const noexcept { return stint_; }
    [[nodiscard]] bool lean() const noexcept { return is_lean_stint(stint_); }

    /// Reads a RepairRequest, which ends its note. False if it is malformed.
    [[nodiscard]] bool read_request(BitReader& in, Frame now);
    /// The client says that state replication is still correcting it.
    void on_drifting(Frame now) noexcept { steady_since_ = now; }

    /// What the edits of one packet take, or would take were the client lean.
    struct EditLoad {
        std::size_t bytes = 0;
        double budget = 0; ///< The client's, in bytes a second.
        /// Of the stream that takes repairs, and the frames that fit no packet.
        std::uint64_t queued = 0;
        std::uint64_t delivered = 0;
    };
    /// Call it for each snapshot that is sent. Returns whether that has moved the client.
    bool weigh_edits(const EditLoad& load, Frame now) noexcept;

    /// The request to answer, once the last answer is among the bytes that are `delivered`. Follow it with
    /// on_repair_queued() or fall_back().
    [[nodiscard]] RepairRequest* due(std::uint64_t delivered) noexcept;
    /// `end` is where the answer ends in its stream.
    void on_repair_queued(std::uint64_t end) noexcept;

    /// Moves a lean client to state replication.
    void fall_back(Frame now) noexcept;
    /// Moves it back if that is due.
    void update(Frame now) noexcept;

private:
    Frame second_;
    Frame stint_ = 0;
    Frame stint_start_ = 0;
    RepairRequest request_;
    RepairRequest incoming_;
    bool waiting_ = false;
    bool has_joined_ = false;
    std::uint64_t repair_end_ = 0;
    Frame paid_off_ = 0; ///< When the repairs so far will have been earned.
    Frame steady_since_ = 0;
    Frame probation_;
    double edit_debt_ = 0; ///< Bytes of edits beyond their share of the budget.
    Frame edits_weighed_ = 0;
};

} // namespace timewarp::detail
