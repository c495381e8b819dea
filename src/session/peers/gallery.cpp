#include "session/peers/gallery.hpp"

#include <algorithm>

namespace timewarp::detail::peers {
namespace {

/// How much may wait for a guest, besides twice the state that it started with.
constexpr std::size_t backlog_bytes = 256 << 10;

} // namespace

Gallery::Gallery(Station& station, const PeerOptions& options, InputCoder& coder)
    : station_(&station), options_(&options), coder_(&coder) {}

void Gallery::answer(const Call& call, const Address& from, Answer& answer) {
    answer.cookie = mix(mix(mix(secret_, from.hash()), call.nonce), call.seats);
    const auto is_known = [&](const auto& guest) { return guest->cookie == call.cookie; };
    if (call.cookie != answer.cookie || std::ranges::any_of(guests_, is_known)) return;

    answer.verdict = judge(call, from);
    if (answer.verdict != Verdict::running) return;
    guests_.push_back(std::make_unique<Guest>(Guest{{call.nonce, call.seats, from}, call.cookie}));
}

Verdict Gallery::judge(const Call& call, const Address& from) const {
    const bool room = call.seats == 0 ? spectators() < static_cast<std::size_t>(options_->max_spectators)
                                      : guests_.size() - spectators() < max_members;
    if (!room) return Verdict::no_room;
    if ((call.seats & ~first_seats(station_->rules->options.max_players)) != 0) return Verdict::refused;
    return !options_->admit || options_->admit(from, players_of(call.seats)) ? Verdict::running
                                                                             : Verdict::refused;
}

bool Gallery::receive(const Datagram& datagram, Time now) {
    return std::ranges::any_of(
        guests_, [&](const auto& guest) { return guest->link && guest->link->receive(datagram, now); });
}

std::optional<Applicant> Gallery::propose(const Roster& roster, Frame frame) {
    for (const auto& guest : guests_) {
        if (!guest->ready_since || guest->proposed || guest->seating) continue;
        if (!roster.has_room(guest->applicant.seats, station_->rules->options.max_players)) continue;
        guest->proposed = frame;
        return guest->applicant;
    }
    return std::nullopt;
}

void Gallery::on_sealed(const Roster& roster, std::span<const Ledger::Admission> admissions) {
    for (const auto& guest : guests_) {
        if (guest->proposed != roster.frame) continue;
        guest->proposed.reset();
        const auto found = std::ranges::find(admissions, guest->applicant.nonce, &Ledger::Admission::nonce);
        if (found != admissions.end()) guest->seating = {roster, found->member.serial};
    }
}

void Gallery::update(Time now) {
    for (auto& guest : guests_) {
        if (!guest->link) welcome(*guest, now);
        if (const std::optional<Parting> parting = serve(*guest, now)) {
            dismiss(*guest, *parting);
            guest.reset();
        }
    }
    std::erase(guests_, nullptr);
}

void Gallery::welcome(Guest& guest, Time now) {
    const Address& address = guest.applicant.address;
    PeerLink& link = guest.link.emplace(station_->transport, address, feed_keys(guest.cookie, false),
                                        station_->timing, now);
    guest.feed.emplace(link, *coder_, *station_->match);
    guest.queue_limit = 2 * link.bulk().queued_bytes() + backlog_bytes;
    if (guest.applicant.seats == 0) station_->reporter.add({PeerEvent::Kind::spectator_joined, {}, address});
}

std::optional<Parting> Gallery::serve(Guest& guest, Time now) {
    PeerLink& link = *guest.link;
    link.take_notes([&](PeerNote note, BitReader& in) {
        if (note == PeerNote::ask_state) return guest.dispute.read(note, in, *station_->match);
        if (note != PeerNote::ready || guest.applicant.seats == 0 || guest.ready_since) return false;
        guest.ready_since = now;
        return true;
    });
    static_cast<void>(link.update(now));
    if (const std::optional<Parting> parting = link.end(now)) return parting;
    if (link.bulk().queued_bytes() > guest.queue_limit) return Parting::limit_broken;

    // One that has restarted must wait for its former self to time out.
    const bool waiting = guest.ready_since && !guest.proposed && !guest.seating;
    if (waiting && now - *guest.ready_since > 3 * station_->timing.timeout) return Parting::no_room;

    feed(guest, now, station_->frames_per_packet);
    return std::nullopt;
}

void Gallery::feed(Guest& guest, Time now, Frame batch) {
    PeerLink& link = *guest.link;
    const SharedMatch& match = *station_->match;
    const Frame confirmed = match.timeline().confirmed_frame();
    const Frame last = guest.seating ? std::min(confirmed, guest.seating->roster.frame) : confirmed;
    if (last - guest.feed->last() >= batch || link.overdue(now)) {
        guest.feed->post_through(last, link, *coder_, match.timeline());
    }
    if (!guest.seating) {
        guest.dispute.tell(link, match, now);
    } else if (guest.feed->last() == guest.seating->roster.frame &&
               !std::exchange(guest.told_seating, true)) {
        link.post(Lane::bulk, PeerNote::seated, [&](BitWriter& out) {
            guest.seating->roster.write(out);
            out.put_varint(guest.seating->self);
        });
    }
    link.flush(now);
}

void Gallery::dismiss(Guest& guest, Parting why) {
    guest.link->say_goodbye(why);
    if (guest.applicant.seats != 0) return;
    station_->reporter.add({.kind = PeerEvent::Kind::spectator_left,
                            .address = guest.link->address(),
                            .reason = reason_of(why)});
}

void Gallery::close(Time now) {
    for (const auto& guest : guests_) {
        if (!guest->link) continue;
        feed(*guest, now, 1);
        guest->link->say_goodbye(Parting::left);
    }
    guests_.clear();
}

std::size_t Gallery::spectators() const noexcept {
    return static_cast<std::size_t>(
        std::ranges::count_if(guests_, [](const auto& guest) { return guest->applicant.seats == 0; }));
}

} // namespace timewarp::detail::peers
