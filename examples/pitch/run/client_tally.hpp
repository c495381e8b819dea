#pragma once

#include <timewarp/session/client.hpp>

#include <optional>
#include <string>
#include <vector>

namespace pitch {

namespace tw = timewarp;

/// What is worth knowing of a client's whole run, beyond its own stats(). Times count from the run's start.
class ClientTally {
public:
    /// Call it after each update, with how far the client's clock is then past the server's.
    void note(const tw::Client& client, tw::Time now, double lead_frames);

    [[nodiscard]] std::optional<tw::Time> synchronised_at() const noexcept { return synchronised_at_; }
    /// Over the time that the client was playing.
    [[nodiscard]] double mean_lead_frames() const noexcept { return played_ > 0 ? lead_sum_ / played_ : 0; }
    /// The event that ended the connection, if one has.
    [[nodiscard]] const std::optional<tw::ClientEvent>& end() const noexcept { return end_; }
    /// The first few, of a lean match.
    [[nodiscard]] const std::vector<tw::Desync>& desyncs() const noexcept { return desyncs_; }
    /// How often it was moved from lean to state replication, or back.
    [[nodiscard]] int switches() const noexcept { return switches_; }

private:
    std::optional<tw::Time> synchronised_at_;
    std::optional<tw::ClientEvent> end_;
    std::vector<tw::Desync> desyncs_;
    int switches_ = 0;
    tw::Time last_{};
    double played_ = 0;
    double lead_sum_ = 0;
};

} // namespace pitch
