#include "session/roster.hpp"

#include <algorithm>
#include <utility>

namespace timewarp::detail {

bool Roster::has(Player player, Holder holder) const noexcept {
    return player >= 0 && player < size() && seats_[player].holder == holder;
}

std::vector<Player> Roster::free_seats(std::optional<ClientId> client) const {
    std::vector<Player> free;
    for (Player player = 0; player < size(); ++player) {
        if (has(player, Holder::nobody)) free.push_back(player);
    }
    std::ranges::sort(free, {}, [&](Player player) {
        return std::pair(!client || seats_[player].client != client, player);
    });
    return free;
}

std::vector<Player> Roster::held_for(ClientId client) const {
    std::vector<Player> held;
    for (const Player player : order_) {
        if (has(player, Holder::absent_client) && seats_[player].client == client) held.push_back(player);
    }
    return held;
}

std::optional<ClientId> Roster::overdue(Time now) const noexcept {
    for (const Seat& seat : seats_) {
        if (seat.holder == Holder::absent_client && now >= seat.held_until) return seat.client;
    }
    return std::nullopt;
}

void Roster::seat(std::span<const Player> players, std::optional<ClientId> client, const Encoded& join_data) {
    for (const Player player : players) {
        Seat& seat = seats_[player];
        seat = {client ? Holder::client : Holder::local, client, {}, join_data, true, seat.leaving};
        order_.push_back(player);
    }
}

void Roster::hold(std::span<const Player> players, Time until) noexcept {
    for (const Player player : players) {
        seats_[player].holder = Holder::absent_client;
        seats_[player].held_until = until;
    }
}

void Roster::give_back(std::span<const Player> players) noexcept {
    for (const Player player : players) seats_[player].holder = Holder::client;
}

void Roster::vacate(std::span<const Player> players) noexcept {
    for (const Player player : players) {
        Seat& seat = seats_[player];
        seat.holder = Holder::nobody;
        // The systems need not hear of one who goes before they were told that it came.
        if (!std::exchange(seat.joining, false)) seat.leaving = true;
        std::erase(order_, player);
    }
}

void Roster::restart() noexcept {
    for (Seat& seat : seats_) {
        seat.joining = seat.holder != Holder::nobody;
        seat.leaving = false;
    }
}

void Roster::take_changes(Player player, PlayerInput& input) {
    Seat& seat = seats_[player];
    input.left = std::exchange(seat.leaving, false);
    input.joined = std::exchange(seat.joining, false);
    if (input.joined) input.join_data = seat.join_data;
}

} // namespace timewarp::detail
