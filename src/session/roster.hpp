#pragma once

#include <timewarp/game/frame_inputs.hpp>
#include <timewarp/net/host.hpp>

#include <optional>
#include <vector>

namespace timewarp::detail {

/// Who has each of a match's seats, and what the systems have yet to be told of that.
class Roster {
public:
    enum class Holder : std::uint8_t {
        nobody,
        local,
        client,
        absent_client, ///< Its connection broke, and the seat is held for it.
    };

    struct Seat {
        Holder holder = Holder::nobody;
        std::optional<ClientId> client{}; ///< For a free seat, the client that had it last.
        Time held_until{};
        Encoded join_data{};
        bool joining = false;
        bool leaving = false;
    };

    explicit Roster(int players) : seats_(players) {}

    [[nodiscard]] Player size() const noexcept { return static_cast<Player>(seats_.size()); }
    [[nodiscard]] const Seat& operator[](Player player) const noexcept { return seats_[player]; }
    /// False too for a player that the game lacks.
    [[nodiscard]] bool has(Player player, Holder holder) const noexcept;

    /// Those that `client` had last come first, and then the rest, ascending.
    [[nodiscard]] std::vector<Player> free_seats(std::optional<ClientId> client) const;
    /// In the order in which they were given.
    [[nodiscard]] std::vector<Player> held_for(ClientId client) const;
    /// A client whose seats have been held for long enough.
    [[nodiscard]] std::optional<ClientId> overdue(Time now) const noexcept;

    /// Gives free seats to a client, or to this machine.
    void seat(std::span<const Player> players, std::optional<ClientId> client, const Encoded& join_data);
    void hold(std::span<const Player> players, Time until) noexcept;
    void give_back(std::span<const Player> players) noexcept;
    void vacate(std::span<const Player> players) noexcept;
    /// Has everybody join a new match.
    void restart() noexcept;

    /// Moves the seat's pending join and leave to `input`.
    void take_changes(Player player, PlayerInput& input);

private:
    std::vector<Seat> seats_;
    std::vector<Player> order_; ///< Of the seats that are taken, as they were given.
};

} // namespace timewarp::detail
