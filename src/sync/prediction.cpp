#include "sync/prediction.hpp"

#include "base/prefetch.hpp"

#include <algorithm>

namespace timewarp::detail {

std::optional<Frame> Prediction::starting_point(const FrameReceiver& frames, SnapshotReceiver& snapshots) {
    const std::span<const Arrival> arrivals = snapshots.arrivals().all();
    const auto usable = std::find_if(arrivals.rbegin(), arrivals.rend(), [&](const Arrival& arrival) {
        return arrival.has_state && arrival.complete() && frames.find(arrival.frame) != nullptr &&
               snapshots.has_world(arrival.frame);
    });
    return usable != arrivals.rend() ? std::optional(usable->frame) : std::nullopt;
}

Prediction::Prediction(Timeline& timeline, FrameReceiver& frames, SnapshotReceiver& snapshots, OwnInputs own,
                       Frame max_frames, Auditor* auditor)
    : timeline_(&timeline), frames_(&frames), snapshots_(&snapshots), auditor_(auditor), own_(own),
      max_frames_(max_frames), snapshot_(timeline.blank_snapshot()) {
    final_frames_.reserve(64);
    effects_.reserve(64);
}

bool Prediction::jump() {
    const Snapshot* state = auditor_ != nullptr ? auditor_->jump_target() : nullptr;
    if (state == nullptr) {
        // What the budget has left out is stale, but nearer the truth than anything else to hand.
        snapshots_->fill(snapshot_, *starting_point(*frames_, *snapshots_), Unlisted::unchanged);
        state = &snapshot_;
    }
    const Frame frame = state->frame();
    if (timeline_->reset(*state, frames_->find(frame)->inputs) != Status::ok) return false;
    if (auditor_ != nullptr) auditor_->on_jump();
    start_ = inputs_given_ = effects_given_ = frame;
    for (Arrival& arrival : snapshots_->arrivals().after(frame - 1)) arrival.news = arrival.frame > frame;
    return true;
}

bool Prediction::must_jump(Frame due) {
    const bool lost = frames_->given_up(inputs_given_ + 1);
    if (auditor_ != nullptr) {
        auditor_->mend();
        if (auditor_->jump_target() != nullptr) return true;
        if (lost) auditor_->ask_afresh();
    }
    const bool left_behind = std::min(due, snapshots_->newest()) - timeline_->frame() > max_frames_;
    if (!left_behind && !lost) return false;
    const std::optional<Frame> point = starting_point(*frames_, *snapshots_);
    return point && *point > (left_behind ? timeline_->frame() : inputs_given_);
}

Prediction::News Prediction::take_in(Frame due) {
    frames_left_ = max_frames_;
    if (must_jump(due)) {
        timeline_->reconcile(); // to start the update's corrections afresh
        const Frame before = timeline_->frame();
        if (!jump()) news_.malformed = true;
        news_.jumped = timeline_->frame() - before;
    }
    give_inputs();
    give_snapshots();
    if (!news_.jumped) timeline_->reconcile();
    return std::exchange(news_, {});
}

void Prediction::give_inputs() {
    while (const ConfirmedFrame* frame = frames_->find(inputs_given_ + 1)) {
        const Status status = timeline_->set_frame_inputs(inputs_given_ + 1, frame->inputs);
        if (status == Status::malformed) news_.malformed = true;
        if (status != Status::ok) break;
        judge_own_inputs(++inputs_given_, frame->inputs);
        if (auditor_ != nullptr) auditor_->give_edits(inputs_given_, frame->edits);
    }
    for (const auto& [frame, player, input] : frames_->relayed()) {
        if (frame <= inputs_given_) continue;
        // One that is refused for its distance comes again with its frame.
        static_cast<void>(timeline_->set_player_input(frame, player, input));
    }
    frames_->clear_relayed();
}

void Prediction::judge_own_inputs(Frame frame, const FrameInputs& inputs) {
    for (std::size_t column = 0; column < own_.players.size(); ++column) {
        if (inputs.players[own_.players[column]].guessed) {
            news_.own_inputs_guessed += own_input_used_ ? 1 : 0;
        } else if (!own_input_used_ && own_.sent->find(frame, column) != nullptr) {
            own_input_used_ = news_.own_input_used = true;
        }
    }
}

/// A timeline takes a snapshot in exchange for one that it may have held for a window, which is filled next.
void Prediction::expect_snapshot() const noexcept {
    for (const SnapshotColumn& column : data_of(snapshot_).columns) {
        if (column.ids.empty()) continue;
        prefetch_elements(column.ids);
        prefetch(column.values.data(), column.ids.size() * column.values.type().size);
    }
}

void Prediction::give_snapshots() {
    for (Arrival& arrival : snapshots_->arrivals().after(std::max(start_, timeline_->confirmed_frame()))) {
        if (!arrival.news || !arrival.has_state) continue;
        snapshots_->fill(snapshot_, arrival.frame, arrival.unlisted());
        arrival.news =
            timeline_->insert(std::move(snapshot_)) != Status::ok; // NOLINT(bugprone-use-after-move)
        for (const SnapshotColumn& column : data_of(snapshot_).columns) prefetch(&column);
    }
}

void Prediction::run_to(Frame due) {
    const Frame limit = std::max(start_, timeline_->confirmed_frame()) + timeline_->options().window;
    for (; frames_left_ > 0 && timeline_->frame() < std::min(due, limit); --frames_left_) {
        const Frame frame = timeline_->frame() + 1;
        for (std::size_t column = 0; frame > inputs_given_ && column < own_.players.size(); ++column) {
            const PlayerInput* input = own_.sent->find(frame, column);
            if (input == nullptr) continue;
            static_cast<void>( // the next frame always takes an input
                timeline_->set_player_input(frame, own_.players[column], *input));
        }
        timeline_->catch_up();
    }
}

void Prediction::confirm(Time now, bool more_under_way) {
    give_effects();
    final_frames_.clear();
    const Frame before = timeline_->confirmed_frame();
    if (more_under_way && timeline_->frame() - before < timeline_->options().window / 2) return;

    Frame last = std::min({inputs_given_, timeline_->frame(), snapshots_->arrivals().settled(now)});
    if (auditor_ != nullptr && last > before) last = auditor_->audit(last);
    if (last <= before || timeline_->confirm(last) != Status::ok) return;
    for (const Arrival& arrival : snapshots_->arrivals().after(before)) {
        if (arrival.frame > last) break;
        if (arrival.agreed || (arrival.unlisted() == Unlisted::unchanged && !arrival.news))
            final_frames_.push_back(arrival.frame);
    }
}

void Prediction::give_effects() {
    const Frame last = std::min(inputs_given_, timeline_->frame());
    if (last <= effects_given_) return;
    effects_.clear();
    while (effects_given_ < last) {
        const ConfirmedFrame* frame = frames_->find(++effects_given_);
        if (frame == nullptr) continue;
        for (const Outbox::Record& effect : frame->effects.all()) {
            effects_.push_back(
                {effects_given_, effect.type, effect.key, Encoded(frame->effects.value(effect))});
        }
    }
    static_cast<void>(timeline_->insert_effects(last, effects_)); // each was decoded on arrival
}

} // namespace timewarp::detail
