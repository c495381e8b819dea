#include "sync/arrivals.hpp"

#include <algorithm>

namespace timewarp::detail {
namespace {

constexpr Duration most_patience = std::chrono::milliseconds(250);
/// The patience loses one part in this many with each packet.
constexpr int fading = 512;

} // namespace

Arrival& Arrivals::note(Frame frame, Time now) {
    auto arrival = arrivals_.end() - std::ssize(after(frame - 1));
    if (arrival == arrivals_.end() || arrival->frame != frame)
        arrival = arrivals_.insert(arrival, {frame, now});
    arrival->news = true;
    return *arrival;
}

void Arrivals::time_packet(Frame frame, Time now) noexcept {
    patience_ = patience_ * (fading - 1) / fading;
    for (const Arrival& later : after(frame)) {
        patience_ = std::clamp(now - later.first_seen, patience_, most_patience);
    }
}

void Arrivals::forget_before(Frame frame) {
    arrivals_.erase(arrivals_.begin(), std::ranges::lower_bound(arrivals_, frame, {}, &Arrival::frame));
}

std::span<Arrival> Arrivals::after(Frame frame) noexcept {
    auto first = arrivals_.end(); // Nearly all that are asked for are among the latest.
    while (first != arrivals_.begin() && std::prev(first)->frame > frame) --first;
    return {first, arrivals_.end()};
}

Frame Arrivals::settled(Time now) const noexcept {
    for (std::size_t i = arrivals_.size(); i-- > 0;) {
        const Arrival& arrival = arrivals_[i];
        if (now - arrival.first_seen >= patience_)
            return arrival.complete() ? arrival.frame : arrival.frame - 1;
    }
    return -1;
}

} // namespace timewarp::detail
