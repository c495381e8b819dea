#include "session/server_core.hpp"

#include "game/simulation.hpp"
#include "session/set_up.hpp"

namespace timewarp {
namespace {

using detail::require_option;

ServerOptions checked(ServerOptions options, const Game& game) {
    const int tick_rate = game.options().tick_rate;
    require_option(options.snapshot_rate >= 2 || options.snapshot_rate >= tick_rate,
                   "ServerOptions::snapshot_rate must be at least 2");
    options.snapshot_rate = std::min(options.snapshot_rate, tick_rate);
    require_option(options.bytes_per_second >= detail::Budget::least_limit,
                   "ServerOptions::bytes_per_second must be at least 2,000");
    require_option(options.bulk_bytes_per_second >= detail::Budget::least_limit &&
                       options.bulk_bytes_per_second <= INT32_MAX,
                   "ServerOptions::bulk_bytes_per_second must be from 2,000 to 2^31 - 1");
    require_option(options.window >= 0 && options.window <= 65'536,
                   "ServerOptions::window must be from 0 to 65,536");
    require_option(options.max_catch_up > Duration{} && options.interrupted_after > Duration{},
                   "ServerOptions::max_catch_up and interrupted_after must be positive");
    require_option(options.hold_seats_for >= Duration{},
                   "ServerOptions::hold_seats_for must not be negative");
    require_option(options.max_players_per_client >= 0 &&
                       options.max_players_per_client <= detail::max_local_players,
                   "ServerOptions::max_players_per_client must be from 0 to 8");
    require_option(options.replication != Replication::lean || (!options.relevant && options.share_inputs),
                   "with Replication::lean each client works out the whole world from everybody's inputs, so "
                   "ServerOptions::relevant cannot be set, nor share_inputs be false. To keep secrets, use "
                   "Replication::state");
    return options;
}

} // namespace

Server::Impl::Impl(const Game& game, Host& host, ServerOptions options)
    : game_(game), rules_(detail::rules_of(game_)), host_(&host), options_(checked(std::move(options), game)),
      traits_(detail::traits_of(*rules_, Tracking::replicated)), mailbox_(*rules_),
      roster_(game.options().max_players), input_(detail::idle_input(*rules_)) {
    require_option(
        host.is_server(),
        "a Server was given the client end of a host. Make the host with make_secure_server or its kin");
    detail::require_room(host);
    detail::log_float_warnings(options_.log);
}

void Server::Impl::start_match(const MatchOptions& match) {
    const auto busy = detail::enter(busy_, "Server::start_match()");
    const auto last = std::exchange(match_, std::make_unique<detail::ServerMatch>(game_, options_, match));
    custody_.note(&match_->timeline);
    roster_.restart();
    view_time_.reset();
    for (auto& [id, client] : clients_) client.on_new_match(*match_);
    if (options_.on_match) options_.on_match(match_->timeline);
}

void Server::Impl::update(Time now) {
    const auto busy = detail::enter(busy_, "Server::update()");
    const auto custody = custody_.keep(now, [this] { return &match_->timeline; });
    now_ = now;
    events_.publish_after([this] { messages_.publish_after([this] { receive_play_and_send(); }); });
}

void Server::Impl::receive_play_and_send() {
    host_->update(now_);
    for (const HostEvent& event : host_->events()) take_host_event(event);
    watch_silence();

    const Frame dropped = match_->dropped();
    const Frame due = match_->frames_due(now_);
    stats_.dropped_frames += static_cast<std::uint64_t>(match_->dropped() - dropped);
    for (Frame left = due; left > 0; --left) run_frame();

    const bool snapshot = match_->take_snapshot();
    for (auto& [id, client] : clients_) {
        client.send(now_, snapshot);
        if (const std::optional<Replication> moved = client.take_move())
            report(
                {moved == Replication::lean ? ServerEvent::Kind::steadied : ServerEvent::Kind::drifting, id});
    }
}

void Server::Impl::take_host_event(const HostEvent& event) {
    if (event.kind == HostEvent::Kind::connected) {
        clients_.try_emplace(event.client, *host_, event, options_, now_);
        return;
    }
    const auto client = clients_.find(event.client);
    if (client == clients_.end()) return;
    if (event.kind == HostEvent::Kind::payload) return receive(client->second, event.bytes);
    on_disconnected(client->second, event.reason);
    clients_.erase(client);
}

void Server::Impl::receive(RemoteClient& client, ByteView packet) {
    const RemoteClient::Received received = client.receive(packet, now_, check_);
    if (received.reading == detail::Reading::malformed) ++stats_.malformed;
    if (received.other_version) {
        dismiss(client, EndReason::protocol_differs,
                detail::describe_versions(*received.other_version, "the client"));
    }
    if (received.hello) greet(client, *received.hello);
    if (client.connection().broken()) {
        return dismiss(client, EndReason::limit_broken,
                       std::string("the client sent ").append(received.last_part));
    }

    const bool lawful = client.connection().link.receive([&](detail::Note note, detail::BitReader& in) {
        if (client.stage() == RemoteClient::Stage::parting) return true;
        if (client.stage() != RemoteClient::Stage::admitted) return false;
        if (note == detail::Note::hashes) return client.read_hashes(in);
        return note == detail::Note::message && client.connection().count_message() &&
               mailbox_.read(in, client.id(), messages_);
    });
    if (!lawful)
        dismiss(client, EndReason::limit_broken, "the client sent " + client.connection().unlawful_notes());
}

void Server::Impl::watch_silence() {
    for (auto& [id, client] : clients_) {
        const detail::Liveness::Change change = client.connection().liveness.update(now_);
        if (change == detail::Liveness::Change::none || client.stage() != RemoteClient::Stage::admitted)
            continue;
        const bool resumed = change == detail::Liveness::Change::resumed;
        report({resumed ? ServerEvent::Kind::resumed : ServerEvent::Kind::interrupted, id});
    }
    while (const std::optional<ClientId> absent = roster_.overdue(now_)) {
        release(*absent, roster_.held_for(*absent), EndReason::connection_lost,
                "it did not come back in time");
    }
}

void Server::Impl::run_frame() {
    const Frame frame = match_->frame() + 1;
    // If a system threw, the frame has its inputs and joins already.
    if (std::exchange(match_->prepared, frame) < frame) {
        if (options_.on_tick) options_.on_tick(frame);
        for (Player player = 0; player < roster_.size(); ++player) give_input(frame, player);
    }
    match_->run_frame();
    for (auto& [id, client] : clients_) client.on_frame(frame);
    ++stats_.frames;
}

void Server::Impl::give_input(Frame frame, Player player) {
    detail::InputQueue& queue = match_->queues[player];
    if (roster_.has(player, Holder::local)) {
        samplers_.at(player).take(input_.value);
        input_.view_lag = detail::view_lag_for(*rules_, frame, view_time_);
        queue.offer(frame, input_, check_);
    }

    const detail::Roster::Seat& seat = roster_[player];
    if (seat.holder == Holder::nobody && !seat.leaving) return;
    input_ = match_->inputs.idle();
    const bool present = seat.holder == Holder::local || seat.holder == Holder::client;
    const detail::InputOrigin origin = present ? queue.take(frame, input_) : detail::InputOrigin::missing;
    roster_.take_changes(player, input_);
    static_cast<void>(match_->timeline.set_player_input(frame, player, input_)); // each part has been checked

    if (seat.holder == Holder::client &&
        clients_.at(*seat.client).on_input(frame, origin, input_, stats_.inputs)) {
        report({ServerEvent::Kind::synchronised, *seat.client});
    }
}

void Server::Impl::close() {
    const auto busy = detail::enter(busy_, "Server::close()");
    host_->close();
}

void Server::Impl::report(ServerEvent event) {
    if (options_.log.wants(LogLevel::info)) options_.log.write(LogLevel::info, {to_string(event)});
    events_.add(std::move(event));
}

detail::RemoteClient* Server::Impl::admitted(ClientId client) noexcept {
    const auto found = clients_.find(client);
    return found != clients_.end() && found->second.stage() == RemoteClient::Stage::admitted ? &found->second
                                                                                             : nullptr;
}

} // namespace timewarp
