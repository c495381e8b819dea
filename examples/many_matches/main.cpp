// Many matches in one process, on a pool of threads.
//
// The library has no global state, so nothing here takes a lock. All matches share one Game, which is only
// read. Each has a socket, a host and a server of its own, and one timer whose handler sets the next wait: so
// its updates may move from thread to thread, but never overlap. Bot clients run the same way, to give it
// players.

#include "pitch/cli/command_line.hpp"
#include "pitch/cli/errors.hpp"
#include "pitch/cli/real_time.hpp"
#include "pitch/cli/reports.hpp"
#include "pitch/cli/text.hpp"
#include "pitch/control/bot.hpp"
#include "pitch/run/sessions.hpp"

#include <timewarp/asio/udp_transport.hpp>
#include <timewarp/secure/secure_host.hpp>

// clang-format off: Asio 1.74 uses std::exchange without including it
#include <utility>
// clang-format on

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>

#include <deque>
#include <iostream>

namespace {

using namespace pitch;
namespace asio = boost::asio;

struct Arguments {
    int matches = 8;
    int threads = 2;
    int clients = 2;
    double seconds = 5;
};

// [pool]
/// Updates a server or a client on the pool, once a tick, until `end`.
template <class Session> class Runner {
public:
    Runner(asio::thread_pool& pool, Session& session, const Stopwatch& clock, tw::Time end)
        : timer_(pool), session_(session), clock_(clock), end_(end) {
        asio::post(pool, [this] { update(); });
    }

private:
    void update() {
        const tw::Time now = clock_.now();
        if (now >= end_) return;
        session_.update(now);
        timer_.expires_after(time_until(session_.next_tick(), clock_));
        timer_.async_wait([this](boost::system::error_code) { update(); });
    }

    asio::steady_timer timer_;
    Session& session_;
    const Stopwatch& clock_;
    tw::Time end_;
};
// [/pool]

struct BotClient {
    BotClient(const tw::Game& game, const Settings& settings, const tw::Address& server, tw::ClientId id)
        : socket(value_or_throw<RunError>(tw::UdpTransport::open_for(server))),
          host(tw::make_open_client(socket, server, id, host_options(settings))),
          client(game, *host, client_options(settings), make_bot(settings.seed * max_players + id)) {}

    tw::UdpTransport socket;
    std::unique_ptr<tw::Host> host;
    MatchClient client;
};

/// A server on a loopback port of its own, with its clients. Its own bots take the seats that they leave.
struct Match {
    Match(const tw::Game& game, const Settings& settings, int client_count)
        : socket(value_or_throw<RunError>(tw::UdpTransport::open())),
          host(tw::make_open_server(socket, host_options(settings))),
          server(game, *host, server_options(settings)) {
        server.add_bots(settings.rules.players - client_count, settings.seed);
        for (int id = 1; id <= client_count; ++id)
            clients.emplace_back(game, settings, socket.local_address(), id);
    }

    tw::UdpTransport socket;
    std::unique_ptr<tw::Host> host;
    MatchServer server;
    std::deque<BotClient> clients;
};

void play(std::deque<Match>& matches, int threads, tw::Time end) {
    const Stopwatch clock;
    asio::thread_pool pool(threads);
    std::deque<Runner<tw::Server>> servers;
    std::deque<Runner<tw::Client>> clients;
    for (Match& match : matches) {
        servers.emplace_back(pool, match.server.session(), clock, end);
        for (BotClient& bot : match.clients) clients.emplace_back(pool, bot.client.session(), clock, end);
    }
    pool.join();
}

void report(const std::deque<Match>& matches) {
    std::vector<std::vector<std::string>> rows{{"port", "score", "frames", "clients", "late inputs"}};
    bool all_played = true;
    for (const Match& match : matches) {
        const tw::Server& server = match.server.session();
        const tw::ServerStats stats = server.stats();
        rows.push_back({text(match.socket.local_address().port()), score_line(server.timeline().world()),
                        text(stats.frames), text(stats.clients),
                        percent(stats.inputs.late, stats.inputs.simulated)});
        for (const BotClient& bot : match.clients)
            all_played &= bot.client.session().stats().final_frames > 0;
    }
    for (const std::string& line : table(rows)) std::cout << line << '\n';
    if (!all_played) throw RunError("not every client came to play");
}

void declare(Flags& flags, Arguments& arguments) {
    flags.number("--matches N", arguments.matches, 1, 1000, "Six-player matches");
    flags.number("--threads N", arguments.threads, 1, 256, "Threads in the pool");
    flags.number("--clients N", arguments.clients, 0, 6, "Players of each match that come over UDP");
    flags.number("--seconds S", arguments.seconds, 0.1, 1e6, "How long to run");
}

void run(const Arguments& arguments) {
    const tw::Game game = make_game();
    std::deque<Match> matches;
    for (int index = 0; index < arguments.matches; ++index) {
        matches.emplace_back(game, Settings{.seed = static_cast<std::uint64_t>(index)}, arguments.clients);
    }
    std::cout << text("Playing ", counted(matches.size(), "game"), " on ",
                      counted(arguments.threads, "thread"), " for ", arguments.seconds, " s.\n")
              << std::flush;
    play(matches, arguments.threads, tw::Time(from_seconds(arguments.seconds)));
    report(matches);
}

} // namespace

int main(int argc, char** argv) {
    CommandLine line("many_matches", "Many matches in one process, on a pool of threads.");
    line.add_only(declare, run);
    return line.run(argc, argv);
}
