#include "session/server_core.hpp"
#include "session/set_up.hpp"

#include <algorithm>

// The part of a Server that decides who comes and goes.

namespace timewarp {

void Server::Impl::greet(RemoteClient& client, const detail::Hello& hello) {
    if (hello.fingerprint != detail::fingerprint(traits_)) {
        if (hello.adaptable) return client.offer_terms(rules_->options);
        return dismiss(client, EndReason::game_differs, "the client's game differs from the server's");
    }
    if (hello.content_hash != options_.content_hash) {
        std::string text = "the content differs: its hash is ";
        text.append(std::to_string(options_.content_hash)).append(" at the server and ");
        return dismiss(client, EndReason::content_differs,
                       text.append(std::to_string(hello.content_hash)) + " at the client");
    }

    const std::vector<Player> held = roster_.held_for(client.id());
    if (held.empty()) return consider(client, hello);
    roster_.give_back(held);
    admit(client, held, ServerEvent::Kind::rejoined);
}

void Server::Impl::consider(RemoteClient& client, const detail::Hello& hello) {
    if (hello.players > options_.max_players_per_client) {
        return dismiss(client, EndReason::refused,
                       std::to_string(options_.max_players_per_client) +
                           " players are the most that one client may bring");
    }
    Admission admission = ask_game(client, hello);
    if (!admission.accept) {
        return dismiss(client, EndReason::refused,
                       admission.reason.empty() ? "the server said no" : admission.reason);
    }
    if (admission.players.empty() && hello.players > 0 && !admission.watch) {
        return dismiss(client, EndReason::full, "the server is full");
    }
    if (admission.watch) admission.players.clear();
    if (!detail::takes_join_data(*rules_)) admission.join_data.clear();
    if (!admission.players.empty() && !detail::is_join_data(*rules_, admission.join_data.bytes())) {
        return dismiss(client, EndReason::refused, "the join data is not of the game's type");
    }
    roster_.seat(admission.players, client.id(), admission.join_data);
    admit(client, admission.players, ServerEvent::Kind::joined);
}

Admission Server::Impl::ask_game(const RemoteClient& client, const detail::Hello& hello) {
    const std::vector<Player> free = roster_.free_seats(client.id());
    Admission admission{.join_data = hello.join_data};
    if (std::ssize(free) >= hello.players)
        admission.players.assign(free.begin(), free.begin() + hello.players);
    if (!options_.admit) return admission;

    options_.admit({client.id(), client.user_data(), hello.join_data.bytes(), hello.players, free},
                   admission);
    const auto available = [&](Player player) {
        return roster_.has(player, Holder::nobody) && std::ranges::count(admission.players, player) == 1;
    };
    detail::require_option(
        !admission.accept || admission.watch ||
            (std::ssize(admission.players) <= hello.players &&
             std::ranges::all_of(admission.players, available)),
        "Admission::players must name free seats, each once, and no more than the client asked for");
    return admission;
}

void Server::Impl::admit(RemoteClient& client, const std::vector<Player>& players, ServerEvent::Kind kind) {
    for (const Player player : players) match_->queues[player].restart(match_->frame());
    client.admit(players, *match_);
    report({kind, client.id(), players});
}

void Server::Impl::dismiss(RemoteClient& client, EndReason reason, std::string text) {
    if (client.stage() == RemoteClient::Stage::parting) return;
    const bool was_admitted = client.stage() == RemoteClient::Stage::admitted;
    detail::Farewell farewell{static_cast<std::uint8_t>(reason), text};
    if (reason == EndReason::game_differs) farewell.traits = traits_;
    client.part(farewell, now_);

    if (was_admitted) return release(client.id(), client.players(), reason, std::move(text));
    report({ServerEvent::Kind::refused, client.id(), {}, reason, std::move(text)});
}

void Server::Impl::on_disconnected(const RemoteClient& client, DisconnectReason reason) {
    if (client.stage() != RemoteClient::Stage::admitted) return;
    const EndReason end = reason == DisconnectReason::closed_there  ? EndReason::left
                          : reason == DisconnectReason::closed_here ? EndReason::server_closed
                          : reason == DisconnectReason::flooding    ? EndReason::limit_broken
                                                                    : EndReason::connection_lost;
    std::string text(describe(reason));
    if (end != EndReason::connection_lost || client.players().empty() ||
        options_.hold_seats_for == Duration{}) {
        return release(client.id(), client.players(), end, std::move(text));
    }
    roster_.hold(client.players(), now_ + std::min<Duration>(options_.hold_seats_for, std::chrono::years(1)));
    for (const Player player : client.players()) match_->queues[player].restart(match_->frame());
    report({ServerEvent::Kind::lost, client.id(), client.players(), end, std::move(text)});
}

void Server::Impl::release(ClientId client, const std::vector<Player>& players, EndReason reason,
                           std::string text) {
    roster_.vacate(players);
    for (const Player player : players) match_->queues[player].restart(match_->frame());
    report({ServerEvent::Kind::left, client, players, reason, std::move(text)});
}

Status Server::Impl::kick(ClientId client, std::string_view reason) {
    std::string text(reason.empty() ? "kicked by the server" : reason);
    if (RemoteClient* connected = admitted(client)) {
        dismiss(*connected, EndReason::kicked, std::move(text));
        return Status::ok;
    }
    const std::vector<Player> held = roster_.held_for(client);
    if (held.empty()) return Status::not_connected;
    release(client, held, EndReason::kicked, std::move(text));
    return Status::ok;
}

std::optional<Player> Server::Impl::add_local_player(const Encoded& join_data, std::optional<Player> player) {
    detail::require_option(
        detail::is_join_data(*rules_, join_data.bytes()),
        "join data must be empty, or encode() of the type that was given to game.join_data<T>(), "
        "in at most 512 bytes");
    if (const std::vector<Player> free = roster_.free_seats({}); !player && !free.empty())
        player = free.front();
    if (!player || !roster_.has(*player, Holder::nobody)) return std::nullopt;

    roster_.seat({&*player, 1}, std::nullopt, join_data);
    samplers_.erase(*player);
    samplers_.try_emplace(*player, *rules_);
    match_->queues[*player].restart(match_->frame());
    return player;
}

} // namespace timewarp
