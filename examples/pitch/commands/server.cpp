#include "pitch/cli/errors.hpp"
#include "pitch/cli/metrics.hpp"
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

namespace pitch {
namespace {

using namespace std::chrono_literals;

struct ServerArguments {
    CommonArguments common{.log_level = "warning"};
    std::string bind = "127.0.0.1";
    int port = 7777;
    int bots = 0;
    std::string key_file;
    std::vector<std::string> public_addresses;
    std::string metrics_file;
};

void declare(Flags& flags, ServerArguments& arguments) {
    flags.number("--port P", arguments.port, 0, UINT16_MAX, "The UDP port; 0 lets the system choose");
    flags.text("--bind ADDRESS", arguments.bind, "Where to listen; 0.0.0.0 or :: is everywhere");
    flags.number("--players N", arguments.common.chosen.rules.players, 1, max_players, "Seats in the match");
    flags.number("--bots N", arguments.bots, 0, max_players, "Seats that the server's own bots take");
    const Flag key =
        flags.text("--key FILE", arguments.key_file, "Admit only holders of a token made with it");
    flags.texts("--public-address HOST:PORT", arguments.public_addresses, "What tokens call this server")
        .needs(key);
    flags.text("--metrics FILE", arguments.metrics_file, "Keep Prometheus text there");
    add_match_flags(flags, arguments.common);
    add_run_flags(flags, arguments.common);
}

std::unique_ptr<tw::Host> make_host(const ServerArguments& arguments, const Settings& settings,
                                    tw::Transport& socket) {
    if (arguments.key_file.empty()) return tw::make_open_server(socket, host_options(settings));

    tw::SecureServerOptions options{.host = host_options(settings),
                                    .wall_clock = [] { return std::chrono::system_clock::now(); }};
    for (const std::string& address : arguments.public_addresses) {
        options.public_addresses.push_back(resolve_flag("--public-address", address));
    }
    if (options.public_addresses.empty() && socket.local_address().octets() == tw::Address().octets()) {
        throw UsageError("a token cannot name the address " + arguments.bind +
                         ": add --public-address HOST:PORT");
    }
    return tw::make_secure_server(socket, value_or_throw<UsageError>(tw::Key::load(arguments.key_file)),
                                  options);
}

/// A real game would take a name or a team from the user data, which only its back end can write.
void greet(const tw::JoinRequest& request, const Output& output) {
    std::string data(reinterpret_cast<const char*>(request.user_data.data()), request.user_data.size());
    data.resize(std::min(data.size(), data.find('\0')));
    if (!data.empty()) output.say(text("client ", request.client, " is \"", data, '"'));
}

void say_events(const tw::Server& server, const Output& output) {
    for (const tw::ServerEvent& event : server.events()) {
        if (event.kind == tw::ServerEvent::Kind::synchronised) continue;
        std::string line = text("client ", event.client, ' ', to_string(event.kind));
        for (const tw::Player player : event.players) line += text(" (player ", player, ')');
        output.say(event.text.empty() ? line : line + ": " + event.text);
    }
}

std::string progress(const tw::Server& server, tw::Time now) {
    const tw::ServerStats stats = server.stats();
    return text(progress_line(now, server.timeline()), "  ", counted(stats.clients, "client"), ", ",
                percent(stats.inputs.late, stats.inputs.simulated), " of inputs late");
}

void serve(const ServerArguments& arguments, tw::Server& server, const tw::Host& host,
           tw::UdpTransport& socket) {
    const Output output(arguments.common.json);
    const tw::Log log = arguments.common.settings().log;
    bool metrics_failed = false;
    const auto write_metrics = [&] {
        if (arguments.metrics_file.empty()) return;
        const auto failure = replace_file(arguments.metrics_file, metrics_text(server, host, socket));
        if (failure && !metrics_failed) log.write(tw::LogLevel::error, {failure->message});
        metrics_failed = failure.has_value();
    };

    const Stopwatch clock;
    const tw::Time end(arguments.common.duration());
    Every progress_time(2s);
    Every metrics_time(1s);
    for (tw::Time now{}; !stop_requested(); now = std::min(clock.now(), end)) {
        server.update(now);
        say_events(server, output);
        if (now == end) break;
        if (progress_time.due(now)) output.say(progress(server, now));
        if (metrics_time.due(now)) write_metrics();
        socket.wait(time_until(server.next_tick(), clock));
    }
    server.close();
    write_metrics();
}

void run(const ServerArguments& arguments) {
    const Settings settings = arguments.common.settings();
    if (arguments.bots > settings.rules.players) {
        throw UsageError(text("--bots ", arguments.bots, " needs at least as many --players"));
    }
    auto socket = value_or_throw<RunError>(
        tw::UdpTransport::open({.bind = arguments.bind, .port = static_cast<std::uint16_t>(arguments.port)}));
    if (!arguments.metrics_file.empty()) {
        if (const auto failure = replace_file(arguments.metrics_file, "")) throw UsageError(failure->message);
    }
    ChecksumFile file(arguments.common.checksums);
    RecordFile record(arguments.common);
    const auto host = make_host(arguments, settings, socket);

    const Output output(arguments.common.json);
    tw::ServerOptions options = server_options(settings);
    options.admit = [&](const tw::JoinRequest& request, tw::Admission&) { greet(request, output); };
    MatchServer match(make_game(settings.rules), *host, std::move(options));
    match.add_bots(arguments.bots, settings.seed);
    tw::Server& server = match.session();

    ServerChecksums checksums([&](tw::Frame frame, std::uint64_t checksum) { file.write(frame, checksum); });
    if (file.wanted()) checksums.follow(server.timeline());
    record.follow(server.timeline());

    catch_stop_signals();
    output.announce(text("Listening on ", to_string(socket.local_address()), " (", describe(settings), ")."));
    serve(arguments, server, *host, socket);
    output.finish(server_summary(server, *host),
                  server_json(server, *host).add({{"port", socket.local_address().port()}}));
    file.close();
    record.close();
}

} // namespace

void add_server_command(CommandLine& line) {
    line.add<ServerArguments>("server", "Run an authoritative server on UDP", declare, run);
}

} // namespace pitch
