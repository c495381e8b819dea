#pragma once

#include "pitch/run/checksums.hpp"
#include "pitch/run/client_tally.hpp"
#include "pitch/run/sessions.hpp"
#include "pitch/run/settings.hpp"

#include <timewarp/net/simulated_network.hpp>

#include <deque>

namespace pitch {

struct VirtualMatchOptions {
    Settings settings{};
    int bots = 0; ///< On the server.
    /// Whether each client's final frames are compared with the server's.
    bool compare = true;
    /// The server is updated this often, as one would be that wakes when a packet comes.
    tw::Duration update_interval = std::chrono::milliseconds(1);
    /// Has the last word on the server's options.
    std::function<void(tw::ServerOptions&)> configure{};
    /// With `compare`, told of each of the server's states.
    ChecksumSink on_checksum{};
    /// Rules in place of those that `settings` make.
    std::optional<tw::Game> game{};
};

struct VirtualClientOptions {
    Controller controller{};
    tw::LinkOptions link{};
    tw::Duration update_interval = std::chrono::milliseconds(1);
    /// Rules other than the server's, to see what a faulty client does.
    std::optional<tw::Game> game{};
    /// Has the last word on the client's options.
    std::function<void(tw::ClientOptions&)> configure{};
    /// Called after each update, while its events and corrections can be read.
    std::function<void(tw::Client&, tw::Time now)> after_update{};
    /// Whether it is meant to differ. Otherwise the frames that a desync names count as mismatched.
    bool faulty = false;
};

/// One client of a VirtualMatch, and what was measured of it.
struct VirtualClient {
    VirtualClient(tw::ClientId client_id, tw::Transport& socket, std::unique_ptr<tw::Host> connection,
                  const tw::Game& game, tw::ClientOptions session_options, VirtualClientOptions chosen);

    [[nodiscard]] tw::Client& session() noexcept { return client.session(); }
    [[nodiscard]] const tw::Client& session() const noexcept { return client.session(); }

    VirtualClientOptions options;
    tw::ClientId id;
    tw::Address address; ///< By which the network knows its link.
    std::unique_ptr<tw::Host> host;
    MatchClient client;
    ClientTally tally{};
    std::uint64_t compared_frames = 0;
    std::uint64_t mismatched_frames = 0;
    std::uint64_t bytes_down_to_join = 0; ///< Until it was synchronised.
    /// Set it further on to make the client stall.
    tw::Time next_update{};
};

/// A server and its clients in one process, joined by encrypted hosts over simulated links. Time is virtual:
/// a match runs as fast as it can be computed, and the same options give the same match.
class VirtualMatch {
public:
    explicit VirtualMatch(VirtualMatchOptions options = {});

    /// It starts to connect now. The reference lasts as long as the match.
    VirtualClient& add_client(VirtualClientOptions options);

    /// Runs every update that is due up to `time`, which counts from the start.
    void run_until(tw::Time time);
    void run_for(tw::Duration duration) { run_until(now() + duration); }
    [[nodiscard]] tw::Time now() const noexcept { return network_.now(); }
    [[nodiscard]] tw::Duration elapsed() const noexcept { return now().time_since_epoch(); }

    [[nodiscard]] const tw::Game& game() const noexcept { return game_; }
    [[nodiscard]] tw::Server& server() noexcept { return server_.session(); }
    [[nodiscard]] const tw::Server& server() const noexcept { return server_.session(); }
    [[nodiscard]] const tw::Host& server_host() const noexcept { return *host_; }
    [[nodiscard]] std::deque<VirtualClient>& clients() noexcept { return clients_; }
    [[nodiscard]] const std::deque<VirtualClient>& clients() const noexcept { return clients_; }
    /// Bytes a second that have entered the client's link since it was synchronised, if it has been.
    [[nodiscard]] std::optional<double> down_rate_once_joined(const VirtualClient& client) const;
    /// To change a link, or to read what went into it.
    [[nodiscard]] tw::SimulatedNetwork& network() noexcept { return network_; }
    [[nodiscard]] const tw::SimulatedNetwork& network() const noexcept { return network_; }

private:
    struct Checksum {
        tw::Frame frame = -1;
        std::uint64_t value = 0;
    };

    [[nodiscard]] tw::ServerOptions make_server_options();
    [[nodiscard]] tw::Time next_update() const;
    [[nodiscard]] Checksum& checksum_slot(tw::Frame frame);
    void keep_checksum(tw::Frame frame, std::uint64_t checksum);
    void update(VirtualClient& client);

    VirtualMatchOptions options_;
    tw::Game game_;
    tw::SimulatedNetwork network_;
    tw::Transport& socket_;
    std::unique_ptr<tw::Host> host_;
    std::vector<Checksum> recent_checksums_;
    ServerChecksums checksums_;
    MatchServer server_;
    tw::Time next_server_update_{};
    std::deque<VirtualClient> clients_;
};

} // namespace pitch
