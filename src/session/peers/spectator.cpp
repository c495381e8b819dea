#include "session/peers/station.hpp"

#include <timewarp/session/spectator.hpp>

#include <algorithm>

namespace timewarp {
namespace {

using namespace std::chrono_literals;
using namespace detail::peers;

/// The clock is steered so as to be where it should be in about this time.
constexpr Duration settling = 1s;
constexpr double least_speed = 0.5;

SpectatorOptions checked(SpectatorOptions options) {
    detail::require_option(options.peer != Address(), "SpectatorOptions::peer must be the address of a peer");
    detail::require_option(options.delay >= 0s && options.delay <= 30s,
                           "SpectatorOptions::delay must be from 0 to 30 s");
    detail::require_option(options.max_speed > 1, "SpectatorOptions::max_speed must be over 1");
    return options;
}

} // namespace

class Spectator::Impl {
public:
    Impl(const Game& game, Transport& transport, SpectatorOptions chosen)
        : options(checked(std::move(chosen))), station(game, transport, StationOptions::from(options)),
          ticker(game.options().tick_rate) {
        station.call(0, {{options.peer}}, 0);
    }

    void update(Time now) {
        const auto guard = detail::enter(busy, "Spectator::update()");
        const auto custody = station.keep_timeline(now);
        station.reporter.publish_after([&] { receive_and_watch(now); });
    }

    SpectatorOptions options;
    Station station;
    detail::Ticker ticker;
    double speed = 1;
    LinkStats link{};
    bool busy = false;

private:
    void receive_and_watch(Time now) {
        station.receive(
            now, [](const Datagram&) { return false; }, [](const Call&, const Address&) { return Answer(); });
        station.connect(now);
        if (station.follower) link = stats_of(station.follower->link);
        if (station.follower && station.follower->match() != nullptr) {
            watch(now);
        } else {
            station.idle(now);
        }
    }

    void watch(Time now) {
        SharedMatch& match = *station.match;
        const Timeline& timeline = match.timeline();
        const std::optional<Parting> parting = station.follower->link.end(now);
        if (!ticker.started()) ticker.start(now, static_cast<double>(timeline.frame()));
        station.state = PeerState::playing;

        steer(now, parting.has_value());
        match.reconcile();
        const Frame last =
            std::min({ticker.due(), match.sealed(), timeline.frame() + station.catch_up_frames});
        while (timeline.frame() < last) {
            match.run_frame();
            report_comings_and_goings(timeline);
        }
        ticker.shift(std::min(0.0, static_cast<double>(timeline.frame() + 1) - ticker.position()));

        station.follower->update(now, station.reporter, station.tally);
        if (parting && timeline.frame() == match.sealed()) station.end(*parting);
    }

    void steer(Time now, bool feed_ended) {
        const int tick_rate = station.rules->options.tick_rate;
        const double passed = ticker.advance(now);
        const double wanted =
            static_cast<double>(station.match->sealed()) - detail::frames_in(options.delay, tick_rate);
        const double haste = (wanted - ticker.position()) / detail::frames_in(settling, tick_rate);
        speed = std::clamp(1 + haste, feed_ended ? 1 : least_speed, options.max_speed);
        ticker.shift(passed * (speed - 1));
    }

    void report_comings_and_goings(const Timeline& timeline) {
        const Frame frame = timeline.frame();
        const std::vector<PlayerInput>& inputs = timeline.inputs(frame)->players;
        for (Player player = 0; player < std::ssize(inputs); ++player) {
            if (inputs[player].left) station.reporter.add({PeerEvent::Kind::left, {player}, {}, frame});
            if (inputs[player].joined) station.reporter.add({PeerEvent::Kind::joined, {player}, {}, frame});
        }
    }
};

Spectator::Spectator(const Game& game, Transport& transport, SpectatorOptions options)
    : impl_(std::make_unique<Impl>(game, transport, std::move(options))) {}
Spectator::Spectator(Spectator&&) noexcept = default;
Spectator& Spectator::operator=(Spectator&&) noexcept = default;
Spectator::~Spectator() = default;

void Spectator::update(Time now) {
    impl_->update(now);
}

Time Spectator::next_tick() const {
    return state() == PeerState::playing ? impl_->ticker.next_tick() : impl_->station.next_poll();
}

PeerState Spectator::state() const noexcept {
    return impl_->station.state;
}

double Spectator::load_progress() const noexcept {
    return impl_->station.load_progress();
}

bool Spectator::has_timeline() const noexcept {
    return impl_->station.match != nullptr;
}

Timeline& Spectator::timeline() {
    return impl_->station.timeline();
}

const Timeline& Spectator::timeline() const {
    return impl_->station.timeline();
}

double Spectator::fraction() const noexcept {
    return state() == PeerState::playing
               ? impl_->ticker.fraction_past(impl_->station.match->timeline().frame())
               : 1;
}

std::span<const Frame> Spectator::final_frames() const noexcept {
    return impl_->station.final_frames();
}

std::span<const PeerEvent> Spectator::events() const noexcept {
    return impl_->station.reporter.published();
}

void Spectator::close() {
    const auto guard = detail::enter(impl_->busy, "Spectator::close()");
    impl_->station.hang_up();
    impl_->station.state = PeerState::ended;
}

SpectatorStats Spectator::stats() const {
    const Station& station = impl_->station;
    return {.link = impl_->link,
            .frames = station.match ? timeline().stats().frames : 0,
            .waiting_frames = station.match ? station.match->sealed() - timeline().frame() : 0,
            .clock_speed = impl_->speed,
            .compared_checksums = station.tally.compared,
            .mismatched_checksums = station.tally.mismatched};
}

} // namespace timewarp
