#pragma once

#include "support/check.hpp"
#include "sync/yard.hpp"

#include <timewarp/net/plain_host.hpp>
#include <timewarp/net/simulated_network.hpp>
#include <timewarp/session/client.hpp>
#include <timewarp/session/server.hpp>

#include <deque>
#include <map>

namespace yard {

using namespace std::chrono_literals;

/// A host whose outgoing payloads a test can see, change and lose.
class TappedHost final : public tw::Host {
public:
    explicit TappedHost(std::unique_ptr<tw::Host> host) : host_(std::move(host)) {}

    /// Returns whether the payload is to be sent.
    std::function<bool(tw::ClientId, tw::Bytes&)> tap;
    std::optional<std::size_t> narrowed_to;

    tw::Status send(tw::ClientId to, tw::ByteView payload) override;
    void update(tw::Time now) override { host_->update(now); }
    std::span<const tw::HostEvent> events() const override { return host_->events(); }
    void disconnect(tw::ClientId client) override { host_->disconnect(client); }
    void close() override { host_->close(); }
    bool is_server() const override { return host_->is_server(); }
    std::size_t max_payload() const override { return narrowed_to.value_or(host_->max_payload()); }
    std::size_t overhead() const override { return host_->overhead(); }
    tw::HostStats stats() const override { return host_->stats(); }
    std::optional<tw::ConnectionStats> connection(tw::ClientId id) const override {
        return host_->connection(id);
    }

private:
    std::unique_ptr<tw::Host> host_;
};

/// Calls back with each frame as it becomes final.
class FinalFrames final : public tw::TimelineListener {
public:
    std::function<void(const tw::Timeline&, tw::Frame)> visit;

    void on_confirmed(const tw::Timeline& timeline, tw::Frame first, tw::Frame last) override {
        for (tw::Frame frame = first; visit && frame <= last; ++frame) visit(timeline, frame);
    }
};

struct Comparisons {
    int made = 0;
    int mismatched = 0;
};

struct GuestOptions {
    tw::LinkOptions link{};
    tw::ClientOptions client{};
    std::optional<tw::Game> game{}; ///< The server's, unless given.
    std::function<Pad(tw::Frame, tw::Player)> pad{};
};

/// A client, with all that a test wants to know of it.
struct Guest {
    tw::ClientId id = 0;
    tw::Transport* socket = nullptr;
    std::unique_ptr<TappedHost> host;
    std::optional<tw::Client> client;
    std::function<Pad(tw::Frame, tw::Player)> pad;
    std::function<void()> after_update;
    tw::Duration period{}; ///< Between updates, if that is longer than the arena's step.
    tw::Time next_update{};

    std::vector<tw::ClientEvent> events;
    std::vector<std::string> chat;
    Comparisons finals;  ///< Of Client::final_frames() with the server's.
    Comparisons replays; ///< Of every confirmed frame, those between snapshots too.
    FinalFrames listener;

    tw::Client* operator->() { return &*client; }
    [[nodiscard]] const tw::World& world() const { return client->timeline().world(); }
    [[nodiscard]] tw::Frame frame() const { return client->timeline().frame(); }
    [[nodiscard]] int count(tw::ClientEvent::Kind kind) const;
    /// Fails the test unless some frames were compared and all matched.
    void check_agrees(int at_least = 10) const;
};

struct ArenaOptions {
    tw::Game game = make_game();
    std::optional<Config> config{};
    tw::ServerOptions server{};
    tw::HostOptions hosts{};
    std::uint64_t seed = 1;
    int steps_per_second = 120;
    bool compare = true;
    tw::Coverage compared{};
};

/// A server and its clients on a simulated network.
class Arena {
public:
    explicit Arena(ArenaOptions options = {});

    Guest& add(GuestOptions options = {});
    /// Adds a client and runs until it is playing.
    Guest& join(GuestOptions options = {});
    /// Another connection with the guest's id, from a new address.
    void reconnect(Guest& guest, const tw::LinkOptions& link = {});
    [[nodiscard]] std::unique_ptr<TappedHost> dial(tw::ClientId id, tw::Transport& from) const;
    void set_link(const Guest& guest, const tw::LinkOptions& link);

    void step();
    void run(tw::Duration time);
    /// Fails the test if that takes longer than `limit`.
    void run_until(const std::function<bool()>& done, tw::Duration limit = 20s);

    [[nodiscard]] tw::Time now() const { return network.now(); }
    [[nodiscard]] const tw::World& world() const { return server->timeline().world(); }
    [[nodiscard]] tw::Frame frame() const { return server->timeline().frame(); }
    [[nodiscard]] int count(tw::ServerEvent::Kind kind) const;

    tw::SimulatedNetwork network;
    tw::Transport* socket;
    TappedHost host;
    std::optional<tw::Server> server;
    std::deque<Guest> guests;
    tw::Duration server_period{};
    tw::Time next_server_update{};
    std::vector<tw::ServerEvent> events;
    std::vector<std::string> chat;

private:
    void update(Guest& guest);
    void compare(const tw::Timeline& timeline, tw::Frame frame, Comparisons& comparisons) const;

    ArenaOptions options_;
    std::int64_t steps_ = 0;
    FinalFrames listener_;
    std::map<std::pair<std::uint64_t, tw::Frame>, std::uint64_t>
        checksums_; ///< By the match's seed and frame.
};

} // namespace yard
