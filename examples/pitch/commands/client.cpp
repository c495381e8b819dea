#include "pitch/cli/desyncs.hpp"
#include "pitch/cli/errors.hpp"
#include "pitch/cli/options.hpp"
#include "pitch/cli/output.hpp"
#include "pitch/cli/real_time.hpp"
#include "pitch/cli/record_file.hpp"
#include "pitch/cli/reports.hpp"
#include "pitch/cli/text.hpp"
#include "pitch/commands/commands.hpp"
#include "pitch/run/checksums.hpp"
#include "pitch/run/sessions.hpp"

#include <timewarp/asio/udp_transport.hpp>
#include <timewarp/secure/secure_host.hpp>

#include <random>

namespace pitch {
namespace {

using namespace std::chrono_literals;

struct ClientArguments {
    CommonArguments common;
    ControllerArguments player;
    WindowOptions window;
    std::string server;
    std::string token_file;
    int id = 0;
    int input_delay = 0;
    double timeout_seconds = 10;
};

void declare(Flags& flags, ClientArguments& arguments) {
    flags.text("--connect HOST:PORT", arguments.server, "The server, or a relay that leads to it");
    add_controller_flags(flags, arguments.player);
    add_window_flags(flags, arguments.window);
    const Flag token = flags.text("--token FILE", arguments.token_file, "For a server that has a key");
    flags.number("--id N", arguments.id, 1, INT32_MAX, "Who we are; the same id gets its seat back")
        .excludes(token);
    flags.number("--timeout S", arguments.timeout_seconds, 1, 3600, "The silence that ends the connection")
        .excludes(token);
    flags.number("--input-delay FRAMES", arguments.input_delay, 0, 30,
                 "Trades delay for shallower rollbacks");
    flags.number("--players N", arguments.common.chosen.rules.players, 1, max_players, "Seats in the match");
    add_match_flags(flags, arguments.common);
    add_run_flags(flags, arguments.common);
}

/// A socket, and an encrypted connection over it that starts at the first update.
class Connection {
public:
    Connection(const ClientArguments& arguments, const Settings& settings, tw::ClientId id)
        : token_(load_token(arguments)),
          server_(arguments.server.empty() ? token_->servers().front()
                                           : resolve_flag("--connect", arguments.server)),
          socket_(value_or_throw<RunError>(tw::UdpTransport::open_for(server_))) {
        tw::HostOptions options = host_options(settings);
        options.timeout = from_seconds(arguments.timeout_seconds);
        const tw::SecureClientOptions secure{.host = options,
                                             .wall_clock = [] { return std::chrono::system_clock::now(); },
                                             .via = arguments.server.empty() ? tw::Address() : server_};
        host_ = token_ ? tw::make_secure_client(socket_, *token_, secure)
                       : tw::make_open_client(socket_, server_, id, options);
    }

    [[nodiscard]] const tw::Address& server() const noexcept { return server_; }
    [[nodiscard]] tw::UdpTransport& socket() noexcept { return socket_; }
    [[nodiscard]] tw::Host& host() noexcept { return *host_; }

private:
    static std::optional<tw::ConnectToken> load_token(const ClientArguments& arguments) {
        if (!arguments.token_file.empty()) {
            return value_or_throw<UsageError>(tw::ConnectToken::load(arguments.token_file));
        }
        if (arguments.server.empty()) throw UsageError("client needs --connect HOST:PORT or --token FILE");
        return std::nullopt;
    }

    std::optional<tw::ConnectToken> token_;
    tw::Address server_;
    tw::UdpTransport socket_;
    std::unique_ptr<tw::Host> host_;
};

void say_events(const tw::Client& client, const Output& output) {
    using Kind = tw::ClientEvent::Kind;
    for (const tw::ClientEvent& event : client.events()) {
        if (event.kind == Kind::synchronised && !client.players().empty()) {
            const tw::Player player = client.players().front();
            output.say(text("Playing as player ", player, ", for ",
                            team_of(player) == Team::red ? "red." : "blue."));
        } else if (event.kind == Kind::interrupted || event.kind == Kind::resumed) {
            output.say(text("The connection is ", to_string(event.kind), '.'));
        } else if (event.desync) {
            output.say(text("Found a ", in_brief(*event.desync), '.'));
        } else if (event.kind == Kind::drifting || event.kind == Kind::steadied) {
            output.say(text("Switched to ", to_string(client.stats().replication), " replication."));
        } else if (event.reason == tw::EndReason::server_closed) {
            output.say("The server has closed.");
        }
    }
}

std::string progress(const tw::Client& client, tw::Time now) {
    if (!client.has_timeline()) return text("Still ", to_string(client.state()), '.');
    const tw::ClientStats stats = client.stats();
    return text(progress_line(now, client.timeline()), "  round trip ",
                fixed(to_seconds(stats.link.round_trip) * 1000, 0), " ms, ", fixed(stats.lead_frames, 1),
                " frames ahead, ", counted(stats.rollbacks, "rollback"));
}

/// Why the run was not a clean one, or nothing. The server's closing and the user's stopping it are clean.
std::optional<std::string> failure_of(const tw::Client& client, const ClientTally& tally,
                                      const tw::Address& server) {
    const std::string where = to_string(server);
    if (const auto& end = tally.end()) {
        if (!client.has_timeline()) return text("cannot join the server at ", where, ": ", end->text);
        if (end->reason == tw::EndReason::server_closed) return std::nullopt;
        return text("lost the server at ", where, ": ", end->text);
    }
    if (client.has_timeline() || stop_requested()) return std::nullopt;
    const bool silent = client.state() == tw::ClientState::connecting;
    return text("cannot join the server at ", where, ": ", silent ? "no answer" : "its world did not arrive",
                " before --seconds ran out");
}

/// Null for a bot or a pad file, unless a picture is wanted.
std::unique_ptr<GameWindow> window_for(const ClientArguments& arguments, bool controlled) {
    if (controlled && arguments.window.screenshot.empty()) return nullptr;
    tw::Result<std::unique_ptr<GameWindow>> window = open_window(arguments.window);
    if (!window) throw UsageError(text("client needs a window, --bot or --pad FILE: ", window.error()));
    return *std::move(window);
}

void run(const ClientArguments& arguments) {
    const Settings settings = arguments.common.settings();
    const tw::ClientId id = arguments.id > 0 ? arguments.id : std::random_device()() % INT32_MAX + 1;
    Controller controller = arguments.player.controller(settings.seed + id);
    Connection connection(arguments, settings, id);
    const bool controlled = static_cast<bool>(controller);
    ChecksumFile checksums(arguments.common.checksums);
    RecordFile record(arguments.common);

    tw::ClientOptions options = client_options(settings);
    options.input_delay = input_delay_flag(arguments.input_delay, settings);
    MatchClient match(make_game(settings.rules), connection.host(), std::move(options),
                      std::move(controller));
    tw::Client& client = match.session();

    catch_stop_signals();
    const std::unique_ptr<GameWindow> window = window_for(arguments, controlled);
    const Output output(arguments.common.json);
    output.say(text("Connecting to ", to_string(connection.server()), '.'));
    const Stopwatch clock;
    ClientTally tally;
    Every progress_time(2s);
    const tw::Time end(arguments.common.duration());
    for (tw::Time now; now < end && !tally.end() && !stop_requested(); now = clock.now()) {
        if (window && !window->poll()) request_stop();
        if (!controlled) window->give_input(client);
        client.update(now);
        tally.note(client, now, client.stats().lead_frames);
        record.note(client);
        if (checksums.wanted()) {
            each_final_checksum(client,
                                [&](tw::Frame frame, std::uint64_t sum) { checksums.write(frame, sum); });
        }
        say_events(client, output);
        if (progress_time.due(now)) output.say(progress(client, now));
        if (window) {
            window->update(client, now);
            window->draw(client, nullptr);
        }
        if (!window || !window->seen()) connection.socket().wait(time_until(client.next_tick(), clock));
    }
    std::optional<std::string> failure = window ? window->finish(client, nullptr) : std::nullopt;
    if (!failure) failure = failure_of(client, tally, connection.server());
    client.close();

    const tw::TransportStats& traffic = connection.socket().stats();
    const ClientReport report{client, tally, traffic.received, traffic.sent, clock.elapsed()};
    output.finish(report.summary(), report.json());
    if (failure) throw RunError(*failure);
    checksums.close();
    record.close();
}

} // namespace

void add_client_command(CommandLine& line) {
    line.add<ClientArguments>("client", "Join a server, and predict its match", declare, run);
}

} // namespace pitch
