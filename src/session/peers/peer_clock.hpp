#pragma once

#include "session/peers/mesh.hpp"
#include "sync/input_sampler.hpp"

namespace timewarp::detail::peers {

/// Runs a member's ticks: takes its players' inputs, runs frames up to the prediction limit, and keeps pace
/// with the others. What it is given must outlive it.
class PeerClock {
public:
    /// There is a sampler for each of the member's players, ascending.
    PeerClock(Station& station, Mesh& mesh, const PeerOptions& options, std::span<InputSampler> samplers,
              Time now, double position);

    /// Moves on to `now`. Call it before anything is received.
    void advance(Time now);
    /// Rolls back if need be, and runs what is due. Returns false if it had to wait for others' inputs.
    bool run(Time now);

    [[nodiscard]] const Ticker& ticker() const noexcept { return ticker_; }
    [[nodiscard]] double speed() const noexcept { return speed_; }
    [[nodiscard]] double waited_frames() const noexcept { return waited_; }

private:
    void take_inputs(Frame through);
    [[nodiscard]] bool run_next_frame(Time now);

    Station* station_;
    Mesh* mesh_;
    const PeerOptions* options_;
    std::span<InputSampler> samplers_;
    Ticker ticker_;
    Pacer pacer_;
    double speed_ = 1;
    double waited_ = 0;
};

} // namespace timewarp::detail::peers
