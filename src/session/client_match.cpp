#include "session/client_match.hpp"

#include <timewarp/game/game.hpp>

#include <algorithm>

namespace timewarp::detail {
namespace {

constexpr Frame most_horizon = 65'536;

LeadTuning tuning_of(const LeadOptions& options, int tick_rate) {
    // Reports come in whole frames, so less than a few is no stall.
    return {frames_in(options.per_percent_late, tick_rate), frames_in(options.margin, tick_rate),
            options.max_steering, std::max(3.0, frames_in(options.snap_beyond, tick_rate))};
}

} // namespace

ClientMatch::ClientMatch(const Game& game, const ClientOptions& options, Frame number, bool lean)
    : game_(&game), rules_(rules_of(game).get()), options_(&options), number_(number), lean_(lean),
      max_frames_(std::max<Frame>(2, whole_frames_in(options.max_catch_up, game.options().tick_rate))),
      frames_(*rules_, lean), snapshots_(*rules_),
      clock_(tuning_of(options.lead, game.options().tick_rate), game.options().tick_rate, max_frames_,
             ticks_per(options.send_rate, game.options().tick_rate)) {
    set_input_delay(options.input_delay);
}

void ClientMatch::set_input_delay(const InputDelay& delay) noexcept {
    clock_.delay_controller().set_limits(delay.least, delay.most, delay.predicted_frames);
}

OwnInputs ClientMatch::own_inputs() const noexcept {
    return inputs_ ? OwnInputs{welcome_->players, &*inputs_} : OwnInputs{};
}

Reading ClientMatch::read_packet(BitReader& in, Time now) {
    const Stamp stamp = Stamp::read(in, snapshots_.newest());
    const Frame stint = lean_ ? get_frame(in) : 0;
    const bool has_state = !lean_ || !is_lean_stint(stint);
    const bool lacks_edits = lean_ && has_state && in.get_bool();
    if (!in.ok() || (!has_state && stamp.part > 0)) return Reading::malformed;
    if (snapshots_.stale(stamp.frame) || (has_state && stint < snapshots_.stint())) return Reading::stale;

    if (has_state && stamp.part == 0 && prediction_) {
        snapshots_.expect_part();
        prediction_->expect_snapshot();
    }
    Reading reading = stamp.part == 0 ? frames_.read(in, stamp.frame, own_inputs()) : Reading::sound;
    if (reading != Reading::sound) return reading;
    snapshots_.enter_stint(stint);
    reading = has_state ? snapshots_.read_part(in, stamp.frame, stamp.part, now)
                        : snapshots_.read_checksum(in, stamp.frame, now);
    if (reading != Reading::sound) return reading;

    if (lacks_edits) snapshots_.arrivals().note(stamp.frame, now).lacks_edits = true;
    clock_.on_stamp(stamp, now);
    if (inputs_ && stamp.part == 0)
        inputs_->settle(stamp.frame + std::max<Frame>(0, stamp.spare.value_or(0)));
    return Reading::sound;
}

bool ClientMatch::read_note(Note note, BitReader& in, Time now) {
    if (note == Note::entities) return read_entities(in, now);
    if (note == Note::repair) return auditor_ && auditor_->read_answer(in);
    if (note == Note::frames) return frames_.read(in, get_frame(in), {}) == Reading::sound && in.at_end();
    if (note != Note::welcome) return false;

    Welcome welcome = Welcome::read(in, *rules_);
    if (!in.at_end() || welcome_) return false;
    welcome_ = std::move(welcome);
    return true;
}

bool ClientMatch::read_entities(BitReader& in, Time now) {
    if (lean_) {
        const Frame stint = get_frame(in);
        if (!in.ok() || is_lean_stint(stint)) return false;
        if (stint < snapshots_.stint()) return true;
        snapshots_.enter_stint(stint);
    }
    return snapshots_.read_bulk(in, now) == Reading::sound;
}

bool ClientMatch::ready() {
    // A lean client is sent only where the server's world differs from the one that its own setup builds.
    if (lean_ && welcome_) {
        if (!timeline_) make_timeline();
        if (auditor_->jump_target() != nullptr) return true;
        auditor_->ask_afresh();
    }
    return has_starting_point() && welcome_;
}

bool ClientMatch::has_starting_point() {
    const std::optional<Frame> point = Prediction::starting_point(frames_, snapshots_);
    if (!point) return false;
    // A large world is out of date by the time it has come. Wait for the changes, unless they never all fit.
    if (!first_point_) first_point_ = point;
    const bool whole = snapshots_.arrivals().after(*point - 1).front().unlisted() == Unlisted::unchanged;
    return whole || *point - *first_point_ > history_frames(rules_->options.tick_rate) / 2;
}

void ClientMatch::make_timeline() {
    const int tick_rate = rules_->options.tick_rate;
    TimelineOptions options{.window =
                                options_->window > 0 ? options_->window : Frame{lean_ ? 2 : 1} * tick_rate,
                            .role = Role::client,
                            .seed = welcome_->seed,
                            .config = welcome_->config,
                            .ignore_tolerances = lean_,
                            .reserve_memory = true};
    options.horizon = std::clamp(2 * history_frames(tick_rate), options.horizon, most_horizon);
    const auto edits = lean_ ? std::make_shared<EditPlayer>(*rules_, options) : nullptr;
    timeline_ = std::make_unique<Timeline>(lean_ ? interposed(*game_, edits) : *game_, options);
    if (lean_) auditor_.emplace(*timeline_, *edits, frames_, snapshots_);
}

std::unique_ptr<Timeline> ClientMatch::start(Time now, const PathEstimate& path) {
    if (!timeline_) make_timeline();
    inputs_.emplace(*rules_, welcome_->players.size());
    prediction_.emplace(*timeline_, frames_, snapshots_, own_inputs(), max_frames_,
                        auditor_ ? &*auditor_ : nullptr);
    clock_.start(now, path);
    return prediction_->jump() ? std::move(timeline_) : nullptr;
}

bool ClientMatch::ask_for_repair(Link& link) {
    return auditor_ && auditor_->send_request([&](const RepairRequest& request) {
        return Status::ok == link.send(Lane::prompt, Note::hashes, [&](BitWriter& out) {
            out.put_varint(number_);
            request.write(out);
        });
    });
}

void ClientMatch::write_heading(BitWriter& out) const {
    out.put_varint(number_);
    if (lean_) out.put_bool(auditor_->drifting());
}

Replication ClientMatch::replication() const noexcept {
    return lean_ && is_lean_stint(snapshots_.stint()) ? Replication::lean : Replication::state;
}

std::optional<Desync> ClientMatch::take_desync() {
    return auditor_ ? auditor_->take_desync() : std::nullopt;
}

std::optional<Replication> ClientMatch::take_move() noexcept {
    const Frame before = std::exchange(reported_stint_, snapshots_.stint());
    return is_lean_stint(before) != is_lean_stint(reported_stint_) ? std::optional(replication())
                                                                   : std::nullopt;
}

} // namespace timewarp::detail
