#include "session/peers/peer_core.hpp"

namespace timewarp {

Peer::Peer(const Game& game, Transport& transport, PeerOptions options)
    : impl_(std::make_unique<Impl>(game, transport, std::move(options))) {}
Peer::Peer(Peer&&) noexcept = default;
Peer& Peer::operator=(Peer&&) noexcept = default;
Peer::~Peer() = default;

void Peer::update(Time now) {
    impl_->update(now);
}

Time Peer::next_tick() const {
    return impl_->clock ? impl_->clock->ticker().next_tick() : impl_->station.next_poll();
}

PeerState Peer::state() const noexcept {
    return impl_->station.state;
}

double Peer::load_progress() const noexcept {
    return impl_->station.load_progress();
}

std::span<const Player> Peer::players() const noexcept {
    return impl_->options.players;
}

bool Peer::has_timeline() const noexcept {
    return impl_->station.match != nullptr;
}

Timeline& Peer::timeline() {
    return impl_->station.timeline();
}

const Timeline& Peer::timeline() const {
    return impl_->station.timeline();
}

double Peer::fraction() const noexcept {
    return impl_->clock ? impl_->clock->ticker().fraction_past(impl_->station.match->timeline().frame()) : 1;
}

std::span<const Frame> Peer::final_frames() const noexcept {
    return impl_->station.final_frames();
}

std::span<const PeerEvent> Peer::events() const noexcept {
    return impl_->station.reporter.published();
}

Status Peer::set_input(Player player, const TypeKey& type, const void* input) {
    return impl_->set_input(player, type, input);
}

InputStatus Peer::input_status(Player player, Frame frame) const noexcept {
    return impl_->mesh ? impl_->mesh->input_status(player, frame) : InputStatus::vacant;
}

void Peer::set_input_delay(Frame frames) {
    impl_->set_input_delay(frames);
}

Status Peer::kick(Player player) {
    detail::peers::Partner* partner = impl_->mesh ? impl_->mesh->partner_of(player) : nullptr;
    if (partner == nullptr) return Status::not_connected;
    partner->account().dropped = detail::peers::Parting::kicked;
    return Status::ok;
}

void Peer::close() {
    impl_->close();
}

void Peer::rejoin() {
    impl_->rejoin();
}

PeerStats Peer::stats() const {
    const detail::peers::Station& station = impl_->station;
    PeerStats stats{.compared_checksums = station.tally.compared,
                    .mismatched_checksums = station.tally.mismatched,
                    .strays = station.strays};
    if (station.match) {
        const TimelineStats& run = timeline().stats();
        stats.frames = run.frames;
        stats.rollbacks = run.rollbacks;
        stats.resimulated_frames = run.resimulated_frames;
    }
    if (impl_->mesh) {
        stats.waited_frames = impl_->clock->waited_frames();
        stats.clock_speed = impl_->clock->speed();
        stats.peers = impl_->mesh->connected();
        stats.spectators = impl_->mesh->spectators();
    }
    return stats;
}

std::optional<RemotePeerStats> Peer::stats(Player player) const {
    const detail::peers::Partner* partner = impl_->mesh ? impl_->mesh->partner_of(player) : nullptr;
    if (partner == nullptr) return std::nullopt;
    return RemotePeerStats{.address = partner->link.address(),
                           .link = stats_of(partner->link),
                           .interrupted = partner->link.interrupted(),
                           .lead_frames = partner->lead().value_or(0),
                           .last_input = partner->account().stream.last(),
                           .confirmed_frame = partner->sealed()};
}

} // namespace timewarp
