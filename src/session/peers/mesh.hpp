#pragma once

#include "session/peers/gallery.hpp"
#include "sync/peers/partner.hpp"

#include <map>

namespace timewarp::detail::peers {

/// A peer's place in a match: the ledger, a partner for each other member, and the gallery. It feeds the
/// station's match, and leaves running it to a PeerClock. What it is given must outlive it.
class Mesh {
public:
    /// `greeting` is our answer to any call, less what the gallery adds.
    Mesh(Station& station, const PeerOptions& options, Roster roster, Serial self, Answer greeting, Time now);
    Mesh(Mesh&&) = delete;

    /// False if the datagram is of none of our links.
    bool receive(const Datagram& datagram, Time now);
    [[nodiscard]] Answer answer(const Call& call, const Address& from);

    /// Why we cannot stay in the match.
    struct Expulsion {
        EndReason reason = EndReason::none;
        std::string text{};
    };
    /// Takes in notes, and drops those who have gone or fallen silent.
    [[nodiscard]] std::optional<Expulsion> review(Time now);

    /// Adds the next frame to our own stream.
    void add_inputs(FunctionRef<void(std::size_t column, PlayerInput&)> fill);
    /// Gives the match every frame that can be sealed, and what is known of those after.
    void seal(Time now);

    /// Compares checksums and sends. `batch` is as for Partner::send().
    void send(Time now, Frame batch);
    /// Says goodbye, and reports each desync whose state is still awaited.
    void close(Time now);

    /// How far our clock is ahead of the others', on average.
    [[nodiscard]] double lead() const noexcept;
    [[nodiscard]] const Member& self() const noexcept { return own_->member; }
    [[nodiscard]] Frame last_own_input() const noexcept { return own_->stream.last(); }
    [[nodiscard]] InputStatus input_status(Player player, Frame frame) const noexcept;
    /// The connected partner that has the player, or null.
    [[nodiscard]] Partner* partner_of(Player player) const noexcept;
    [[nodiscard]] std::size_t connected() const noexcept;
    [[nodiscard]] std::size_t spectators() const noexcept { return gallery_.spectators(); }

private:
    /// Visits the partners that have not been dropped.
    void each_connected(FunctionRef<void(Partner&)> visit) const;
    void add_partner(const Member& member, Time now);
    [[nodiscard]] Duration patience_for(const Partner& partner) const;
    [[nodiscard]] std::optional<Expulsion> drop_silent(Time now);
    void part_with(const Ledger::Departure& departure);
    void conclude_dispute(Partner& partner, Seats seats);
    void take_sealed(const Ledger::Sealed& sealed, Time now);
    void offer_unsealed();
    void check(Partner& partner, Time now);

    Station* station_;
    SharedMatch* match_;
    const PeerOptions* options_;
    Answer greeting_;
    InputCoder coder_;
    Ledger ledger_;
    Ledger::Account* own_;
    std::map<Serial, std::unique_ptr<Partner>> partners_;
    Gallery gallery_;
};

} // namespace timewarp::detail::peers
