#pragma once

#include <timewarp/rollback/timeline.hpp>
#include <timewarp/session/client.hpp>

#include <functional>

namespace pitch {

namespace tw = timewarp;

using ChecksumSink = std::function<void(tw::Frame frame, std::uint64_t checksum)>;

/// Reports each state of a server's timeline, which is final as soon as it is made.
class ServerChecksums final : public tw::TimelineListener {
public:
    explicit ServerChecksums(ChecksumSink sink) : sink_(std::move(sink)) {}

    /// Starts with the state that the timeline stands at.
    void follow(const tw::Timeline& timeline) {
        timeline.listen(*this);
        on_simulated(timeline, false);
    }

private:
    void on_simulated(const tw::Timeline& timeline, bool /*replayed*/) override {
        sink_(timeline.frame(), *timeline.checksum(timeline.frame()));
    }

    ChecksumSink sink_;
};

/// Reports the states that the client's last update made final, as its own world has them.
template <class Sink> void each_final_checksum(const tw::Client& client, Sink sink) {
    for (const tw::Frame frame : client.final_frames()) {
        if (const auto checksum = client.timeline().checksum(frame)) sink(frame, *checksum);
    }
}

} // namespace pitch
