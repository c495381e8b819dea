#include "support/allocations.hpp"
#include "support/check.hpp"
#include "sync/yard.hpp"

#include <timewarp/codec/encode.hpp>
#include <timewarp/net/simulated_network.hpp>
#include <timewarp/secure/secure_host.hpp>
#include <timewarp/session/client.hpp>
#include <timewarp/session/server.hpp>

#include <algorithm>
#include <array>
#include <tuple>

namespace soak_test {

using namespace yard;
using namespace std::chrono_literals;

namespace {

constexpr int tick_rate = 120;
constexpr int window = 256;
constexpr int updates_per_second = 60;
/// Each round has the same comings and goings, so that memory can be compared from one to another.
constexpr int round_seconds = 20;

struct Totals {
    std::uint64_t snapshots = 0;
    std::uint64_t compared = 0;
    std::uint64_t mismatched = 0;
    std::uint64_t connections = 0;
    std::uint64_t troubles = 0; ///< Connections that ended unasked, malformed packets and repairs.
};

/// Changes four times a second.
Pad unhurried(tw::Frame frame, tw::Player player) {
    const Pad pad = restless(frame / 6, player);
    return frame % 6 == 0 ? pad : Pad{.x = pad.x};
}

/// A server on a dreadful link with three clients: one that stays, one that leaves and is followed by a
/// stranger, and one that crashes and comes back. It keeps nothing that grows with time.
class Soak {
public:
    Soak(tw::Replication mode, const Options& clients_game)
        : clients_game_(make_game(clients_game)), server_(make_game(rules()), *host_, server_options(mode)) {
        for (Seat& seat : seats_) {
            seat.socket = &network_.add_endpoint(
                {.round_trip = 1s, .jitter = 100ms, .loss_percent = 25, .duplicate_percent = 25});
            connect(seat, ++last_id_);
        }
    }

    [[nodiscard]] static Options rules() { return {.game = {.tick_rate = tick_rate, .max_players = 4}}; }

    void play_round() {
        run(round_seconds - 5);
        seats_[1].client->close();
        for (const int leaver : {1, 2}) count_and_remove(seats_[leaver]);
        run(3);
        heap_of_stayers_ = support::heap_in_use();
        connect(seats_[1], ++last_id_);
        connect(seats_[2], seats_[2].id);
        run(2);
    }

    /// The heap in the last round, while only the server and the client that never leaves were there.
    [[nodiscard]] std::uint64_t heap_of_stayers() const { return heap_of_stayers_; }

    [[nodiscard]] Totals finish() {
        for (Seat& seat : seats_) count_and_remove(seat);
        totals_.troubles += server_.stats().malformed;
        return totals_;
    }

private:
    struct Seat {
        tw::Transport* socket = nullptr;
        tw::ClientId id = 0;
        std::unique_ptr<tw::Host> host{};
        std::optional<tw::Client> client{};
    };

    tw::ServerOptions server_options(tw::Replication mode) {
        tw::ServerOptions options;
        options.match.config = tw::encode(Config{.movers = 2, .rocks = 30});
        options.window = window;
        options.hold_seats_for = 10s;
        options.replication = mode;
        options.on_tick = [this](tw::Frame frame) {
            checksum_of(frame - 1) = server_.timeline().checksum(frame - 1).value();
            if (frame % 500 != 0) return;
            std::ignore = server_.timeline().command(frame, Decree{noise(4, 1)});
            server_.timeline().edit().set(door, Door{.value = static_cast<int>(frame % 7)});
            std::ignore = server_.broadcast(Chat{"still here"});
        };
        return options;
    }

    std::uint64_t& checksum_of(tw::Frame frame) {
        return checksums_[static_cast<std::size_t>(frame) % checksums_.size()];
    }

    void connect(Seat& seat, tw::ClientId id) {
        seat.id = id;
        seat.host = tw::make_open_client(*seat.socket, socket_.local_address(), id);
        tw::ClientOptions options;
        options.window = window;
        options.on_tick = [&seat](tw::Frame frame) {
            for (const tw::Player player : seat.client->players())
                seat.client->set_input(player, unhurried(frame, player));
        };
        seat.client.emplace(clients_game_, *seat.host, std::move(options));
    }

    void count_and_remove(Seat& seat) {
        const tw::ClientStats stats = seat.client->stats();
        totals_.snapshots += stats.snapshots;
        totals_.connections += stats.final_frames > 0 ? 1 : 0;
        totals_.troubles += stats.link.malformed + stats.repairs;
        seat.client.reset();
        seat.host.reset();
    }

    void run(int seconds) {
        for (int left = seconds * updates_per_second; left > 0; --left) {
            network_.advance_to(tw::Time(tw::Duration(1s) * ++updates_ / updates_per_second));
            server_.update(network_.now());
            for (Seat& seat : seats_) {
                if (seat.client) update(*seat.client);
            }
        }
    }

    void update(tw::Client& client) {
        client.update(network_.now());
        totals_.troubles +=
            std::ranges::count(client.events(), tw::ClientEvent::Kind::ended, &tw::ClientEvent::kind);
        for (const tw::Frame frame : client.final_frames()) {
            ++totals_.compared;
            if (client.timeline().checksum(frame) != checksum_of(frame)) ++totals_.mismatched;
        }
    }

    tw::Game clients_game_;
    tw::SimulatedNetwork network_;
    tw::Transport& socket_ = network_.add_endpoint();
    std::unique_ptr<tw::Host> host_ = tw::make_open_server(socket_);
    std::vector<std::uint64_t> checksums_ = std::vector<std::uint64_t>(4096);
    tw::Server server_;
    std::array<Seat, 3> seats_;
    tw::ClientId last_id_ = 0;
    std::int64_t updates_ = 0;
    std::uint64_t heap_of_stayers_ = 0;
    Totals totals_;
};

void soak(tw::Replication mode, std::size_t rounds) {
    std::vector<std::uint64_t> heap(rounds);
    std::vector<std::uint64_t> stayers(rounds);
    Soak match(mode, Soak::rules());
    for (std::size_t round = 0; round < rounds; ++round) {
        match.play_round();
        heap[round] = support::heap_in_use();
        stayers[round] = match.heap_of_stayers();
    }
    const Totals totals = match.finish();
    const auto earlier = std::ranges::minmax(std::span(heap).first(rounds / 2));
    const auto later = std::ranges::minmax(std::span(heap).subspan(rounds / 2));
    const std::uint64_t stayers_earlier = std::ranges::max(std::span(stayers).first(rounds / 2));
    const std::uint64_t stayers_later = std::ranges::max(std::span(stayers).subspan(rounds / 2));
    MESSAGE(std::string(to_string(mode)), ": compared ", totals.compared, " of ", totals.snapshots,
            " snapshots over ", totals.connections, " connections; the heap held ", earlier.min, " to ",
            earlier.max, " bytes in the first half and ", later.min, " to ", later.max,
            " in the second; without the newcomers at most ", stayers_earlier, " and ", stayers_later);
    CHECK(2 * totals.compared >= totals.snapshots);
    CHECK(totals.mismatched == 0);
    CHECK(totals.troubles == 0);
    CHECK(totals.connections >= 2 * rounds);
    // It takes 17 minutes for a command to visit every place in the rings of frames, which looks like a leak.
    if (rounds / 2 * round_seconds < 1200) return;
    REQUIRE_MESSAGE(earlier.min > 0, "this platform does not tell how much of the heap is in use");
    CHECK(later.max <= earlier.max + earlier.max / 50);
    // How far the newcomers have got varies. Without them, 200 bytes lost on each connection would show.
    CHECK(stayers_later <= stayers_earlier + (64 << 10));
}

} // namespace

TEST_CASE("a short soak ends in agreement") {
    soak(tw::Replication::state, 3);
    soak(tw::Replication::lean, 3);
}

TEST_CASE("a soak catches a client that takes no notice of the server") {
    Options deaf = Soak::rules();
    deaf.stride = 2;
    deaf.never_corrects = true;
    Soak match(tw::Replication::state, deaf);
    match.play_round();
    CHECK(match.finish().mismatched > 0);
}

// These take minutes, and run only with --no-skip.

TEST_CASE("a soak of two hours with state replication" * doctest::skip()) {
    soak(tw::Replication::state, 7200 / round_seconds);
}

TEST_CASE("a soak of two hours with lean replication" * doctest::skip()) {
    soak(tw::Replication::lean, 7200 / round_seconds);
}

} // namespace soak_test
