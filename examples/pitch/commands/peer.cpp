#include "pitch/cli/desyncs.hpp"
#include "pitch/cli/errors.hpp"
#include "pitch/cli/options.hpp"
#include "pitch/cli/output.hpp"
#include "pitch/cli/real_time.hpp"
#include "pitch/cli/record_file.hpp"
#include "pitch/cli/reports.hpp"
#include "pitch/cli/text.hpp"
#include "pitch/commands/commands.hpp"
#include "pitch/faults/faults.hpp"

#include <timewarp/asio/udp_transport.hpp>
#include <timewarp/secure/sealed_transport.hpp>
#include <timewarp/session/spectator.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace pitch {
namespace {

using namespace std::chrono_literals;
using PeerKind = tw::PeerEvent::Kind;

constexpr int max_peers = 8;

struct PeerArguments {
    CommonArguments common{.chosen = {.rules = {.players = max_peers}}};
    ControllerArguments controller;
    std::string bind = "127.0.0.1";
    int port = 0;
    int player = -1;
    std::vector<std::string> peers;
    std::string watch;
    std::string key_file;
    std::string plant;
    int input_delay = 0;
    int prediction_limit = -1;
    int checksum_interval = 10;
    int recover_from = -1;
    double timeout_seconds = 10;

    /// As long a time as 8 frames are at 60 Hz, unless it was given.
    [[nodiscard]] int limit() const {
        return prediction_limit >= 0 ? prediction_limit : std::max(8, common.chosen.rules.tick_rate * 8 / 60);
    }
    /// After so many frames together, two peers must have compared a checksum. Two seconds are for the
    /// network.
    [[nodiscard]] int frames_to_first_check() const {
        return checksum_interval + input_delay + limit() + 2 * common.chosen.rules.tick_rate;
    }
};

void declare(Flags& flags, PeerArguments& arguments) {
    flags.number("--port P", arguments.port, 0, UINT16_MAX, "Our UDP port; 0 lets the system choose");
    flags.text("--bind ADDRESS", arguments.bind, "Where to listen; 0.0.0.0 or :: is everywhere");
    const Flag player = flags.number("--player I", arguments.player, 0, max_peers - 1, "Our player");
    flags.texts("--peer J=HOST:PORT", arguments.peers, "Each other player, or any of a match that is running")
        .needs(player);
    flags.text("--watch HOST:PORT", arguments.watch, "Be a spectator of that peer").excludes(player);
    add_controller_flags(flags, arguments.controller);
    flags.text("--key FILE", arguments.key_file, "Seal all packets with this key, which everybody must have");
    flags.number("--input-delay FRAMES", arguments.input_delay, 0, 60,
                 "Trades delay for shallower rollbacks");
    flags.number("--prediction-limit FRAMES", arguments.prediction_limit, 0, 120,
                 "Where to wait for inputs, if not after 133 ms; 0 is lockstep");
    flags.number("--checksum-interval FRAMES", arguments.checksum_interval, 0, 65'536,
                 "How often states are compared; 0 is never");
    flags.number("--recover-from J", arguments.recover_from, 0, max_peers - 1,
                 "On a desync, take that player's state");
    flags.choice("--plant KIND", arguments.plant, fault_kinds(),
                 "Add a system with a classic fault, to see a desync");
    flags.number("--timeout S", arguments.timeout_seconds, 1, 3600,
                 "How long to wait for the others at first");
    flags.number("--players N", arguments.common.chosen.rules.players, 1, max_peers, "Seats in the match");
    add_match_flags(flags, arguments.common);
    add_run_flags(flags, arguments.common);
}

std::vector<tw::RemotePeer> remote_peers(const PeerArguments& arguments) {
    const int seats = arguments.common.chosen.rules.players;
    std::vector<int> taken;
    const auto take_seat = [&](int player) {
        if (player >= seats) throw UsageError(text("player ", player, " needs more --players than ", seats));
        if (std::ranges::count(taken, player) > 0)
            throw UsageError(text("player ", player, " is named twice"));
        taken.push_back(player);
    };
    take_seat(arguments.player);

    std::vector<tw::RemotePeer> peers;
    for (const std::string& peer : arguments.peers) {
        int player = -1;
        const char* const rest = std::from_chars(peer.data(), peer.data() + peer.size(), player).ptr;
        if (player < 0 || *rest != '=') {
            throw UsageError(text("--peer takes J=HOST:PORT, such as 1=127.0.0.1:7001, not \"", peer, '"'));
        }
        take_seat(player);
        peers.push_back({resolve_flag("--peer", rest + 1), {player}});
    }
    return peers;
}

tw::PeerOptions peer_options(const PeerArguments& arguments, const Settings& settings) {
    tw::PeerOptions options{.players = {arguments.player},
                            .peers = remote_peers(arguments),
                            .match = server_options(settings).match,
                            .input_delay = arguments.input_delay,
                            .prediction_limit = arguments.limit(),
                            .send_rate = std::max(settings.snapshot_rate, 5),
                            .window = settings.window,
                            .connect_timeout = from_seconds(arguments.timeout_seconds),
                            .checksum_interval = arguments.checksum_interval,
                            .log = settings.log};
    if (arguments.recover_from < 0) return options;
    if (arguments.recover_from >= settings.rules.players || arguments.checksum_interval == 0) {
        throw UsageError("--recover-from needs one of the match's players, and a --checksum-interval over 0");
    }
    options.recover_from = arguments.recover_from;
    return options;
}

/// The socket, the files and the news of one run, whether it plays or watches.
class PeerRun {
public:
    explicit PeerRun(const PeerArguments& arguments)
        : arguments_(arguments),
          socket_(value_or_throw<RunError>(tw::UdpTransport::open(
              {.bind = arguments.bind, .port = static_cast<std::uint16_t>(arguments.port)}))),
          checksums_(arguments.common.checksums), record_(arguments.common), output_(arguments.common.json) {
        if (arguments.key_file.empty()) return;
        sealed_.emplace(socket_, value_or_throw<UsageError>(tw::Key::load(arguments.key_file)));
    }

    [[nodiscard]] tw::Transport& transport() {
        return sealed_ ? *sealed_ : static_cast<tw::Transport&>(socket_);
    }

    void on_match(const tw::Timeline& timeline) {
        record_.follow(timeline);
        const double frames = arguments_.common.seconds * timeline.clock().tick_rate;
        if (frames > 0) last_frame_ = timeline.frame() + std::llround(frames);
    }

    /// Goes on for `encore` frames after --seconds, so that nobody is left short of our inputs.
    template <class Session> void play(Session& session, tw::Frame encore) {
        catch_stop_signals();
        output_.announce(text("Listening on ", to_string(socket_.local_address()), '.'));
        Every progress_time(2s);
        while (session.state() != tw::PeerState::ended && !stop_requested()) {
            const tw::Time now = clock_.now();
            session.update(now);
            for (const tw::PeerEvent& event : session.events()) note(event);
            if (session.has_timeline()) {
                note(session.timeline(), session.final_frames());
                if (session.timeline().confirmed_frame() - encore >= last_frame_) break;
                if (progress_time.due(now)) output_.say(progress_line(now, session.timeline()));
            }
            socket_.wait(time_until(session.next_tick(), clock_));
        }
    }

    /// The last update raises a desync whose report was still under way.
    template <class Session> void close(Session& session) {
        session.close();
        session.update(clock_.now());
        for (const tw::PeerEvent& event : session.events()) note(event);
    }

    /// Prints the outcome, and throws unless the run was a clean one.
    template <class Stats> void finish(const Stats& stats, const Json& more) {
        const tw::TransportStats& traffic = socket_.stats();
        const double seconds = to_seconds(clock_.elapsed());
        const auto rate = [&](const tw::Traffic& way) {
            return fixed(static_cast<double>(way.bytes) / seconds, 0);
        };
        Json json{{"frames", stats.frames},
                  {"compared_frames", stats.compared_checksums},
                  {"mismatched_frames", stats.mismatched_checksums},
                  {"bytes_up", traffic.sent.bytes},
                  {"bytes_down", traffic.received.bytes},
                  {"seconds", seconds},
                  {"desync", desync_json(desync_)}};
        output_.finish(
            {text(counted(stats.frames, "frame"), "; ", counted(stats.compared_checksums, "checksum"),
                  " compared, of which ", stats.mismatched_checksums, " differed."),
             text(rate(traffic.sent), " B/s up and ", rate(traffic.received), " B/s down.")},
            json.add(more));
        checksums_.close();
        record_.close();
        if (desync_) throw RunError(in_brief(*desync_));
        if (stats.mismatched_checksums > 0) throw RunError("checksums differed");
        if (failure_) throw RunError(*failure_);
    }

    /// A peer whose last company fell silent has lost the match.
    void note_solitude() {
        if (lost_ && !failure_) failure_ = "lost the connection to the other peers";
    }

    void note_nothing_compared() {
        if (!failure_)
            failure_ = "no checksum was compared with the other peers, so a desync would have gone unseen";
    }

private:
    void note(const tw::Timeline& timeline, std::span<const tw::Frame> final_frames) {
        record_.note(timeline, socket_.stats().sent, socket_.stats().received);
        for (const tw::Frame frame : final_frames) {
            if (!checksums_.wanted() || frame > last_frame_) break;
            checksums_.write(frame, *timeline.checksum(frame, tw::Coverage::everything()));
        }
    }

    void note(const tw::PeerEvent& event) {
        std::string line(to_string(event.kind));
        for (const tw::Player player : event.players) line += text(", player ", player);
        if (event.frame > 0) line += text(", frame ", event.frame);
        if (event.reason != tw::EndReason::none) line += text(", ", to_string(event.reason));
        output_.say(line);

        if (event.kind == PeerKind::ended && event.reason != tw::EndReason::left) failure_ = event.text;
        if (event.kind == PeerKind::left) {
            lost_ = event.reason == tw::EndReason::connection_lost && event.frame <= last_frame_;
        }
        if (event.desync) {
            for (const std::string& part : lines_of(to_string(*event.desync))) output_.say(part);
            record_.note(*event.desync);
            if (!desync_) desync_ = event.desync;
        }
    }

    const PeerArguments& arguments_;
    tw::UdpTransport socket_;
    std::optional<tw::SealedTransport> sealed_;
    ChecksumFile checksums_;
    RecordFile record_;
    Output output_;
    Stopwatch clock_;
    tw::Frame last_frame_ = INT64_MAX;
    std::optional<tw::Desync> desync_;
    std::optional<std::string> failure_;
    bool lost_ = false;
};

void play_as_peer(const PeerArguments& arguments, const Settings& settings, const tw::Game& game) {
    tw::PeerOptions options = peer_options(arguments, settings);
    const Controller controller = arguments.controller.controller(settings.seed + arguments.player);
    if (!controller) throw UsageError("peer needs --bot or --pad FILE");

    PeerRun run(arguments);
    std::optional<tw::Peer> peer;
    tw::Frame frames_in_company = 0;
    options.on_match = [&](const tw::Timeline& timeline) { run.on_match(timeline); };
    options.on_tick = [&](tw::Frame frame) {
        if (peer->stats().peers > 0) ++frames_in_company;
        peer->set_input(arguments.player, controller(peer->timeline(), arguments.player, frame));
    };
    peer.emplace(game, run.transport(), std::move(options));
    run.play(*peer, arguments.limit() + arguments.input_delay + settings.rules.tick_rate / 4);

    const tw::PeerStats stats = peer->stats();
    run.close(*peer);
    if (stats.peers == 0) run.note_solitude();
    const bool check_was_due =
        arguments.checksum_interval > 0 && frames_in_company > arguments.frames_to_first_check();
    if (check_was_due && stats.compared_checksums == 0) run.note_nothing_compared();
    run.finish(stats, {{"rollbacks", stats.rollbacks},
                       {"resimulated_frames", stats.resimulated_frames},
                       {"waited_frames", stats.waited_frames}});
}

void watch_peer(const PeerArguments& arguments, const Settings& settings, const tw::Game& game) {
    const tw::Address peer = resolve_flag("--watch", arguments.watch);
    PeerRun run(arguments);
    tw::Spectator spectator(game, run.transport(),
                            {.peer = peer,
                             .window = settings.window,
                             .connect_timeout = from_seconds(arguments.timeout_seconds),
                             .on_match = [&](const tw::Timeline& timeline) { run.on_match(timeline); },
                             .log = settings.log});
    run.play(spectator, 0);
    run.close(spectator);
    run.finish(spectator.stats(), {});
}

void run(const PeerArguments& arguments) {
    if (arguments.player < 0 && arguments.watch.empty())
        throw UsageError("peer needs --player I or --watch HOST:PORT");
    const Settings settings = arguments.common.settings();
    tw::Game game = make_game(settings.rules);
    plant_fault(game, arguments.plant);
    (arguments.watch.empty() ? play_as_peer : watch_peer)(arguments, settings, game);
}

} // namespace

void add_peer_command(CommandLine& line) {
    line.add<PeerArguments>("peer", "Play in a match with no server, or watch one", declare, run);
}

} // namespace pitch
