#pragma once

#include "sync/peers/peer_link.hpp"
#include "sync/peers/shared_match.hpp"

#include <timewarp/verify/desync.hpp>

namespace timewarp::detail::peers {

struct CheckTally {
    std::uint64_t compared = 0;
    std::uint64_t mismatched = 0;
};

/// Compares checksums over one link. At a mismatch it keeps our state of that frame and asks for theirs, to
/// say what differs. It is then quiet until the two have agreed again.
class Dispute {
public:
    /// Our checksums take this lane.
    explicit Dispute(Lane lane) : lane_(lane) { theirs_.reserve(128); }

    struct Finding {
        Desync desync;
        std::optional<Snapshot> their_state; ///< Unless it never came, or has a number that is not finite.
    };

    /// Takes a note. False if it is malformed, or of another business.
    [[nodiscard]] bool read(PeerNote note, BitReader& in, const SharedMatch& match);

    /// Sends our new checksums, and the state that the other end has asked for.
    void tell(PeerLink& link, const SharedMatch& match, Time now);
    /// Compares what both ends have checked. Returns the report of a desync once that is as full as it will
    /// get.
    [[nodiscard]] std::optional<Finding> judge(PeerLink& link, const SharedMatch& match, Time now,
                                               CheckTally& tally);
    /// The report that is under way, as it stands.
    [[nodiscard]] std::optional<Finding> conclude(const SharedMatch& match);

    /// Forgives the frames before `frame`, and takes a later mismatch for a new desync.
    void start_afresh(Frame frame) noexcept;

private:
    struct Claim {
        Frame frame = 0;
        std::uint64_t checksum = 0;
    };
    struct Case {
        Desync desync;
        Snapshot our_state;
        Time last_news{}; ///< When it was opened, or more of their state last came.
        double progress = 0;
        std::optional<Snapshot> their_state{};
        bool finite = false;
    };

    [[nodiscard]] bool read_state(BitReader& in, const SharedMatch& match);
    void compare(const Claim& claim, PeerLink& link, const SharedMatch& match, Time now, CheckTally& tally);

    Lane lane_;
    std::optional<Frame> told_;
    std::optional<Frame> asked_for_;
    std::optional<Time> answered_;

    std::vector<Claim> theirs_; ///< Ascending, of frames that we have yet to check.
    Frame heeded_from_ = 0;
    bool agreed_ = true;
    std::optional<Case> case_;
};

} // namespace timewarp::detail::peers
