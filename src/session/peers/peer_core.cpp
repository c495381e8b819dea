#include "session/peers/peer_core.hpp"

#include <timewarp/codec/detail/hash.hpp>

#include <algorithm>

namespace timewarp {
namespace {

using namespace detail::peers;
using detail::require_between;
using detail::require_option;

void check_input_delay(Frame frames) {
    require_between("PeerOptions::input_delay", frames, 0, max_input_delay);
}

void check_players(const PeerOptions& options, int max_players) {
    Seats taken = 0;
    const auto take = [&](const std::vector<Player>& players) {
        require_option(!players.empty(), "every peer needs a player. To watch, use a Spectator");
        for (const Player player : players) {
            require_between("A player in PeerOptions", player, 0, std::min(max_players, max_seats) - 1);
            require_option((taken & seat_of(player)) == 0, "no player may be named twice in PeerOptions");
            taken |= seat_of(player);
        }
    };
    take(options.players);
    require_between("The number of PeerOptions::peers", std::ssize(options.peers), 0, max_members - 1);
    for (const RemotePeer& peer : options.peers) {
        take(peer.players);
        require_option(peer.address != Address(), "each of PeerOptions::peers needs an address");
    }
    if (options.recover_from)
        require_between("PeerOptions::recover_from", *options.recover_from, 0, max_players - 1);
}

PeerOptions checked(PeerOptions options, const Game& game) {
    const auto rules = detail::rules_of(game);
    check_players(options, rules->options.max_players);
    check_input_delay(options.input_delay);
    require_between("PeerOptions::prediction_limit", options.prediction_limit, 0, max_prediction_limit);
    require_between("PeerOptions::checksum_interval", options.checksum_interval, 0, max_checksum_interval);
    require_between("PeerOptions::max_spectators", options.max_spectators, 0, 64);
    require_option(!options.recover_from || options.checksum_interval > 0,
                   "PeerOptions::recover_from needs a checksum_interval over 0");
    require_option(
        detail::is_join_data(*rules, options.join_data.bytes()),
        "PeerOptions::join_data must be encode() of the game's join data type, in at most 512 bytes");
    require_option(
        detail::is_config(*rules, options.match.config.bytes()),
        "PeerOptions::match.config must be encode() of the game's configuration, in at most 64 KiB");
    std::ranges::sort(options.players);
    return options;
}

StationOptions station_options(const PeerOptions& options) {
    StationOptions station = StationOptions::from(options);
    station.send_rate = options.send_rate;
    station.prediction_limit = options.prediction_limit;
    station.recoverable = options.recover_from.has_value();
    return station;
}

/// What all who start a match together must have been told alike. It is never 0.
std::uint64_t plan_of(const PeerOptions& options) {
    std::vector<Seats> founders{seats_of(options.players)};
    for (const RemotePeer& peer : options.peers) founders.push_back(seats_of(peer.players));
    std::ranges::sort(founders);
    std::uint64_t plan = detail::hash_bytes(options.match.config.bytes(), options.match.seed);
    for (const Seats seats : founders) plan = mix(plan, seats);
    return make_plan(plan, options.checksum_interval);
}

/// An address that we were given is likelier to reach a founder from here than the one at which our sponsor
/// finds it.
void prefer_listed_addresses(Roster& roster, const PeerOptions& options) {
    for (Member& member : roster.members) {
        for (const RemotePeer& peer : options.peers) {
            if (member.admitted == 0 && seats_of(peer.players) == member.seats) member.address = peer.address;
        }
    }
}

} // namespace

Peer::Impl::Impl(const Game& game, Transport& transport, PeerOptions chosen)
    : options(checked(std::move(chosen), game)), station(game, transport, station_options(options)),
      seats_(seats_of(options.players)) {
    while (samplers_.size() < options.players.size()) samplers_.emplace_back(*station.rules);
    call(plan_of(options));
}

void Peer::Impl::call(std::uint64_t plan) {
    std::vector<Caller::Line> lines;
    lines.reserve(options.peers.size());
    for (const RemotePeer& peer : options.peers) lines.push_back({peer.address, seats_of(peer.players)});
    station.call(seats_, std::move(lines), plan);
}

void Peer::Impl::update(Time now) {
    const auto busy = detail::enter(busy_, "Peer::update()");
    const auto custody = station.keep_timeline(now);
    now_ = now;
    station.reporter.publish_after([&] { receive_and_play(now); });
}

void Peer::Impl::receive_and_play(Time now) {
    if (clock) clock->advance(now);
    receive(now);
    station.connect(now);
    if (station.caller) found_match();
    if (station.follower && station.follower->seating()) take_seats();

    if (mesh) {
        play(now);
    } else if (station.follower && station.follower->match() != nullptr) {
        catch_up(now);
    } else {
        station.idle(now);
    }
}

void Peer::Impl::receive(Time now) {
    station.receive(
        now, [&](const Datagram& datagram) { return mesh && mesh->receive(datagram, now); },
        [&](const Call& heard, const Address& from) {
            if (mesh) return mesh->answer(heard, from);
            return station.caller ? station.caller->answer(heard) : Answer();
        });
}

void Peer::Impl::found_match() {
    std::optional<Roster> roster = station.caller->founders();
    if (!roster) return;
    const Answer greeting{.nonce = station.caller->nonce(), .founders = roster->lineage};
    const Serial self = std::ranges::find(roster->members, seats_, &Member::seats)->serial;

    SharedMatchOptions match = station.match_options;
    match.seed = options.match.seed;
    match.config = options.match.config;
    match.checksum_interval = options.checksum_interval;
    station.start_match(std::make_unique<SharedMatch>(station.game, match));
    enter_match(std::move(*roster), self, greeting, 0);
}

void Peer::Impl::catch_up(Time now) {
    SharedMatch& match = *station.match;
    match.reconcile();
    if (match.checksum_interval() != options.checksum_interval) {
        return station.end(EndReason::game_differs, "the match has a checksum_interval of " +
                                                        std::to_string(match.checksum_interval()) +
                                                        ", and ours is " +
                                                        std::to_string(options.checksum_interval));
    }
    for (Frame left = station.catch_up_frames; left > 0 && match.timeline().frame() < match.sealed();
         --left) {
        match.run_frame();
    }
    if (match.timeline().frame() == match.sealed()) station.follower->ask_for_seats();
    station.follower->update(now, station.reporter, station.tally);
}

void Peer::Impl::take_seats() {
    auto [roster, self] = *station.follower->seating();
    if (roster.find(self)->seats != seats_ || !station.match->has_room_for_streams()) {
        return station.end(Parting::limit_broken);
    }
    prefer_listed_addresses(roster, options);
    const double since_sealed =
        detail::frames_in(station.follower->link.path().round_trip, station.rules->options.tick_rate);
    const double position = static_cast<double>(roster.frame) +
                            std::min(since_sealed, static_cast<double>(options.prediction_limit));
    enter_match(std::move(roster), self, {}, position);
}

void Peer::Impl::enter_match(Roster roster, Serial self, Answer greeting, double position) {
    greeting.verdict = Verdict::running;
    greeting.seats = seats_;
    station.hang_up();
    mesh.emplace(station, options, std::move(roster), self, std::move(greeting), now_);
    clock.emplace(station, *mesh, options, samplers_, now_, position);
    station.state = PeerState::playing;
    station.reporter.add(
        {.kind = PeerEvent::Kind::synchronised, .players = options.players, .frame = mesh->self().first});
}

void Peer::Impl::play(Time now) {
    if (std::optional<Mesh::Expulsion> expulsion = mesh->review(now)) {
        leave();
        station.end(expulsion->reason, std::move(expulsion->text));
        return station.idle(now);
    }
    // While we wait for the others, they may be waiting for us.
    const bool free = clock->run(now);
    mesh->send(now, free ? station.frames_per_packet : 1);
}

void Peer::Impl::leave() {
    if (mesh) mesh->close(now_);
    clock.reset();
    mesh.reset();
    station.hang_up();
}

void Peer::Impl::close() {
    const auto busy = detail::enter(busy_, "Peer::close()");
    leave();
    station.state = PeerState::ended;
}

void Peer::Impl::rejoin() {
    const auto busy = detail::enter(busy_, "Peer::rejoin()");
    require_option(!options.peers.empty(),
                   "Peer::rejoin() needs somebody to call. List them in PeerOptions::peers");
    leave();
    call(0);
}

Status Peer::Impl::set_input(Player player, const TypeKey& type, const void* input) {
    detail::require_input_type(*station.rules, type);
    const auto found = std::ranges::find(options.players, player);
    if (found == options.players.end()) return Status::no_such_player;
    samplers_[found - options.players.begin()].sample(input);
    return Status::ok;
}

void Peer::Impl::set_input_delay(Frame frames) {
    check_input_delay(frames);
    options.input_delay = frames;
}

} // namespace timewarp
