#include "session/peers/peer_clock.hpp"

namespace timewarp::detail::peers {
namespace {

/// How far the clock may stand past a frame that it waits at. A longer wait is lost, rather than made up in a
/// rush.
constexpr double max_owed_frames = 2;

} // namespace

PeerClock::PeerClock(Station& station, Mesh& mesh, const PeerOptions& options,
                     std::span<InputSampler> samplers, Time now, double position)
    : station_(&station), mesh_(&mesh), options_(&options), samplers_(samplers),
      ticker_(station.rules->options.tick_rate) {
    ticker_.start(now, position);
}

void PeerClock::advance(Time now) {
    speed_ = pacer_.speed(mesh_->lead(), station_->rules->options.tick_rate);
    ticker_.shift(ticker_.advance(now) * (speed_ - 1));
}

bool PeerClock::run(Time now) {
    SharedMatch& match = *station_->match;
    mesh_->seal(now);
    match.reconcile();

    // Until a newcomer's inputs are wanted the others do not wait for it, so it must jump to keep up.
    const bool newcomer = match.sealed() < mesh_->self().first - 1;
    const double behind = static_cast<double>(match.sealed() - options_->input_delay) - ticker_.position();
    if (newcomer && behind > 0) ticker_.shift(behind);

    bool free = true;
    for (Frame left = station_->catch_up_frames; free && left > 0 && match.timeline().frame() < ticker_.due();
         --left) {
        free = run_next_frame(now);
    }
    const double excess =
        ticker_.position() - static_cast<double>(match.timeline().frame()) - max_owed_frames;
    if (excess > 0 && !newcomer) {
        ticker_.shift(-excess);
        waited_ += excess;
    }
    return free;
}

bool PeerClock::run_next_frame(Time now) {
    SharedMatch& match = *station_->match;
    const Frame frame = match.timeline().frame() + 1;
    take_inputs(frame + options_->input_delay);
    mesh_->seal(now);
    if (frame - match.sealed() > options_->prediction_limit) return false;
    match.run_frame();
    return true;
}

void PeerClock::take_inputs(Frame through) {
    for (Frame frame = mesh_->last_own_input() + 1; frame <= through; ++frame) {
        if (options_->on_tick) options_->on_tick(frame);
        std::size_t bytes = 0;
        mesh_->add_inputs([&](std::size_t column, PlayerInput& input) {
            samplers_[column].take(input.value);
            input.joined = frame == mesh_->self().first;
            input.join_data.assign(input.joined ? options_->join_data.bytes() : ByteView());
            bytes += input.value.bytes().size() + input.join_data.bytes().size();
            if (bytes <= max_frame_input_bytes) return;
            fail(
                "one frame of a peer's inputs, with their join data, may take 600 bytes. Make them smaller.");
        });
    }
}

} // namespace timewarp::detail::peers
