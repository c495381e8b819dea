#pragma once

#include "pitch/control/controller.hpp"

#include <timewarp/session/client.hpp>
#include <timewarp/session/server.hpp>

#include <utility>
#include <vector>

// The library's sessions, joined to the controllers that give them input. Their callbacks point back at them,
// so they cannot be moved.

namespace pitch {

/// A server with players of its own.
class MatchServer {
public:
    MatchServer(const tw::Game& game, tw::Host& host, tw::ServerOptions options);
    MatchServer(MatchServer&&) = delete;

    /// Gives the last free seat to `controller`, which leaves the first for clients. False if none is free.
    bool add_player(Controller controller);
    /// Adds up to `count` bots.
    void add_bots(int count, std::uint64_t seed);

    [[nodiscard]] tw::Server& session() noexcept { return session_; }
    [[nodiscard]] const tw::Server& session() const noexcept { return session_; }

private:
    tw::ServerOptions with_inputs(tw::ServerOptions options);

    int seats_;
    std::vector<std::pair<tw::Player, Controller>> players_;
    tw::Server session_;
};

/// A client whose players all obey one controller. Without one, call set_input() on the session.
class MatchClient {
public:
    MatchClient(const tw::Game& game, tw::Host& host, tw::ClientOptions options, Controller controller);
    MatchClient(MatchClient&&) = delete;

    [[nodiscard]] tw::Client& session() noexcept { return session_; }
    [[nodiscard]] const tw::Client& session() const noexcept { return session_; }

private:
    tw::ClientOptions with_inputs(tw::ClientOptions options);

    Controller controller_;
    tw::Client session_;
};

} // namespace pitch
