#pragma once

#include "sync/peers/input_stream.hpp"
#include "sync/peers/peer_link.hpp"
#include "sync/ring.hpp"

#include <map>

namespace timewarp::detail::peers {

/// Turns the members' streams into one history of whole frames. A frame is *sealed* once everybody's input
/// for it is known, and its departures and admissions follow from the streams alone, so all who seal it
/// agree.
///
/// A member that is dropped leaves in the frame after the end of its stream. Survivors stop listening to it,
/// relay to each other what they hold of it, and take the end as settled once each has reported the same one
/// and has dropped everybody whom we have. Nobody who is listened to can then come by more.
class Ledger {
public:
    /// All that is known of one member.
    struct Account {
        Member member;
        InputStream stream;
        std::optional<Parting> dropped{};
        /// Of a dropped member: how far each survivor has said that it holds the stream.
        std::map<Serial, Frame> reports{};
        Frame offered = 0; ///< For the ledger's owner: how far its timeline has been told of the stream.
    };

    struct Admission {
        Member member;
        std::uint64_t nonce = 0; ///< The applicant's.
    };
    struct Departure {
        Member member;
        Parting why = Parting::lost;
    };

    /// The frame that was sealed last.
    struct Sealed {
        FrameInputs inputs{};
        Seats present = 0; ///< The seats whose inputs came from a stream.
        std::vector<Departure> departures{};
        std::vector<Admission> admissions{};
    };

    /// `self` is among the members. The rules must outlive it.
    Ledger(const Rules& rules, const PlayerInput& idle, Roster roster, Serial self);

    [[nodiscard]] Frame sealed() const noexcept { return roster_.frame; }
    [[nodiscard]] const Roster& roster() const noexcept { return roster_; }

    /// By serial. An account stays where it is until its member's departure is sealed.
    [[nodiscard]] std::map<Serial, Account>& accounts() noexcept { return accounts_; }
    [[nodiscard]] Account& own() noexcept { return *own_; }
    [[nodiscard]] Account* find(Serial serial) noexcept;
    /// The account that has the seat.
    [[nodiscard]] const Account* holder_of(Player player) const noexcept;
    /// The seats whose players were in a sealed frame. One that is too old is taken for the oldest that is
    /// not.
    [[nodiscard]] Seats present_in(Frame frame) const noexcept;

    /// Seals the next frame if it can. The result lasts until the next call.
    [[nodiscard]] const Sealed* seal_next();

private:
    [[nodiscard]] bool has_ended(const Account& account) const;
    void gather_inputs();
    void retire_ended();
    void admit_applicants();
    void open_account(const Member& member);

    const Rules* rules_;
    PlayerInput idle_;
    Frame join_lead_;
    Roster roster_;
    Frame opened_;
    std::map<Serial, Account> accounts_;
    Account* own_;
    Ring<Seats> present_{2 * stream_reach};
    Sealed last_;
};

} // namespace timewarp::detail::peers
