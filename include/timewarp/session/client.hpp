#pragma once

#include <timewarp/base/detail/owned.hpp>
#include <timewarp/session/client_options.hpp>
#include <timewarp/session/events.hpp>
#include <timewarp/session/messages.hpp>
#include <timewarp/session/stats.hpp>

#include <span>

namespace timewarp {

class Game;

/// A client goes through these in order. A reconnect or a rematch takes it back.
enum class ClientState : std::uint8_t {
    connecting,    ///< The host's handshake or the session's is under way.
    loading,       ///< Admitted, and waiting for the world.
    synchronising, ///< The timeline runs, but no input of ours has been used yet.
    playing,       ///< Our inputs are being used, or we are watching.
    ended,         ///< Refused, cut off or closed: the event `ended` says why.
};

/// The enumerator's name, such as "loading".
[[nodiscard]] std::string_view to_string(ClientState state) noexcept;

/// Predicts a Server's match, far enough ahead that its inputs arrive on time, and corrects the prediction
/// by what the server says. Use it from one thread at a time.
///
/// Its callbacks may call anything on it but update(), reconnect() and close().
class Client {
public:
    /// `host` is the client end of a connection, and must outlive the client or be replaced by reconnect().
    Client(const Game& game, Host& host, ClientOptions options = {});
    Client(Client&&) noexcept;
    Client& operator=(Client&&) noexcept;
    ~Client();

    /// Updates the host, takes in what has arrived, rolls back at most once, runs the ticks that are due and
    /// sends their inputs. Call it for each frame that is drawn. A `now` that goes back is Misuse.
    void update(Time now);
    /// The moment at which the next tick is due. A loop may sleep for `next_tick() - now`.
    [[nodiscard]] Time next_tick() const;

    [[nodiscard]] ClientState state() const noexcept;
    /// How much of a large world has arrived while the state is `loading`, from 0 to 1.
    [[nodiscard]] double load_progress() const noexcept;
    /// The seats of the players at this machine, once the first match has started.
    [[nodiscard]] std::span<const Player> players() const noexcept;

    /// True from the first match_started on. The last timeline stays, still, until another replaces it.
    [[nodiscard]] bool has_timeline() const noexcept;
    /// The current match; Misuse unless has_timeline(). Its corrections are those of the whole last update().
    /// Read it, listen to it and edit it; leave inputs and facts to the client. If anything else moves it
    /// to another frame, the next update() is Misuse.
    [[nodiscard]] Timeline& timeline();
    [[nodiscard]] const Timeline& timeline() const;
    /// How far the display stands from the frame before timeline().frame() to that one, from 0 to 1.
    [[nodiscard]] double fraction() const noexcept;

    /// The frames that the last update() confirmed and whose whole state the server gave, or whose checksum
    /// matched, ascending. Unless the server hides entities, timeline().checksum() of each equals the
    /// server's.
    [[nodiscard]] std::span<const Frame> final_frames() const noexcept;

    /// What the last update() found. Valid until the next.
    [[nodiscard]] std::span<const ClientEvent> events() const noexcept;
    /// Those that the last update() received, in the order of their sending. Valid until the next.
    [[nodiscard]] std::span<const Message> messages() const noexcept;

    /// The input of one of players() from now on. Calls between two ticks are merged as the game's input
    /// options say. Returns no_such_player for another's seat.
    template <class Input> Status set_input(Player player, const Input& input) {
        return set_input(player, type_key<Input>, &input);
    }
    /// For a type that was described at run time.
    Status set_input(Player player, const TypeKey& type, const void* input);

    /// For lag compensation: the moment of the match that our players are seeing, in frames, such as 41.5
    /// halfway between states 41 and 42. Call it for each frame that is drawn; inputs carry it.
    void set_view_time(double frame);

    /// Changes ClientOptions::input_delay. It takes effect gradually, with no jump.
    void set_input_delay(const InputDelay& delay);

    /// Sends a reliable, ordered message, of a type that was given to Game::message().
    /// Returns not_connected until admitted, too_large, or full while 256 KiB are waiting.
    template <class T> [[nodiscard]] Status send(const T& message) { return send(type_key<T>, &message); }
    /// The untyped form.
    [[nodiscard]] Status send(const TypeKey& type, const void* message);

    /// Leaves the match and ends the connection. No update need follow.
    void close();
    /// Starts again over a new host, without touching the old one. With the same client id, it gets back the
    /// seats that the server holds for it.
    void reconnect(Host& host);

    [[nodiscard]] ClientStats stats() const;

private:
    class Impl;
    detail::Owned<Impl> impl_;
};

} // namespace timewarp
