#include "sync/lean/auditor.hpp"

#include <algorithm>

namespace timewarp::detail {
namespace {

/// After a jump, lag compensation looks back at states that this client never had. That is no fault of the
/// game's, and nor is it if the first repair leaves some of them wrong.
constexpr int excuses_after_jump = 2;

} // namespace

Auditor::Auditor(Timeline& timeline, EditPlayer& edits, FrameReceiver& frames, SnapshotReceiver& snapshots)
    : timeline_(&timeline), edits_(&edits), frames_(&frames), snapshots_(&snapshots),
      coder_(*rules_of(timeline)->schema), max_view_lag_(rules_of(timeline)->options.max_view_lag),
      // A local that saves writes after every fact, whether or not that changed anything.
      can_see_drift_(std::ranges::none_of(rules_of(timeline)->locals,
                                          [](const LocalType& local) { return local.save != nullptr; })),
      ours_(timeline.blank_snapshot()), theirs_(ours_) {
    mismatches_.reserve(max_desync_entries);
}

bool Auditor::open() {
    const bool unanswered = stage_ == Stage::unsent || stage_ == Stage::asked;
    if (unanswered && request_.stint != snapshots_->stint()) {
        report(false);
        stage_ = Stage::idle;
        frames_->keep_from(std::nullopt);
    }
    return stage_ != Stage::idle;
}

void Auditor::ask(Frame basis, bool disputed) {
    static_cast<void>(timeline_->snapshot_into(ours_, basis)); // the window holds it
    request_.stint = snapshots_->stint();
    ++request_.number;
    request_.frame = disputed ? std::optional(basis) : std::nullopt;
    request_.describe(data_of(ours_), coder_);
    stage_ = Stage::unsent;
}

void Auditor::ask_afresh() {
    if (open() || snapshots_->newest() < 0 || !is_lean_stint(snapshots_->stint())) return;
    ask(std::max(timeline_->confirmed_frame(), timeline_->clock().oldest), false);
    frames_->keep_from(snapshots_->newest());
}

Frame Auditor::audit(Frame last) {
    if (open()) return request_.frame ? std::min(last, *request_.frame - 1) : last;

    // State replication may leave a difference that is nobody's fault.
    if (std::exchange(audited_stint_, snapshots_->stint()) != snapshots_->stint()) agreed_ = false;
    mismatches_.clear();
    for (Arrival& arrival : snapshots_->arrivals().after(timeline_->confirmed_frame())) {
        if (arrival.frame > last) break;
        if (arrival.has_state) watch_state(arrival);
        const std::optional<std::uint64_t> ours =
            arrival.checksum ? timeline_->checksum(arrival.frame) : std::nullopt;
        if (!ours) continue;
        arrival.agreed = ours == arrival.checksum;
        if (arrival.agreed) {
            agreed_ = agreed_ || (mismatches_.empty() && arrival.frame > mended_ + max_view_lag_);
        } else if (arrival.frame >= mended_) {
            if (mismatches_.size() == max_desync_entries) mismatches_.pop_back();
            mismatches_.push_back({arrival.frame, *ours, *arrival.checksum});
        }
    }
    if (mismatches_.empty() || !is_lean_stint(snapshots_->stint())) return last;
    dispute();
    return *request_.frame - 1;
}

/// It asks for the first frame that differs, so that none is confirmed. A missing past, though, would spoil
/// one frame after another, and so is leapt over.
void Auditor::dispute() {
    const bool excused = excuses_ > 0 && mismatches_.front().frame <= mended_ + max_view_lag_;
    excuses_ = excused ? excuses_ - 1 : 0;
    to_report_ = !excused && std::exchange(agreed_, false);
    ask((excused ? mismatches_.back() : mismatches_.front()).frame, true);
}

void Auditor::watch_state(const Arrival& arrival) {
    agreed_ = false;
    lacked_edits_ = lacked_edits_ || arrival.lacks_edits;
    const bool whole = arrival.unlisted() == Unlisted::unchanged && !arrival.news;
    if (!whole || std::exchange(lacked_edits_, false)) return;
    if (can_see_drift_ && overruled(*timeline_, arrival.frame)) last_drift_ = arrival.frame;
}

bool Auditor::drifting() const noexcept {
    return last_drift_ && timeline_->confirmed_frame() - *last_drift_ < timeline_->clock().tick_rate;
}

bool Auditor::send_request(FunctionRef<bool(const RepairRequest&)> queue) {
    if (!open() || stage_ != Stage::unsent || !queue(request_)) return false;
    stage_ = Stage::asked;
    return true;
}

bool Auditor::read_answer(BitReader& in) {
    const Frame number = get_count(in, request_.number);
    if (!in.ok()) return false;
    if (number < request_.number || stage_ != Stage::asked) return true; // We have given it up.

    read_repair(in, data_of(ours_), request_.hashes.size(), coder_, data_of(theirs_));
    if (!in.at_end()) return false;
    stage_ = Stage::answered;
    repairs_ += request_.frame ? 1 : 0;
    report(theirs_.frame() == request_.frame);
    return true;
}

void Auditor::report(bool compared) {
    if (!std::exchange(to_report_, false)) return;
    desync_ = {.against = Desync::Against::server, .frame = timeline_->frame(), .mismatches = mismatches_};
    if (compared) desync_->compare(ours_, theirs_);
}

void Auditor::mend() {
    if (stage_ != Stage::answered || !request_.frame) return;
    if (timeline_->insert(theirs_) == Status::ok) {
        mended_ = theirs_.frame();
        stage_ = Stage::idle;
    } else {
        request_.frame.reset();
    }
}

const Snapshot* Auditor::jump_target() {
    if (stage_ != Stage::answered || request_.frame) return nullptr;
    if (frames_->given_up(theirs_.frame())) stage_ = Stage::idle;
    return frames_->find(theirs_.frame()) != nullptr ? &theirs_ : nullptr;
}

void Auditor::on_jump() {
    report(false);
    stage_ = Stage::idle;
    frames_->keep_from(std::nullopt);
    mended_ = timeline_->frame();
    excuses_ = max_view_lag_ > 0 ? excuses_after_jump : 0;
}

} // namespace timewarp::detail
