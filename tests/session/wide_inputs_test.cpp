#include "support/allocations.hpp"
#include "support/check.hpp"

#include <timewarp/net/plain_host.hpp>
#include <timewarp/net/simulated_network.hpp>
#include <timewarp/session/client.hpp>
#include <timewarp/session/peer.hpp>
#include <timewarp/session/server.hpp>
#include <timewarp/session/spectator.hpp>
#include <timewarp/timewarp.hpp>

#include <array>
#include <deque>
#include <optional>

/// Inputs that now and then, and first after the warm-up, are too large to be held in place.
namespace wide_inputs_test {

namespace tw = timewarp;
using namespace std::chrono_literals;

namespace {

struct Pose {
    std::int32_t lean = 0;
    std::optional<std::array<std::int32_t, 10>> hands{};
    template <class Archive> void serialize(Archive& archive) { archive(lean, hands); }
};

struct Effort {
    std::int64_t sum = 0;
    template <class Archive> void serialize(Archive& archive) { archive(sum); }
};

constexpr tw::Duration warm_up = 3s;

tw::LinkOptions lossy() {
    return {.round_trip = 100ms, .jitter = 20ms, .loss_percent = 10};
}

tw::Game posing_game() {
    tw::Game game({.tick_rate = 60, .max_players = 2});
    game.input<Pose>({.predict = [](const Pose& last, tw::Frame age) { return age < 4 ? last : Pose{}; }});
    game.resource<Effort>("Effort");
    game.system("add up", [](tw::World& world, const tw::Step& step) {
        for (const tw::Player player : {0, 1})
            world.modify_resource<Effort>().sum += step.input<Pose>(player).lean;
    });
    return game;
}

Pose pose_at(tw::Time now) {
    Pose pose{static_cast<std::int32_t>(now.time_since_epoch() / 100ms)};
    if (pose.lean % 37 == 36) pose.hands.emplace();
    return pose;
}

/// What `update(now)` allocates in the half minute after the warm-up.
template <class Update>
std::uint64_t allocations_once_warm(tw::SimulatedNetwork& network, const Update& update) {
    std::uint64_t total = 0;
    while (network.now() < tw::Time(warm_up + 30s)) {
        network.advance_to(network.now() + 8ms);
        const std::uint64_t count = support::allocations_in([&] { update(network.now()); });
        if (network.now() > tw::Time(warm_up)) total += count;
    }
    return total;
}

} // namespace

TEST_CASE("once warm inputs that grow cost a server and its clients no allocation") {
    const tw::Game game = posing_game();
    tw::SimulatedNetwork network;
    tw::Transport& hub = network.add_endpoint();
    const std::unique_ptr<tw::Host> host = tw::make_plain_server(hub);
    tw::Server server(game, *host);
    std::vector<std::unique_ptr<tw::Host>> hosts;
    std::deque<tw::Client> clients;
    for (const tw::ClientId id : {1U, 2U}) {
        hosts.push_back(tw::make_plain_client(network.add_endpoint(lossy()), hub.local_address(), id));
        clients.emplace_back(game, *hosts.back());
    }

    const auto update = [&](tw::Time now) {
        server.update(now);
        for (tw::Client& client : clients) {
            for (const tw::Player player : client.players()) client.set_input(player, pose_at(now));
            client.update(now);
        }
    };
    CHECK(allocations_once_warm(network, update) == 0);
    for (const tw::Client& client : clients) {
        const tw::Frame last = client.timeline().confirmed_frame();
        CHECK(client.stats().rollbacks > 100);
        CHECK(*client.timeline().inputs(last) == *server.timeline().inputs(last));
    }
}

TEST_CASE("once warm inputs that grow cost peers and a spectator no allocation") {
    const tw::Game game = posing_game();
    tw::SimulatedNetwork network;
    const std::array sockets{&network.add_endpoint(), &network.add_endpoint(lossy())};
    std::deque<tw::Peer> peers;
    for (const tw::Player self : {0, 1}) {
        peers.emplace_back(
            game, *sockets[self],
            tw::PeerOptions{.players = {self}, .peers = {{sockets[1 - self]->local_address(), {1 - self}}}});
    }
    tw::Spectator spectator(game, network.add_endpoint(lossy()), {.peer = sockets[0]->local_address()});

    const auto update = [&](tw::Time now) {
        for (const tw::Player self : {0, 1}) {
            peers[self].set_input(self, pose_at(now));
            peers[self].update(now);
        }
        spectator.update(now);
    };
    CHECK(allocations_once_warm(network, update) == 0);
    CHECK(spectator.timeline().world().resource<Effort>().sum > 100'000);
    for (const tw::Peer& peer : peers) {
        CHECK(peer.stats().compared_checksums > 0);
        CHECK(peer.stats().mismatched_checksums == 0);
    }
}

} // namespace wide_inputs_test
