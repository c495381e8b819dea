#include "record/playhead.hpp"

#include "world/value_coder.hpp"

#include <timewarp/game/game.hpp>

#include <algorithm>

namespace timewarp::detail {
namespace {

/// The recorded configuration if the game can take it. The first keyframe holds it in any case.
Encoded usable_config(const Rules& rules, const Encoded& config) {
    if (!rules.config) return {};
    const StateType& type = rules.schema->at(*rules.config);
    return ValueCoder(type.info, type.name).decode(config.bytes(), Precision::wire, Floats::finite) != nullptr
               ? config
               : Encoded();
}

TimelineOptions timeline_options(const Rules& rules, const RecordingInfo& info) {
    TimelineOptions options{
        .role = info.role, .seed = info.seed, .config = usable_config(rules, info.config)};
    options.window = std::max(options.window, rules.options.max_view_lag + 1);
    options.ignore_tolerances = true;
    return options;
}

} // namespace

Playhead::Playhead(const Game& game, Recording recording)
    : recording_(std::move(recording)), timeline_(game, timeline_options(*rules_of(game), recording_.info())),
      decoder_(timeline_.blank_snapshot(), game.options().max_players),
      records_(data_of(recording_).records_from(prefix_bytes)) {}

void Playhead::enter(const KeyframePlace& place) {
    records_ = recording().records_from(place.offset);
    segment_ = place.segment;
    read_ahead();
    settle(next_ && jump(next_->payload), place.frame);
}

void Playhead::step(bool catching_up) {
    if (!next_) return;
    if (next_->kind == RecordKind::keyframe) {
        const Frame first = recording_.info().segments[++segment_].first;
        settle(jump(next_->payload), first);
    } else {
        const Frame frame = timeline_.frame() + 1;
        settle(play_frame(next_->payload, catching_up), frame);
    }
}

void Playhead::read_ahead() noexcept {
    do {
        next_ = records_.next();
    } while (next_ && next_->kind >= RecordKind::first_note);
}

bool Playhead::at_checkpoint() const {
    return next_ && next_->kind == RecordKind::keyframe &&
           !keyframe_head(next_->payload).value_or(KeyframeHead{}).jump;
}

bool Playhead::jump(ByteView keyframe) {
    decoder_.head = {};
    if (!decoder_.read_keyframe(keyframe) || timeline_.reset(decoder_.state, decoder_.inputs) != Status::ok)
        return false;
    entered_ = timeline_.frame();
    return true;
}

bool Playhead::play_frame(ByteView payload, bool catching_up) {
    const Frame frame = timeline_.frame() + 1;
    if (!decoder_.read_frame(payload, frame) ||
        timeline_.set_frame_inputs(frame, decoder_.inputs) != Status::ok)
        return false;
    const auto applied = [&](const Edit& edit) { return timeline_.edit().apply(edit) == Status::ok; };
    if (!std::ranges::all_of(decoder_.edits, applied)) return false;

    const FrameHead& head = decoder_.head;
    const bool lacks_history = frame - entered_ <= recording().header.game.max_view_lag;
    const bool given =
        head.state == StateUse::overruled || (head.state == StateUse::history && lacks_history);
    if (given && timeline_.insert(decoder_.state) != Status::ok) return false;

    catching_up ? timeline_.catch_up() : timeline_.advance();
    ++verification_.frames;
    if (timeline_.options().role == Role::client) stand_in_for_server(frame);
    if (given) return true;
    if (head.checksum) check_checksum(*head.checksum);
    if (head.state == StateUse::history) check_state();
    return true;
}

/// A client's replicated effects wait for the server's word, so those that the frame emitted are given as
/// that.
void Playhead::stand_in_for_server(Frame frame) {
    effects_.clear();
    timeline_.append_effects(frame, effects_);
    std::ignore = timeline_.insert_effects(frame, effects_);
}

bool Playhead::pass_checkpoints() {
    for (; at_checkpoint(); read_ahead()) {
        if (!decoder_.read_keyframe(next_->payload)) return false;
        check_state();
    }
    return true;
}

/// Moves on from the record that has just been played, or stops for good if it or its keyframe is not
/// `sound`.
void Playhead::settle(bool sound, Frame frame) {
    read_ahead();
    if (sound && pass_checkpoints()) {
        std::ignore = timeline_.confirm(frame);
        return;
    }
    give_up("frame " + std::to_string(frame) + " of the recording is malformed");
}

void Playhead::give_up(std::string why) {
    next_.reset();
    verification_.error = std::move(why);
}

void Playhead::check_checksum(std::uint64_t recorded) {
    const std::uint64_t ours = timeline_.checksum(timeline_.frame(), Coverage::everything()).value_or(0);
    ++verification_.compared_frames;
    if (ours != recorded) note_mismatch({timeline_.frame(), ours, recorded});
}

/// Compares the present with the state that was just decoded, which takes over if they differ.
void Playhead::check_state() {
    const Snapshot& recorded = decoder_.state;
    const ChecksumMismatch sums{recorded.frame(),
                                timeline_.checksum(recorded.frame(), recorded.coverage()).value_or(0),
                                recorded.checksum()};
    const bool unexplained = verification_.desync && verification_.desync->compared_frame < 0;
    if (sums.ours == sums.theirs && !unexplained) return;

    Desync& desync = sums.ours == sums.theirs ? *verification_.desync : note_mismatch(sums);
    if (const auto ours = timeline_.snapshot(recorded.frame(), recorded.coverage());
        ours && desync.differences.empty()) {
        desync.compare(*ours, recorded);
    }
    std::ignore = timeline_.insert(recorded);
}

Desync& Playhead::note_mismatch(const ChecksumMismatch& mismatch) {
    std::optional<Desync>& desync = verification_.desync;
    if (!desync) desync = Desync{.against = Desync::Against::recording, .frame = mismatch.frame};
    if (desync->mismatches.empty() || desync->mismatches.back().frame < mismatch.frame)
        add_mismatch(*desync, mismatch);
    return *desync;
}

} // namespace timewarp::detail
