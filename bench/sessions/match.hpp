#pragma once

#include <timewarp/game/game.hpp>
#include <timewarp/net/simulated_network.hpp>
#include <timewarp/session/client.hpp>
#include <timewarp/session/server.hpp>

#include <deque>
#include <functional>
#include <memory>
#include <optional>

namespace bench {

namespace tw = timewarp;

/// Gives a client's player its input for a frame.
using Driver = std::function<void(tw::Client&, tw::Player, tw::Frame)>;

struct MatchPlan {
    tw::Game game;
    tw::ServerOptions server = tw::ServerOptions();
    std::function<Driver(std::uint64_t seed)> make_driver{};
    /// Each client's simulated link. Without one they use UDP sockets on loopback.
    std::optional<tw::LinkOptions> link{};
};

/// Sums over a stretch of a match, and over its clients.
struct MatchTotals {
    double server_seconds = 0; ///< Of CPU, in Server::update().
    double client_seconds = 0;
    double bytes_down = 0; ///< With IP and UDP headers and encryption.
    double bytes_up = 0;
    double rollbacks = 0;
    double resimulated_frames = 0;
    double snapshots = 0;
    double compared_frames = 0; ///< Final frames of clients that were found equal to the server's.

    MatchTotals& operator+=(const MatchTotals& other) noexcept;
};

/// A server with a client for each of the game's players, over encrypted hosts and in virtual time.
class Match {
public:
    Match(const MatchPlan& plan, std::uint64_t seed);

    /// Updates the server and each client once, a tick later. Throws if a client disagrees with the server.
    void tick();

    [[nodiscard]] bool all_playing() const;

    /// What has been done since the last call.
    [[nodiscard]] MatchTotals take_totals();

private:
    struct Seat {
        std::unique_ptr<tw::Host> host;
        std::optional<tw::Client> client{};
        tw::ClientStats counted{};
    };

    [[nodiscard]] tw::Transport& add_endpoint(const std::optional<tw::LinkOptions>& link);
    void add_client(const MatchPlan& plan, const tw::Address& server, std::uint64_t seed);
    void compare_final_frames(const tw::Client& client);

    tw::Duration tick_length_;
    tw::SimulatedNetwork network_;
    std::vector<std::unique_ptr<tw::Transport>> sockets_;
    std::unique_ptr<tw::Host> host_;
    std::optional<tw::Server> server_;
    std::deque<Seat> seats_;
    MatchTotals totals_;
    std::uint64_t counted_bytes_down_ = 0;
};

} // namespace bench
