#pragma once

#include <timewarp/session/client.hpp>
#include <timewarp/session/server.hpp>

#include <functional>
#include <vector>

namespace pitch {

namespace tw = timewarp;

/// How other players' footballers look, over all the frames that were drawn. Distances are in metres.
class DrawingQuality {
public:
    /// A jump is how far a drawn step differs from the step that the current prediction makes in the same
    /// time.
    void add_jump(double jump);
    /// An error is how far a drawn position is from the server's at the same moment of the match.
    void add_error(double error);

    /// To within half a percent, or a micrometre.
    [[nodiscard]] double jump_p99() const;
    [[nodiscard]] double mean_error() const {
        return errors_ > 0 ? error_sum_ / static_cast<double>(errors_) : 0;
    }
    [[nodiscard]] std::uint64_t samples() const noexcept { return errors_; }

private:
    std::vector<std::uint64_t> jumps_by_size_; ///< A histogram, so that a long match takes no more memory.
    std::uint64_t jumps_ = 0;
    std::uint64_t errors_ = 0;
    double error_sum_ = 0;
};

struct SmoothingReport {
    DrawingQuality on;
    DrawingQuality off;
};

/// A VirtualClientOptions::after_update that draws its client's match at 144 Hz, with smoothing and without,
/// and adds what it sees to `report`. Give each client its own. The server and the report must outlive it.
[[nodiscard]] std::function<void(tw::Client&, tw::Time)> measure_smoothing(const tw::Server& server,
                                                                           SmoothingReport& report);

} // namespace pitch
