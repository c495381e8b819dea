#pragma once

#include <timewarp/base/detail/owned.hpp>
#include <timewarp/session/events.hpp>
#include <timewarp/session/messages.hpp>
#include <timewarp/session/server_options.hpp>
#include <timewarp/session/stats.hpp>

#include <optional>

namespace timewarp {

class Game;

/// The authority of a match: it runs each frame once, on time, with the inputs that have come, and tells
/// every client what happened. Use it from one thread at a time.
///
/// Its callbacks may call anything on it but update(), start_match() and close().
class Server {
public:
    /// Starts a match, whose clock runs from the first update(). `host` is the server end, and must outlive
    /// this.
    Server(const Game& game, Host& host, ServerOptions options = {});
    Server(Server&&) noexcept;
    Server& operator=(Server&&) noexcept;
    ~Server();

    /// Updates the host, takes in what has arrived, runs the frames that are due and sends what they made.
    /// A `now` that goes back is Misuse.
    void update(Time now);
    /// The moment at which the next frame is due. A loop may sleep for `next_tick() - now`.
    [[nodiscard]] Time next_tick() const;

    /// The current match. Read it, listen to it, and give it edits and commands; leave inputs and facts to
    /// the server. If anything else moves it to another frame, the next update() is Misuse.
    [[nodiscard]] Timeline& timeline() noexcept;
    [[nodiscard]] const Timeline& timeline() const noexcept;
    /// How far the display stands from the frame before timeline().frame() to that one, from 0 to 1.
    [[nodiscard]] double fraction() const noexcept;

    /// Replaces the timeline with a new match's, at frame 0. Everybody keeps their seats, and joins again
    /// in frame 1.
    void start_match(const MatchOptions& match);

    /// What the last update() found, with what calls before it caused. Valid until the next update().
    [[nodiscard]] std::span<const ServerEvent> events() const noexcept;
    /// Those that the last update() received, each client's in the order of their sending. Valid until the
    /// next.
    [[nodiscard]] std::span<const Message> messages() const noexcept;

    /// Gives a seat to a bot or to a person at this machine, who joins in the next frame. Returns the seat:
    /// `player`, or else the first that is free. Returns nothing if that is taken.
    std::optional<Player> add_local_player(const Encoded& join_data = {}, std::optional<Player> player = {});
    /// The player leaves in the next frame. Returns no_such_player unless add_local_player() gave the seat.
    Status remove_local_player(Player player);

    /// A local player's input from now on. Calls between two ticks are merged as the game's input options
    /// say. Returns no_such_player unless the player is local.
    template <class Input> Status set_input(Player player, const Input& input) {
        return set_input(player, type_key<Input>, &input);
    }
    /// For a type that was described at run time.
    Status set_input(Player player, const TypeKey& type, const void* input);

    /// As Client::set_view_time(), for the local players.
    void set_view_time(double frame);

    /// Has `check(player, input)` see each input once, before it is used or relayed. It may change the input,
    /// or return false to have it treated as missing.
    template <class Input, class Check> void validate_inputs(Check check) {
        validate_inputs(type_key<Input>,
                        [check = std::move(check)](Player player, void* input) mutable -> bool {
                            return check(player, *static_cast<Input*>(input));
                        });
    }
    /// The untyped form. Either replaces any earlier check.
    void validate_inputs(const TypeKey& type, std::function<bool(Player player, void* input)> check);

    /// Sends a reliable, ordered message, of a type that was given to Game::message().
    /// Returns not_connected, too_large, or full while 256 KiB wait for that client.
    template <class T> [[nodiscard]] Status send(ClientId to, const T& message) {
        return send(to, type_key<T>, &message);
    }
    /// The untyped form.
    [[nodiscard]] Status send(ClientId to, const TypeKey& type, const void* message);
    /// Sends it to every client. Returns the first refusal, and still sends to the rest.
    template <class T> [[nodiscard]] Status broadcast(const T& message) {
        return broadcast(type_key<T>, &message);
    }
    /// The untyped form.
    [[nodiscard]] Status broadcast(const TypeKey& type, const void* message);

    /// Frees the client's seats, even held ones, tells it why and ends its connection. To keep it out, refuse
    /// it in ServerOptions::admit. Returns not_connected for a stranger.
    Status kick(ClientId client, std::string_view reason = {});
    /// Changes one client's ServerOptions::bytes_per_second, for as long as it is connected. Returns
    /// not_connected unless it is among clients().
    Status set_budget(ClientId client, std::size_t bytes_per_second);

    /// Tells every client that the server is closing, and admits nobody again. No update need follow.
    void close();

    /// The admitted clients that are connected, ascending.
    [[nodiscard]] std::vector<ClientId> clients() const;
    /// The client whose seat this is, connected or not.
    [[nodiscard]] std::optional<ClientId> client_of(Player player) const;

    [[nodiscard]] ServerStats stats() const;
    /// Nothing unless the client is among clients().
    [[nodiscard]] std::optional<RemoteClientStats> stats(ClientId client) const;

private:
    class Impl;
    detail::Owned<Impl> impl_;
};

} // namespace timewarp
