#pragma once

#include "sync/peers/dispute.hpp"
#include "sync/peers/ledger.hpp"
#include "sync/peers/pacer.hpp"

#include <map>

namespace timewarp::detail::peers {

/// Our dealings with one other member: its stream for ours, clocks, checksums, and relays of the dropped.
/// What it is given must outlive it. Once the member has departed, only `link` and `dispute` may be used.
class Partner {
public:
    Partner(Ledger& ledger, Ledger::Account& account, InputCoder& coder, Transport& transport,
            const LinkTiming& timing, Time now);

    [[nodiscard]] Ledger::Account& account() const noexcept { return *account_; }
    /// The last frame that it has said it has sealed.
    [[nodiscard]] Frame sealed() const noexcept { return sealed_; }
    [[nodiscard]] std::optional<double> lead() const noexcept { return meter_.lead(); }
    /// Whether it is further behind than any sound peer can be.
    [[nodiscard]] bool out_of_reach() const noexcept;

    /// False if the datagram is not of this link.
    bool receive(const Datagram& datagram, Time now);
    /// A relay drops, in the ledger, the member that it is about.
    void take_notes(const SharedMatch& match);

    /// Tells it of each member that we have dropped, with what it may lack of that one's stream.
    /// Call it before each attempt to seal, so that it has been told of every end that we take as settled.
    void relay_dropped();

    /// Sends our inputs that it has not acknowledged, once `batch` new ones wait or a packet is overdue.
    /// Call it once an update, with the frame that the timeline has come to.
    void send(Time now, Frame frame, Frame batch);

    PeerLink link;
    Dispute dispute{Lane::prompt};

private:
    [[nodiscard]] Reading read_body(BitReader& in, bool newest);
    void write_body(BitWriter& out, std::size_t room_bits);
    [[nodiscard]] bool read_relay(BitReader& in);
    [[nodiscard]] bool knows_of(const Ledger::Account& other) const;
    void relay(const Ledger::Account& gone);

    Ledger* ledger_;
    Ledger::Account* account_;
    InputCoder* coder_;
    LeadMeter meter_;
    Frame sealed_;
    Frame base_;  ///< The frame before the first of our stream that it will hold.
    Frame acked_; ///< How far it holds our stream.
    Frame sent_;
    std::map<Serial, Frame> relayed_;
};

} // namespace timewarp::detail::peers
