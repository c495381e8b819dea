#include "pitch/run/client_tally.hpp"

#include <utility>

namespace pitch {

void ClientTally::note(const tw::Client& client, tw::Time now, double lead_frames) {
    for (const tw::ClientEvent& event : client.events()) {
        if (event.kind == tw::ClientEvent::Kind::synchronised && !synchronised_at_) synchronised_at_ = now;
        if (event.kind == tw::ClientEvent::Kind::disconnected) end_ = event;
    }
    const double seconds = std::chrono::duration<double>(now - std::exchange(last_, now)).count();
    if (client.state() != tw::ClientState::playing) return;
    played_ += seconds;
    lead_sum_ += lead_frames * seconds;
}

} // namespace pitch
