#include "sessions/cost.hpp"

#include "pitch/control/bot.hpp"
#include "pitch/measure/position_smoothing.hpp"
#include "pitch/rules/rules.hpp"
#include "pitch/run/virtual_match.hpp"
#include "sessions/cost_meter.hpp"

#include <timewarp/present/presenter.hpp>
#include <timewarp/secure/sealed_transport.hpp>
#include <timewarp/secure/secure_host.hpp>
#include <timewarp/session/peer.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>

namespace bench::cost {
namespace {

using namespace std::chrono_literals;

constexpr int players = 6;
constexpr int tick_rate = 120;
constexpr tw::Duration tick = tw::Duration(1s) / tick_rate;
constexpr int warm_up_ticks = 5 * tick_rate;

tw::LinkOptions far_link() {
    return {.round_trip = 200ms};
}

/// The machine that is measured: its bot, its picture, and what each of its updates cost.
class Subject {
public:
    template <class Session> void take_input(Session& session, tw::Frame frame) {
        for (const tw::Player player : session.players()) {
            pitch::Pad pad;
            meter.as_game([&] { pad = bot_(session.timeline(), player, frame); });
            session.set_input(player, pad);
        }
    }

    template <class Session> void update(Session& session, const tw::Transport& socket, tw::Time now) {
        const auto update_and_draw = [&] {
            session.update(now);
            presenter_.update(session, now);
            if (!session.has_timeline()) return;
            session.timeline().world().template each<const pitch::Body>(
                [&](tw::Entity entity, const auto&) { drawn_ += positions_.at(entity).value().x; });
        };
        if (++updates_ <= warm_up_ticks) return update_and_draw();
        if (costs.empty()) {
            meter.start();
            before_ = session.timeline().stats();
        }
        costs.push_back(meter.measure(update_and_draw, session.timeline(), socket));
        rollbacks = session.timeline().stats().rollbacks - before_.rollbacks;
        replayed = session.timeline().stats().resimulated_frames - before_.resimulated_frames;
        require(std::isfinite(drawn_), "a position that was drawn is not finite");
    }

    CostMeter meter;
    std::vector<Cost> costs;
    std::uint64_t rollbacks = 0;
    std::uint64_t replayed = 0;

private:
    pitch::Controller bot_ = pitch::make_bot(0);
    tw::Presenter presenter_;
    tw::Smoothed<pitch::Vec2> positions_ =
        presenter_.smooth(&pitch::Body::position, pitch::position_smoothing);
    double drawn_ = 0;
    int updates_ = 0;
    tw::TimelineStats before_;
};

void play_as_client(Subject& subject, std::size_t ticks) {
    const pitch::Settings settings;
    const tw::Game game = pitch::make_game(settings.rules);
    tw::SimulatedNetwork network;
    tw::Transport& hub = network.add_endpoint();
    const std::unique_ptr<tw::Host> host = tw::make_open_server(hub);
    tw::Server server(game, *host, pitch::server_options(settings));

    std::vector<tw::Transport*> sockets;
    std::vector<std::unique_ptr<tw::Host>> hosts;
    std::deque<pitch::MatchClient> others;
    for (tw::ClientId id = 1; id <= players; ++id) {
        sockets.push_back(&network.add_endpoint(far_link()));
        hosts.push_back(tw::make_open_client(*sockets.back(), hub.local_address(), id));
        if (id < players) others.emplace_back(game, *hosts.back(), tw::ClientOptions(), pitch::make_bot(id));
    }
    std::optional<tw::Client> client;
    tw::ClientOptions options;
    options.on_tick = [&](tw::Frame frame) { subject.take_input(*client, frame); };
    client.emplace(subject.meter.marked(game), *hosts.back(), std::move(options));

    std::uint64_t compared = 0;
    while (subject.costs.size() < ticks) {
        network.advance_to(network.now() + tick);
        server.update(network.now());
        for (pitch::MatchClient& other : others) other.session().update(network.now());
        subject.update(*client, *sockets.back(), network.now());
        for (const tw::Frame frame : client->final_frames()) {
            require(client->timeline().checksum(frame) == server.timeline().checksum(frame),
                    "a client's final frame differs from the server's");
            ++compared;
        }
    }
    require(compared > ticks / 4, "too few of the client's frames were compared with the server's");
}

void play_as_peer(Subject& subject, std::size_t ticks) {
    const tw::Game game = pitch::make_game();
    const tw::Key key = tw::Key::generate();
    tw::SimulatedNetwork network;
    std::vector<tw::Transport*> sockets;
    for (int player = 0; player < players; ++player) {
        tw::Transport& socket = network.add_endpoint();
        for (const auto* other : sockets)
            network.set_link(socket.local_address(), other->local_address(), far_link());
        sockets.push_back(&socket);
    }

    std::deque<tw::SealedTransport> sealed;
    std::deque<tw::Peer> peers;
    for (tw::Player player = 0; player < players; ++player) {
        tw::PeerOptions options;
        options.players = {player};
        options.prediction_limit = 24;
        for (tw::Player other = 0; other < players; ++other) {
            if (other != player) options.peers.push_back({sockets[other]->local_address(), {other}});
        }
        options.on_tick = [&, player, bot = pitch::make_bot(player)](tw::Frame frame) {
            tw::Peer& peer = peers[player];
            if (player == 0) return subject.take_input(peer, frame);
            peer.set_input(player, bot(peer.timeline(), player, frame));
        };
        peers.emplace_back(player == 0 ? subject.meter.marked(game) : game,
                           sealed.emplace_back(*sockets[player], key), std::move(options));
    }

    while (subject.costs.size() < ticks) {
        network.advance_to(network.now() + tick);
        subject.update(peers.front(), *sockets.front(), network.now());
        for (tw::Player player = 1; player < players; ++player) peers[player].update(network.now());
    }
    const tw::PeerStats stats = peers.front().stats();
    require(stats.frames > ticks && stats.compared_checksums > 0 && stats.mismatched_checksums == 0,
            "the peers did not keep pace and agree");
}

void keep_least(Cost& least, const Cost& other) {
    for (const auto part : {&Cost::library, &Cost::game, &Cost::crypto_floor, &Cost::copy_floor})
        (least.*part).seconds = std::min((least.*part).seconds, (other.*part).seconds);
    least.reading = std::min(least.reading, other.reading);
}

/// Less what reading the clock took.
double mean_microseconds(std::span<const Cost> updates, Stretches Cost::* part) {
    double seconds = 0;
    for (const Cost& update : updates)
        seconds += (update.*part).seconds - (update.*part).readings * update.reading;
    return 1e6 * seconds / static_cast<double>(updates.size());
}

/// The marks need a clock too quick to count CPU time, so the same match is played several times, and each
/// update counts with its least time: the one in which no other process had the core.
void report(Trial& trial, void (*play)(Subject&, std::size_t), std::optional<Target> target) {
    const std::size_t ticks = std::size_t{tick_rate} * (trial.quick() ? 1 : 30);
    std::vector<Cost> least;
    std::optional<std::pair<std::uint64_t, std::uint64_t>> work;
    for (int round = trial.quick() ? 1 : 5; round > 0; --round) {
        Subject subject;
        play(subject, ticks);
        const std::pair done(subject.rollbacks, subject.replayed);
        require(std::exchange(work, done).value_or(done) == done, "the rounds did not play the same match");
        if (least.empty()) least = subject.costs;
        for (std::size_t i = 0; i < ticks; ++i) keep_least(least[i], subject.costs[i]);
    }
    const double library = mean_microseconds(least, &Cost::library);
    const double crypto_floor = mean_microseconds(least, &Cost::crypto_floor);
    const double copy_floor = mean_microseconds(least, &Cost::copy_floor);
    trial.report("the library, microseconds a frame", library);
    trial.report("the game, microseconds a frame", mean_microseconds(least, &Cost::game));
    trial.report("floor of sealing and opening, microseconds a frame", crypto_floor);
    trial.report("floor of memcpy, microseconds a frame", copy_floor);
    trial.report("the library, times the floor", library / (crypto_floor + copy_floor), target);
    trial.report("rollbacks a second",
                 static_cast<double>(work->first * tick_rate) / static_cast<double>(ticks));
    trial.report("frames in a rollback",
                 static_cast<double>(work->second) / static_cast<double>(work->first));
}

} // namespace
} // namespace bench::cost

void bench::measure_client_cost(Trial& trial) {
    cost::report(trial, cost::play_as_client, at_most(10));
}

void bench::measure_peer_cost(Trial& trial) {
    cost::report(trial, cost::play_as_peer, std::nullopt);
}
