#include "sync/peers/dispute.hpp"

#include "world/snapshots.hpp"

namespace timewarp::detail::peers {
namespace {

using namespace std::chrono_literals;

/// More than a follower that is a minute behind can have waiting.
constexpr std::size_t max_claims = 1 << 17;
/// How long we wait for a state of which nothing more arrives.
constexpr Duration patience = 10s;
/// However often the other end asks, we encode a state for it no more often than this.
constexpr Duration between_answers = 250ms;
constexpr std::size_t busy_bytes = 16 << 10;

} // namespace

bool Dispute::read(PeerNote note, BitReader& in, const SharedMatch& match) {
    if (note == PeerNote::state) return read_state(in, match);
    if (note == PeerNote::ask_state) {
        asked_for_ = get_frame(in);
        return true;
    }
    if (note != PeerNote::checksum) return false;
    const Claim claim{get_short_frame(in, match.sealed()), in.get(64)};
    if (theirs_.size() == max_claims) return false;
    if (in.ok() && (theirs_.empty() || theirs_.back().frame < claim.frame)) theirs_.push_back(claim);
    return true;
}

bool Dispute::read_state(BitReader& in, const SharedMatch& match) {
    if (!case_) return true;
    Encoded bytes;
    get_blob(in, bytes);
    Snapshot state = match.timeline().blank_snapshot();
    case_->finite = state.decode(bytes.bytes()) == Status::ok;
    if (!case_->finite) {
        // A NaN is what many desyncs come to. It may be shown, though it must never enter a world.
        BitReader lenient(bytes.bytes());
        if (!decode_snapshot(data_of(state), lenient)) return false;
    }
    case_->their_state = std::move(state);
    return true;
}

void Dispute::tell(PeerLink& link, const SharedMatch& match, Time now) {
    const Frame last = match.last_checked();
    if (last < 0) return;
    const Frame interval = match.checksum_interval();
    for (Frame frame = told_ ? *told_ + interval : last; frame <= last; frame += interval) {
        const SharedMatch::Checked* checked = match.checked(frame);
        if (checked == nullptr) continue;
        link.post(lane_, PeerNote::checksum, [&](BitWriter& out) {
            put_short_frame(out, frame);
            out.put(checked->checksum, 64);
        });
    }
    told_ = last;

    if (!asked_for_ || link.bulk().queued_bytes() > busy_bytes) return;
    if (answered_ && now - *answered_ < between_answers) return;
    const SharedMatch::Checked* wanted = match.checked(*std::exchange(asked_for_, std::nullopt));
    const Snapshot& state = (wanted != nullptr ? wanted : match.checked(last))->state;
    link.post(Lane::bulk, PeerNote::state, [&](BitWriter& out) {
        Bytes bytes;
        BitWriter encoding(bytes);
        encoding.set_limit(link.bulk().max_message());
        encode_snapshot(data_of(state), encoding);
        encoding.ok() && !encoding.overfull() ? put_blob(out, encoding.finish()) : out.refuse();
    });
    answered_ = now;
}

std::optional<Dispute::Finding> Dispute::judge(PeerLink& link, const SharedMatch& match, Time now,
                                               CheckTally& tally) {
    const Frame confirmed = match.timeline().confirmed_frame();
    auto claim = theirs_.begin();
    for (; claim != theirs_.end() && claim->frame <= confirmed; ++claim)
        compare(*claim, link, match, now, tally);
    theirs_.erase(theirs_.begin(), claim);

    if (!case_) return std::nullopt;
    const double progress = link.bulk().progress();
    if (std::exchange(case_->progress, progress) < progress) case_->last_news = now;
    const bool to_hand = case_->their_state && case_->their_state->frame() <= confirmed;
    return to_hand || now - case_->last_news > patience ? conclude(match) : std::nullopt;
}

void Dispute::compare(const Claim& claim, PeerLink& link, const SharedMatch& match, Time now,
                      CheckTally& tally) {
    const SharedMatch::Checked* ours = match.checked(claim.frame);
    if (ours == nullptr) return;
    const bool agree = ours->checksum == claim.checksum;
    ++tally.compared;
    if (!agree) ++tally.mismatched;
    if (claim.frame < heeded_from_) return;

    if (!agree && agreed_ && !case_) {
        case_ = Case{{.against = Desync::Against::peer, .frame = match.timeline().frame()}, ours->state, now};
        link.post(Lane::prompt, PeerNote::ask_state, [&](BitWriter& out) { put_frame(out, claim.frame); });
    }
    if (!agree && case_) add_mismatch(case_->desync, {claim.frame, ours->checksum, claim.checksum});
    agreed_ = agree;
}

std::optional<Dispute::Finding> Dispute::conclude(const SharedMatch& match) {
    if (!case_) return std::nullopt;
    Case closed = std::move(*case_);
    case_.reset();
    if (const std::optional<Snapshot>& theirs = closed.their_state) {
        if (theirs->frame() == closed.our_state.frame()) {
            closed.desync.compare(closed.our_state, *theirs);
        } else if (const SharedMatch::Checked* later = match.checked(theirs->frame())) {
            closed.desync.compare(later->state, *theirs);
        }
    }
    if (!closed.finite) closed.their_state.reset();
    return Finding{std::move(closed.desync), std::move(closed.their_state)};
}

void Dispute::start_afresh(Frame frame) noexcept {
    heeded_from_ = frame;
    agreed_ = true;
}

} // namespace timewarp::detail::peers
