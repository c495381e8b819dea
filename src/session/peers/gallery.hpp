#pragma once

#include "session/peers/station.hpp"
#include "sync/peers/ledger.hpp"

namespace timewarp::detail::peers {

/// Those who follow the match through this peer: its spectators, and the peers that it sponsors until they
/// are members. The match never waits for any of them. What it is given must outlive it.
class Gallery {
public:
    Gallery(Station& station, const PeerOptions& options, InputCoder& coder);

    /// Completes the answer of a running match to a call. One that shows its cookie becomes a guest.
    void answer(const Call& call, const Address& from, Answer& answer);
    /// False if the datagram is no guest's.
    bool receive(const Datagram& datagram, Time now);

    /// A guest to sponsor in our input for `frame`, if one is ready and there is room for it.
    [[nodiscard]] std::optional<Applicant> propose(const Roster& roster, Frame frame);
    /// Learns which proposals the roster's frame has settled.
    void on_sealed(const Roster& roster, std::span<const Ledger::Admission> admissions);

    /// Feeds each guest, and drops those who are silent or cannot keep up. Call it once the frames have been
    /// run.
    void update(Time now);
    void close(Time now);

    [[nodiscard]] std::size_t spectators() const noexcept;

private:
    struct Guest {
        Applicant applicant;
        std::uint64_t cookie = 0;
        std::optional<PeerLink> link{}; ///< These two are made in the update after its call.
        std::optional<FeedSender> feed{};
        std::size_t queue_limit = 0;
        Dispute dispute{Lane::bulk};

        std::optional<Time> ready_since{};
        std::optional<Frame> proposed{};
        std::optional<Follower::Seating> seating{};
        bool told_seating = false;
    };

    [[nodiscard]] Verdict judge(const Call& call, const Address& from) const;
    void welcome(Guest& guest, Time now);
    void feed(Guest& guest, Time now, Frame batch);
    [[nodiscard]] std::optional<Parting> serve(Guest& guest, Time now);
    void dismiss(Guest& guest, Parting why);

    Station* station_;
    const PeerOptions* options_;
    InputCoder* coder_;
    std::uint64_t secret_ = fresh_nonce();
    std::vector<std::unique_ptr<Guest>> guests_;
};

} // namespace timewarp::detail::peers
