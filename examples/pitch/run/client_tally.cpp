#include "pitch/run/client_tally.hpp"

#include <utility>

namespace pitch {

void ClientTally::note(const tw::Client& client, tw::Time now, double lead_frames) {
    using Kind = tw::ClientEvent::Kind;
    constexpr std::size_t most_desyncs = 16;
    for (const tw::ClientEvent& event : client.events()) {
        if (event.desync && desyncs_.size() < most_desyncs) desyncs_.push_back(*event.desync);
        if (event.kind == Kind::drifting || event.kind == Kind::steadied) ++switches_;
        if (event.kind == Kind::synchronised && !synchronised_at_) synchronised_at_ = now;
        if (event.kind == Kind::ended) end_ = event;
    }
    const double seconds = std::chrono::duration<double>(now - std::exchange(last_, now)).count();
    if (client.state() != tw::ClientState::playing) return;
    played_ += seconds;
    lead_sum_ += lead_frames * seconds;
}

} // namespace pitch
