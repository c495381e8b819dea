#include "session/client_match.hpp"

namespace timewarp::detail {
namespace {

constexpr Frame most_horizon = 65'536;

LeadTuning tuning_of(const LeadOptions& options, int tick_rate) {
    // Reports come in whole frames, so less than a few is no stall.
    return {frames_in(options.per_percent_late, tick_rate), frames_in(options.margin, tick_rate),
            options.max_steering, std::max(3.0, frames_in(options.snap_beyond, tick_rate))};
}

} // namespace

ClientMatch::ClientMatch(const Rules& rules, const ClientOptions& options, Frame number)
    : rules_(&rules), options_(&options), number_(number),
      max_frames_(std::max<Frame>(2, whole_frames_in(options.max_catch_up, rules.options.tick_rate))),
      frames_(rules), snapshots_(rules),
      clock_(tuning_of(options.lead, rules.options.tick_rate), rules.options.tick_rate, max_frames_,
             ticks_per(options.send_rate, rules.options.tick_rate)) {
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
    if (!in.ok()) return Reading::malformed;
    if (snapshots_.stale(stamp.frame)) return Reading::stale;

    Reading reading = stamp.part == 0 ? frames_.read(in, stamp.frame, own_inputs()) : Reading::sound;
    if (reading == Reading::sound) reading = snapshots_.read_part(in, stamp.frame, stamp.part, now);
    if (reading != Reading::sound) return reading;

    clock_.on_stamp(stamp, now);
    if (inputs_ && stamp.part == 0)
        inputs_->settle(stamp.frame + std::max<Frame>(0, stamp.spare.value_or(0)));
    return Reading::sound;
}

bool ClientMatch::read_note(Note note, BitReader& in, Time now) {
    if (note == Note::entities) return snapshots_.read_bulk(in, now) == Reading::sound;
    if (note == Note::frames) return frames_.read(in, get_frame(in), {}) == Reading::sound && in.at_end();

    Welcome welcome = Welcome::read(in, *rules_);
    if (!in.at_end() || welcome_) return false;
    welcome_ = std::move(welcome);
    return true;
}

bool ClientMatch::ready() {
    const std::optional<Frame> point = Prediction::starting_point(frames_, snapshots_);
    if (!point) return false;
    // A large world is out of date by the time it has come. Wait for the changes, unless they never all fit.
    if (!first_point_) first_point_ = point;
    const bool whole = snapshots_.arrivals().after(*point - 1).front().unlisted() == Unlisted::unchanged;
    return welcome_ && (whole || *point - *first_point_ > history_frames(rules_->options.tick_rate) / 2);
}

TimelineOptions ClientMatch::timeline_options() const {
    const int tick_rate = rules_->options.tick_rate;
    TimelineOptions options{.window = options_->window > 0 ? options_->window : tick_rate,
                            .role = Role::client,
                            .seed = welcome_->seed,
                            .config = welcome_->config};
    options.horizon = std::clamp(2 * history_frames(tick_rate), options.horizon, most_horizon);
    return options;
}

bool ClientMatch::start(Timeline& timeline, Time now, const PathEstimate& path) {
    inputs_.emplace(*rules_, welcome_->players.size());
    prediction_.emplace(timeline, frames_, snapshots_, own_inputs(), max_frames_);
    clock_.start(now, path);
    return prediction_->jump_to(*Prediction::starting_point(frames_, snapshots_));
}

} // namespace timewarp::detail
