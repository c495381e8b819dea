#include "sessions/match.hpp"

#include "harness/trial.hpp"

#include <timewarp/asio/udp_transport.hpp>
#include <timewarp/rollback/timeline.hpp>
#include <timewarp/secure/secure_host.hpp>

#include <algorithm>

namespace bench {
namespace {

template <class Session> double timed_update(Session& session, tw::Time now) {
    const double start = cpu_seconds();
    session.update(now);
    return cpu_seconds() - start;
}

} // namespace

MatchTotals& MatchTotals::operator+=(const MatchTotals& other) noexcept {
    server_seconds += other.server_seconds;
    client_seconds += other.client_seconds;
    bytes_down += other.bytes_down;
    bytes_up += other.bytes_up;
    rollbacks += other.rollbacks;
    resimulated_frames += other.resimulated_frames;
    snapshots += other.snapshots;
    compared_frames += other.compared_frames;
    return *this;
}

Match::Match(const MatchPlan& plan, std::uint64_t seed)
    : tick_length_(tw::Duration(std::chrono::seconds(1)) / plan.game.options().tick_rate), network_(seed) {
    tw::Transport& socket = add_endpoint(plan.link ? std::optional(tw::LinkOptions()) : std::nullopt);
    host_ = tw::make_open_server(socket);
    tw::ServerOptions options = plan.server;
    options.match.seed = seed;
    server_.emplace(plan.game, *host_, std::move(options));

    tw::Random seeds(seed);
    for (int i = 0; i < plan.game.options().max_players; ++i)
        add_client(plan, socket.local_address(), seeds.next());
}

void Match::tick() {
    network_.advance_to(network_.now() + tick_length_);
    totals_.server_seconds += timed_update(*server_, network_.now());
    for (Seat& seat : seats_) {
        totals_.client_seconds += timed_update(*seat.client, network_.now());
        compare_final_frames(*seat.client);
    }
}

bool Match::all_playing() const {
    return std::ranges::all_of(
        seats_, [](const Seat& seat) { return seat.client->state() == tw::ClientState::playing; });
}

MatchTotals Match::take_totals() {
    for (Seat& seat : seats_) {
        const tw::ClientStats now = seat.client->stats();
        const tw::ClientStats before = std::exchange(seat.counted, now);
        totals_.bytes_up += static_cast<double>(now.link.sent.bytes - before.link.sent.bytes);
        totals_.rollbacks += static_cast<double>(now.rollbacks - before.rollbacks);
        totals_.resimulated_frames += static_cast<double>(now.resimulated_frames - before.resimulated_frames);
        totals_.snapshots += static_cast<double>(now.snapshots - before.snapshots);
    }
    std::uint64_t sent = 0;
    for (const tw::ClientId client : server_->clients()) sent += server_->stats(client)->link.sent.bytes;
    totals_.bytes_down = static_cast<double>(sent - std::exchange(counted_bytes_down_, sent));
    return std::exchange(totals_, {});
}

tw::Transport& Match::add_endpoint(const std::optional<tw::LinkOptions>& link) {
    if (link) return network_.add_endpoint(*link);
    tw::Result<tw::UdpTransport> socket = tw::UdpTransport::open();
    require(static_cast<bool>(socket), "a UDP socket could not be opened on loopback");
    return *sockets_.emplace_back(std::make_unique<tw::UdpTransport>(std::move(*socket)));
}

void Match::add_client(const MatchPlan& plan, const tw::Address& server, std::uint64_t seed) {
    const tw::ClientId id = seats_.size() + 1;
    Seat& seat = seats_.emplace_back(Seat{tw::make_open_client(add_endpoint(plan.link), server, id)});
    tw::ClientOptions options;
    options.on_tick = [&seat, drive = plan.make_driver(seed)](tw::Frame frame) {
        for (const tw::Player player : seat.client->players()) drive(*seat.client, player, frame);
    };
    seat.client.emplace(plan.game, *seat.host, std::move(options));
}

void Match::compare_final_frames(const tw::Client& client) {
    for (const tw::Frame frame : client.final_frames()) {
        const std::optional<std::uint64_t> servers = server_->timeline().checksum(frame);
        if (!servers) continue;
        require(servers == client.timeline().checksum(frame),
                "a client's final frame differs from the server's");
        ++totals_.compared_frames;
    }
}

} // namespace bench
