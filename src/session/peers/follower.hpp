#pragma once

#include "session/peers/reporter.hpp"
#include "sync/peers/caller.hpp"
#include "sync/peers/feed.hpp"

namespace timewarp::detail::peers {

/// The receiving end of a feed: a spectator, or a peer on its way into a running match.
class Follower {
public:
    /// Is given the match that the feed starts, and keeps it for as long as the follower lives.
    using Keeper = FunctionRef<SharedMatch&(std::unique_ptr<SharedMatch>)>;

    /// Where the sealing of our admission leaves us.
    struct Seating {
        Roster roster;
        Serial self = 0;
    };

    Follower(FeedReceiver feed, Transport& transport, const Caller::Invitation& invitation,
             const LinkTiming& timing, Time now);

    /// Seals the frames that have arrived.
    void take_notes(Keeper keep);
    /// Checks what has been run against the other end, and sends what is due.
    void update(Time now, Reporter& reporter, CheckTally& tally);
    /// Says, once, that we have caught up and can take our seats.
    void ask_for_seats();
    /// Says goodbye, and reports a desync whose state is still awaited.
    void close(Reporter& reporter);

    /// Null until the state has arrived.
    [[nodiscard]] SharedMatch* match() const noexcept { return match_; }
    [[nodiscard]] const std::optional<Seating>& seating() const noexcept { return seating_; }

    PeerLink link;

private:
    [[nodiscard]] bool read_seating(BitReader& in);

    FeedReceiver feed_;
    Seats their_seats_;
    SharedMatch* match_ = nullptr;
    Dispute dispute_{Lane::prompt};
    bool asked_ = false;
    bool parted_ = false;
    std::optional<Seating> seating_;
};

} // namespace timewarp::detail::peers
