#include "session/client_core.hpp"

#include <algorithm>

namespace timewarp {

Client::Client(const Game& game, Host& host, ClientOptions options)
    : impl_(std::make_unique<Impl>(game, host, std::move(options))) {}
Client::Client(Client&&) noexcept = default;
Client& Client::operator=(Client&&) noexcept = default;
Client::~Client() = default;

void Client::update(Time now) {
    impl_->update(now);
}

Time Client::next_tick() const {
    if (impl_->playing()) return impl_->match_->clock().next_tick();
    return impl_->now_ + Duration(std::chrono::seconds(1)) / impl_->setting_->rules->options.tick_rate;
}

ClientState Client::state() const noexcept {
    return impl_->state_;
}

double Client::load_progress() const noexcept {
    if (impl_->state_ == ClientState::loading) return impl_->connection_->link.bulk.progress();
    return impl_->playing() ? 1 : 0;
}

std::span<const Player> Client::players() const noexcept {
    return impl_->players_;
}

bool Client::has_timeline() const noexcept {
    return impl_->timeline_ != nullptr;
}

Timeline& Client::timeline() {
    return const_cast<Timeline&>(std::as_const(*this).timeline());
}

const Timeline& Client::timeline() const {
    if (!has_timeline())
        detail::fail("the client has no timeline until a match has started. Test has_timeline() first.");
    return *impl_->timeline_;
}

double Client::fraction() const noexcept {
    return impl_->playing() ? impl_->match_->clock().fraction_past(impl_->timeline_->frame()) : 1;
}

std::span<const Frame> Client::final_frames() const noexcept {
    return impl_->final_frames_;
}

std::span<const ClientEvent> Client::events() const noexcept {
    return impl_->events_.published();
}

std::span<const Message> Client::messages() const noexcept {
    return impl_->messages_.published();
}

Status Client::set_input(Player player, const TypeKey& type, const void* input) {
    detail::require_input_type(*impl_->setting_->rules, type);
    const auto ours = std::ranges::find(impl_->players_, player);
    if (ours == impl_->players_.end()) return Status::no_such_player;
    impl_->samplers_[ours - impl_->players_.begin()].sample(input);
    return Status::ok;
}

void Client::set_view_time(double frame) {
    impl_->view_time_ = frame;
}

void Client::set_input_delay(const InputDelay& delay) {
    impl_->set_input_delay(delay);
}

Status Client::send(const TypeKey& type, const void* message) {
    const bool admitted = impl_->state_ == ClientState::loading || impl_->playing();
    return impl_->setting_->mailbox.send(admitted ? &impl_->connection_->link : nullptr, type, message);
}

void Client::close() {
    impl_->close();
}

void Client::reconnect(Host& host) {
    impl_->reconnect(host);
}

ClientStats Client::stats() const {
    return impl_->stats();
}

} // namespace timewarp
