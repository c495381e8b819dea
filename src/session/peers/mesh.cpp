#include "session/peers/mesh.hpp"

#include <algorithm>

namespace timewarp::detail::peers {
namespace {

/// The streams have been checked and are within the timeline's reach, so a refusal would be a fault of ours.
void require_taken(Status status) {
    if (status == Status::ok) return;
    fail("a peer's timeline refused an input as ", to_string(status),
         ". Leave its inputs, facts and advancing to the peer.");
}

} // namespace

Mesh::Mesh(Station& station, const PeerOptions& options, Roster roster, Serial self, Answer greeting,
           Time now)
    : station_(&station), match_(station.match.get()), options_(&options), greeting_(std::move(greeting)),
      coder_(*station.rules), ledger_(*station.rules, coder_.idle(), std::move(roster), self),
      own_(&ledger_.own()), gallery_(station, options, coder_) {
    for (const Member& member : ledger_.roster().members) {
        if (member.serial != self) add_partner(member, now);
    }
}

void Mesh::add_partner(const Member& member, Time now) {
    partners_[member.serial] = std::make_unique<Partner>(ledger_, *ledger_.find(member.serial), coder_,
                                                         station_->transport, station_->timing, now);
}

void Mesh::each_connected(FunctionRef<void(Partner&)> visit) const {
    for (const auto& [serial, partner] : partners_) {
        if (!partner->account().dropped) visit(*partner);
    }
}

bool Mesh::receive(const Datagram& datagram, Time now) {
    const auto takes = [&](const auto& entry) { return entry.second->receive(datagram, now); };
    return std::ranges::any_of(partners_, takes) || gallery_.receive(datagram, now);
}

Answer Mesh::answer(const Call& call, const Address& from) {
    Answer answer = greeting_;
    gallery_.answer(call, from, answer);
    return answer;
}

std::optional<Mesh::Expulsion> Mesh::review(Time now) {
    bool kicked = false;
    each_connected([&](Partner& partner) {
        Ledger::Account& account = partner.account();
        partner.take_notes(*match_);
        station_->reporter.add(partner.link.update(now), account.member.seats, partner.link.address());
        account.dropped = partner.out_of_reach() ? Parting::limit_broken : partner.link.parting();
        kicked = kicked || account.dropped == Parting::kicked;
    });
    if (kicked) return Expulsion{EndReason::kicked, "another peer has put us out of the match"};
    return drop_silent(now);
}

std::optional<Mesh::Expulsion> Mesh::drop_silent(Time now) {
    const auto overdue = [&](const Partner& partner) {
        return partner.link.silence(now) > patience_for(partner);
    };
    const Partner* unreached = nullptr;
    bool in_doubt = false;
    each_connected([&](const Partner& partner) {
        if (!overdue(partner)) {
            in_doubt |= partner.link.silence(now) > station_->timing.timeout / 2;
        } else if (!partner.link.ever_heard() && partner.account().member.admitted < self().admitted) {
            unreached = &partner;
        }
    });
    // A newcomer that cannot reach a member must not push that one out.
    if (unreached != nullptr) {
        std::string text("we were let in, but never heard from the peer at ");
        return Expulsion{EndReason::connection_lost, text.append(to_string(unreached->link.address()))};
    }
    // If it is we who have gone deaf, we must not set those who are dropped last against the first. So nobody
    // is dropped until each who is in doubt has been heard, or is overdue too.
    if (in_doubt) return std::nullopt;
    each_connected([&](Partner& partner) {
        if (overdue(partner)) partner.account().dropped = Parting::lost;
    });
    return std::nullopt;
}

/// When only the link between two fails, each would have the rest drop the other. The senior gets to speak
/// first.
Duration Mesh::patience_for(const Partner& partner) const {
    const Duration patience = station_->timing.timeout;
    const Member& member = partner.account().member;
    if (!partner.link.ever_heard() && member.admitted < self().admitted) return 2 * patience;
    bool witnessed = false;
    each_connected(
        [&](const Partner& other) { witnessed |= &other != &partner && !other.link.interrupted(); });
    return witnessed && member.serial < self().serial ? patience + patience / 4 : patience;
}

void Mesh::add_inputs(FunctionRef<void(std::size_t, PlayerInput&)> fill) {
    own_->stream.append(fill, gallery_.propose(ledger_.roster(), last_own_input() + 1));
}

void Mesh::seal(Time now) {
    while (true) {
        each_connected([](Partner& partner) { partner.relay_dropped(); });
        const Ledger::Sealed* sealed = ledger_.seal_next();
        if (sealed == nullptr) break;
        take_sealed(*sealed, now);
    }
    offer_unsealed();
}

void Mesh::take_sealed(const Ledger::Sealed& sealed, Time now) {
    Seats known = 0;
    for (const auto& [serial, account] : ledger_.accounts()) {
        if (account.offered >= ledger_.sealed()) known |= account.member.seats;
    }
    for (const Ledger::Departure& departure : sealed.departures) part_with(departure);
    for (const auto& [member, nonce] : sealed.admissions) {
        add_partner(member, now);
        station_->reporter.add(
            {PeerEvent::Kind::joined, players_of(member.seats), member.address, member.first});
    }
    gallery_.on_sealed(ledger_.roster(), sealed.admissions);
    require_taken(match_->seal(sealed.inputs, known & sealed.present));
}

/// It is told only now, so that it cannot answer by having others drop us.
void Mesh::part_with(const Ledger::Departure& departure) {
    const std::unique_ptr<Partner> partner = std::move(partners_.extract(departure.member.serial).mapped());
    const Seats seats = departure.member.seats;
    const Address address = partner->link.address();
    if (departure.why != Parting::left) partner->link.say_goodbye(departure.why);
    conclude_dispute(*partner, seats);
    station_->reporter.add(
        {PeerEvent::Kind::left, players_of(seats), address, ledger_.sealed(), reason_of(departure.why)});
}

void Mesh::conclude_dispute(Partner& partner, Seats seats) {
    if (auto finding = partner.dispute.conclude(*match_)) {
        station_->reporter.add(std::move(finding->desync), seats, partner.link.address());
    }
}

void Mesh::offer_unsealed() {
    for (auto& [serial, account] : ledger_.accounts()) {
        const InputStream& stream = account.stream;
        const Frame first = std::max({account.offered, stream.base(), ledger_.sealed()}) + 1;
        for (Frame frame = first; frame <= stream.last(); ++frame) {
            for (std::size_t column = 0; column < stream.players().size(); ++column) {
                require_taken(match_->timeline().set_player_input(frame, stream.players()[column],
                                                                  stream.input(frame, column)));
            }
            account.offered = frame;
        }
    }
}

void Mesh::send(Time now, Frame batch) {
    each_connected([&](Partner& partner) {
        check(partner, now);
        partner.send(now, match_->timeline().frame(), batch);
    });
    if (const std::optional<Frame> frame = match_->take_recovery()) {
        station_->reporter.add({.kind = PeerEvent::Kind::recovered, .frame = *frame});
    }
    gallery_.update(now);
}

void Mesh::check(Partner& partner, Time now) {
    partner.dispute.tell(partner.link, *match_, now);
    std::optional<Dispute::Finding> finding =
        partner.dispute.judge(partner.link, *match_, now, station_->tally);
    if (!finding) return;
    const Seats seats = partner.account().member.seats;
    station_->reporter.add(std::move(finding->desync), seats, partner.link.address());
    if (finding->their_state && (seats & seat_of(options_->recover_from.value_or(-1))) != 0) {
        partner.dispute.start_afresh(match_->adopt(std::move(*finding->their_state)));
    }
}

void Mesh::close(Time now) {
    each_connected([&](Partner& partner) {
        partner.send(now, match_->timeline().frame(), 0);
        partner.link.say_goodbye(Parting::left);
    });
    for (const auto& [serial, partner] : partners_)
        conclude_dispute(*partner, partner->account().member.seats);
    gallery_.close(now);
}

double Mesh::lead() const noexcept {
    double sum = 0;
    int count = 0;
    each_connected([&](const Partner& partner) {
        // A newcomer finds the match's pace before it has a say in it.
        const bool playing = partner.account().stream.last() >= partner.account().member.first;
        if (!playing || !partner.lead() || partner.link.interrupted()) return;
        sum += *partner.lead();
        ++count;
    });
    return count == 0 ? 0 : sum / count;
}

InputStatus Mesh::input_status(Player player, Frame frame) const noexcept {
    if (frame <= ledger_.sealed()) {
        const bool present = (ledger_.present_in(frame) & seat_of(player)) != 0;
        return present ? InputStatus::confirmed : InputStatus::vacant;
    }
    const Ledger::Account* holder = ledger_.holder_of(player);
    if (holder == nullptr || frame < holder->member.first) return InputStatus::vacant;
    return frame <= holder->stream.last() ? InputStatus::confirmed : InputStatus::predicted;
}

Partner* Mesh::partner_of(Player player) const noexcept {
    const Ledger::Account* holder = ledger_.holder_of(player);
    if (holder == nullptr || holder == own_ || holder->dropped) return nullptr;
    return partners_.find(holder->member.serial)->second.get();
}

std::size_t Mesh::connected() const noexcept {
    std::size_t count = 0;
    each_connected([&](const Partner&) { ++count; });
    return count;
}

} // namespace timewarp::detail::peers
