#include "pitch/control/bot.hpp"
#include "pitch/run/sessions.hpp"
#include "pitch/run/settings.hpp"
#include "support/allocations.hpp"
#include "support/check.hpp"

#include <timewarp/net/simulated_network.hpp>
#include <timewarp/secure/secure_host.hpp>
#include <timewarp/session/spectator.hpp>

#include <deque>

/// Matches of bots, in which nothing is arranged to reach its peak early.
namespace allocation_test {

using namespace pitch;
using namespace std::chrono_literals;

namespace {

constexpr tw::Duration warm_up = 3s;
constexpr tw::Duration watched = 30s;
constexpr tw::Duration step = tw::Duration(1s) / 120;
constexpr int machines = 3;

tw::LinkOptions lossy() {
    return {.round_trip = 150ms, .jitter = 30ms, .loss_percent = 10, .duplicate_percent = 5};
}

/// Counts what the updates allocate after the warm-up, and what happens in the match meanwhile.
class Watch {
public:
    explicit Watch(tw::SimulatedNetwork& network) : network_(&network) {}

    /// Moves the time on, unless the match is over.
    bool next(const tw::World* world) {
        if (world != nullptr && warm()) {
            darts_.note(world->column<const Dart>().size());
            shields_.note(world->column<const Shielded>().size());
        }
        network_->advance_to(network_->now() + step);
        return network_->now() < tw::Time(warm_up + watched);
    }

    template <class Session> void update(Session& session) {
        const std::uint64_t count = support::allocations_in([&] { session.update(network_->now()); });
        if (warm()) allocations_ += count;
    }

    void check() const {
        CHECK(allocations_ == 0);
        CHECK(darts_.changes > 20);
        CHECK(shields_.changes > 2);
    }

private:
    struct Census {
        std::size_t last = 0;
        int changes = 0;

        void note(std::size_t count) { changes += std::exchange(last, count) != count ? 1 : 0; }
    };

    [[nodiscard]] bool warm() const { return network_->now() >= tw::Time(warm_up); }

    tw::SimulatedNetwork* network_;
    std::uint64_t allocations_ = 0;
    Census darts_;
    Census shields_;
};

void play_on_a_server(tw::Replication mode, std::uint64_t seed, int balls = 1) {
    Settings settings{.seed = seed, .replication = mode};
    settings.config.balls = balls;
    const tw::Game game = make_game();
    tw::SimulatedNetwork network(seed);
    tw::Transport& socket = network.add_endpoint();
    const auto host = tw::make_open_server(socket, host_options(settings));
    MatchServer server(game, *host, server_options(settings));
    server.add_bots(game.options().max_players - machines, seed);

    std::deque<std::unique_ptr<tw::Host>> hosts;
    std::deque<MatchClient> clients;
    for (tw::ClientId id = 1; id <= machines; ++id) {
        hosts.push_back(tw::make_open_client(network.add_endpoint(lossy()), socket.local_address(), id,
                                             host_options(settings)));
        clients.emplace_back(game, *hosts.back(), client_options(settings), make_bot(seed * 100 + id));
    }

    Watch watch(network);
    while (watch.next(&server.session().timeline().world())) {
        watch.update(server.session());
        for (MatchClient& client : clients) watch.update(client.session());
    }
    watch.check();
    for (const MatchClient& client : clients) {
        CHECK(client.session().stats().replication == mode);
        CHECK(client.session().stats().rollbacks > 500);
    }
}

/// The two players of one peer.
std::vector<tw::Player> players_of(int machine) {
    return {2 * machine, 2 * machine + 1};
}

void play_among_peers(std::uint64_t seed) {
    const tw::Game game = make_game();
    tw::SimulatedNetwork network(seed);
    std::vector<tw::Transport*> sockets(machines);
    for (tw::Transport*& socket : sockets) socket = &network.add_endpoint();
    std::vector<Controller> bots;
    bots.reserve(std::size_t{2} * machines);
    for (int player = 0; player < 2 * machines; ++player) bots.push_back(make_bot(seed * 100 + player));

    std::deque<tw::Peer> peers;
    for (int self = 0; self < machines; ++self) {
        tw::PeerOptions options{.players = players_of(self),
                                .match = {.seed = seed, .config = tw::encode(MatchConfig{})},
                                .prediction_limit = 30};
        for (int other = 0; other < machines; ++other) {
            if (other == self) continue;
            options.peers.push_back({sockets[other]->local_address(), players_of(other)});
            network.set_link(sockets[self]->local_address(), sockets[other]->local_address(), lossy());
        }
        options.on_tick = [&, self, players = options.players](tw::Frame frame) {
            for (const tw::Player player : players)
                peers[self].set_input(player, bots[player](peers[self].timeline(), player, frame));
        };
        peers.emplace_back(game, *sockets[self], std::move(options));
    }
    tw::Spectator spectator(game, network.add_endpoint(lossy()), {.peer = sockets[0]->local_address()});

    Watch watch(network);
    while (watch.next(spectator.has_timeline() ? &spectator.timeline().world() : nullptr)) {
        for (tw::Peer& peer : peers) watch.update(peer);
        watch.update(spectator);
    }
    watch.check();
    for (const tw::Peer& peer : peers) CHECK(peer.stats().rollbacks > 500);
}

} // namespace

TEST_CASE("once warm no update allocates in a match with state replication") {
    play_on_a_server(tw::Replication::state, 1);
}

TEST_CASE("once warm no update allocates in a match with more balls than a column starts with room for") {
    play_on_a_server(tw::Replication::state, 4, 33);
}

TEST_CASE("once warm no update allocates in a match with lean replication") {
    play_on_a_server(tw::Replication::lean, 2);
}

TEST_CASE("once warm no update allocates in a match among peers with a spectator") {
    play_among_peers(3);
}

} // namespace allocation_test
