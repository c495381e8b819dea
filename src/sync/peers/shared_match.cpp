#include "sync/peers/shared_match.hpp"

#include "sync/ticker.hpp"

#include <algorithm>

namespace timewarp::detail::peers {
namespace {

using namespace std::chrono_literals;

constexpr Duration longest_backlog = 60s;
constexpr Duration states_kept_for = 2s;
/// An adopted state is as old as its transfer was long, and the largest takes half of this on a fast link.
constexpr Duration inputs_kept_for = 64s;

TimelineOptions timeline_options(const SharedMatchOptions& options, int tick_rate) {
    return {.window = options.window,
            .seed = options.seed,
            .config = options.config,
            .horizon =
                std::min<Frame>(whole_frames_in(longest_backlog, tick_rate) + 2 * stream_reach, 65'536),
            .ignore_tolerances = true,
            .reserve_memory = true};
}

Frame states_kept(const SharedMatchOptions& options, int tick_rate) noexcept {
    if (options.checksum_interval == 0) return 1;
    return whole_frames_in(states_kept_for, tick_rate) / options.checksum_interval + 2;
}

} // namespace

SharedMatch::SharedMatch(const Game& game, const SharedMatchOptions& options)
    : game_(&game), timeline_(game, timeline_options(options, game.options().tick_rate)),
      interval_(options.checksum_interval),
      checked_(states_kept(options, game.options().tick_rate), {0, timeline_.blank_snapshot()}),
      room_(*rules_of(timeline_)->schema, Tracking::unsent) {
    final_frames_.reserve(static_cast<std::size_t>(options.window) + 1);
    give_room();
    if (options.recoverable) {
        log_.emplace(whole_frames_in(inputs_kept_for, game.options().tick_rate), *timeline_.inputs(0));
        log_->claim(0);
    }
}

Status SharedMatch::load(const Snapshot& state, const FrameInputs& inputs) {
    if (state.coverage() != coverage_) return Status::malformed;
    if (const Status status = timeline_.reset(state, inputs); status != Status::ok) return status;
    sealed_ = state.frame();
    declared_ = noted_ = sealed_ - 1;
    if (log_) log_->claim(sealed_) = inputs;
    return Status::ok;
}

Status SharedMatch::seal(const FrameInputs& inputs, Seats known) {
    // Empty seats are given too: what a predictor makes of them would depend on when this machine joined.
    for (Player player = 0; player < std::ssize(inputs.players); ++player) {
        if ((known & seat_of(player)) != 0) continue;
        const Status status = timeline_.set_player_input(sealed_ + 1, player, inputs.players[player]);
        if (status != Status::ok) return status;
    }
    ++sealed_;
    if (log_) log_->claim(sealed_) = inputs;
    if (adopted_) apply_adopted();
    return Status::ok;
}

bool SharedMatch::has_room_for_streams() const noexcept {
    return sealed_ + 2 * stream_reach <= timeline_.frame() + timeline_.options().horizon;
}

void SharedMatch::reconcile() {
    final_frames_.clear();
    confirm();
    timeline_.reconcile();
    note_final_frames();
}

void SharedMatch::run_frame() {
    timeline_.catch_up();
    confirm();
    note_final_frames();
}

void SharedMatch::confirm() {
    const Frame frame = std::min(sealed_, timeline_.frame());
    if (frame > declared_ && timeline_.confirm(frame) == Status::ok) declared_ = frame;
}

/// The timeline announces a frame as confirmed only after any replay of it, so no checksum here is of a
/// prediction.
void SharedMatch::note_final_frames() {
    while (noted_ < timeline_.confirmed_frame()) {
        final_frames_.push_back(++noted_);
        if (interval_ == 0 || noted_ % interval_ != 0) continue;
        const std::optional<std::uint64_t> checksum = timeline_.checksum(noted_, coverage_);
        if (!checksum) continue;
        Checked& checked = checked_.claim(noted_ / interval_);
        checked.checksum = *checksum;
        if (timeline_.snapshot_into(checked.state, noted_, coverage_)) last_checked_ = noted_;
        if (room_.note(data_of(checked.state))) give_room();
    }
}

void SharedMatch::give_room() {
    if (interval_ != 0) checked_.each_place([this](Checked& place) { room_.give(data_of(place.state)); });
}

const SharedMatch::Checked* SharedMatch::checked(Frame frame) const noexcept {
    if (interval_ == 0 || frame % interval_ != 0) return nullptr;
    return checked_.find(frame / interval_);
}

Frame SharedMatch::adopt(Snapshot state) {
    const Frame first_right = std::max(state.frame(), declared_ + 1);
    if (state.coverage() == coverage_) adopted_ = std::move(state);
    if (adopted_ && sealed_ > declared_) apply_adopted();
    return first_right;
}

void SharedMatch::apply_adopted() {
    std::optional<Snapshot> state = std::exchange(adopted_, std::nullopt);
    if (state->frame() <= declared_) state = run_on(*state, declared_ + 1);
    if (state && timeline_.insert(*state) == Status::ok) recovered_ = state->frame();
}

/// On a timeline of its own, so that ours never goes back on a frame that it has called final.
std::optional<Snapshot> SharedMatch::run_on(const Snapshot& state, Frame to) const {
    const FrameInputs* inputs = log_->find(state.frame());
    if (inputs == nullptr) return std::nullopt;
    TimelineOptions options = timeline_.options();
    options.reserve_memory = false;
    Timeline aside(*game_, options);
    if (aside.reset(state, *inputs) != Status::ok) return std::nullopt;
    for (Frame frame = state.frame() + 1; frame <= to; ++frame) {
        inputs = log_->find(frame);
        if (inputs == nullptr || aside.set_frame_inputs(frame, *inputs) != Status::ok) return std::nullopt;
        aside.advance();
    }
    return aside.snapshot(to, coverage_);
}

} // namespace timewarp::detail::peers
