#include "session/server_core.hpp"
#include "session/set_up.hpp"

namespace timewarp {

Server::Server(const Game& game, Host& host, ServerOptions options)
    : impl_(std::make_unique<Impl>(game, host, std::move(options))) {
    start_match(impl_->options_.match);
}
Server::Server(Server&&) noexcept = default;
Server& Server::operator=(Server&&) noexcept = default;
Server::~Server() = default;

void Server::update(Time now) {
    impl_->update(now);
}

Time Server::next_tick() const {
    const detail::Ticker& ticker = impl_->match_->ticker();
    return ticker.started() ? ticker.next_tick() : impl_->now_;
}

Timeline& Server::timeline() noexcept {
    return impl_->match_->timeline;
}

const Timeline& Server::timeline() const noexcept {
    return impl_->match_->timeline;
}

double Server::fraction() const noexcept {
    return impl_->match_->ticker().fraction_past(timeline().frame());
}

void Server::start_match(const MatchOptions& match) {
    impl_->start_match(match);
}

std::span<const ServerEvent> Server::events() const noexcept {
    return impl_->events_.published();
}

std::span<const Message> Server::messages() const noexcept {
    return impl_->messages_.published();
}

std::optional<Player> Server::add_local_player(const Encoded& join_data, std::optional<Player> player) {
    return impl_->add_local_player(join_data, player);
}

Status Server::remove_local_player(Player player) {
    if (!impl_->roster_.has(player, Impl::Holder::local)) return Status::no_such_player;
    impl_->roster_.vacate({&player, 1});
    return Status::ok;
}

Status Server::set_input(Player player, const TypeKey& type, const void* input) {
    detail::require_input_type(*impl_->rules_, type);
    if (!impl_->roster_.has(player, Impl::Holder::local)) return Status::no_such_player;
    impl_->samplers_.at(player).sample(input);
    return Status::ok;
}

void Server::set_view_time(double frame) {
    impl_->view_time_ = frame;
}

void Server::validate_inputs(const TypeKey& type, std::function<bool(Player player, void* input)> check) {
    detail::require_input_type(*impl_->rules_, type);
    impl_->check_ = std::move(check);
}

Status Server::send(ClientId to, const TypeKey& type, const void* message) {
    detail::RemoteClient* client = impl_->admitted(to);
    return impl_->mailbox_.send(client != nullptr ? &client->connection().link : nullptr, type, message);
}

Status Server::broadcast(const TypeKey& type, const void* message) {
    // With nobody to send to, the message is still checked.
    Status first = impl_->mailbox_.send(nullptr, type, message);
    if (first != Status::not_connected) return first;
    first = Status::ok;
    for (const auto& [id, client] : impl_->clients_) {
        const Status status = impl_->admitted(id) != nullptr ? send(id, type, message) : Status::ok;
        if (first == Status::ok) first = status;
    }
    return first;
}

Status Server::kick(ClientId client, std::string_view reason) {
    return impl_->kick(client, reason);
}

Status Server::set_budget(ClientId client, std::size_t bytes_per_second) {
    detail::require_option(bytes_per_second >= detail::Budget::least_limit,
                           "a budget must be at least 2,000 bytes a second");
    detail::RemoteClient* remote = impl_->admitted(client);
    if (remote == nullptr) return Status::not_connected;
    remote->budget().set_limit(bytes_per_second);
    return Status::ok;
}

void Server::close() {
    impl_->close();
}

std::vector<ClientId> Server::clients() const {
    std::vector<ClientId> ids;
    for (const auto& [id, client] : impl_->clients_) {
        if (impl_->admitted(id) != nullptr) ids.push_back(id);
    }
    return ids;
}

std::optional<ClientId> Server::client_of(Player player) const {
    const detail::Roster& roster = impl_->roster_;
    const bool taken =
        roster.has(player, Impl::Holder::client) || roster.has(player, Impl::Holder::absent_client);
    return taken ? roster[player].client : std::nullopt;
}

ServerStats Server::stats() const {
    ServerStats stats = impl_->stats_;
    for (const auto& [id, client] : impl_->clients_) stats.clients += impl_->admitted(id) != nullptr ? 1 : 0;
    return stats;
}

std::optional<RemoteClientStats> Server::stats(ClientId client) const {
    const detail::RemoteClient* remote = impl_->admitted(client);
    return remote != nullptr ? std::optional(remote->stats()) : std::nullopt;
}

} // namespace timewarp
