#include "session/peers/follower.hpp"

namespace timewarp::detail::peers {

Follower::Follower(FeedReceiver feed, Transport& transport, const Caller::Invitation& invitation,
                   const LinkTiming& timing, Time now)
    : link(transport, invitation.line.address, feed_keys(invitation.cookie, true), timing, now),
      feed_(std::move(feed)), their_seats_(invitation.line.seats) {}

void Follower::take_notes(Keeper keep) {
    link.take_notes([&](PeerNote note, BitReader& in) {
        if (match_ == nullptr) {
            std::unique_ptr<SharedMatch> match = note == PeerNote::start ? feed_.read_start(in) : nullptr;
            if (match) match_ = &keep(std::move(match));
            return match_ != nullptr;
        }
        if (note == PeerNote::frames) return !seating_ && feed_.read_frames(in, *match_) == Status::ok;
        if (note == PeerNote::seated) return read_seating(in);
        return dispute_.read(note, in, *match_);
    });
}

bool Follower::read_seating(BitReader& in) {
    Seating seating{Roster::read(in, rules_of(match_->timeline())->options.max_players),
                    get_count(in, INT32_MAX)};
    const Member* self = seating.roster.find(seating.self);
    if (!in.ok() || !asked_ || self == nullptr) return false;
    if (self->admitted != match_->sealed() || seating.roster.frame != match_->sealed()) return false;
    // Our sponsor does not know where it is reached from outside.
    for (Member& member : seating.roster.members) {
        if (member.seats == their_seats_) member.address = link.address();
    }
    seating_ = std::move(seating);
    return true;
}

void Follower::update(Time now, Reporter& reporter, CheckTally& tally) {
    const bool ended = link.end(now).has_value();
    const Liveness::Change change = link.update(now);
    if (match_ != nullptr) {
        if (!link.parting()) reporter.add(change, their_seats_, link.address());
        std::optional<Dispute::Finding> finding = dispute_.judge(link, *match_, now, tally);
        if (!finding && ended) finding = dispute_.conclude(*match_);
        if (finding) reporter.add(std::move(finding->desync), their_seats_, link.address());
    }
    if (!ended) {
        link.flush(now);
    } else if (!std::exchange(parted_, true) && link.parting() == Parting::limit_broken) {
        link.say_goodbye(Parting::limit_broken);
    }
}

void Follower::close(Reporter& reporter) {
    link.say_goodbye(Parting::left);
    if (match_ == nullptr) return;
    if (auto finding = dispute_.conclude(*match_)) {
        reporter.add(std::move(finding->desync), their_seats_, link.address());
    }
}

void Follower::ask_for_seats() {
    if (!std::exchange(asked_, true)) link.post(Lane::prompt, PeerNote::ready, [](BitWriter&) {});
}

} // namespace timewarp::detail::peers
