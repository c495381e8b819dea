#include "session/peers/station.hpp"

namespace timewarp::detail::peers {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t least_datagram_bytes = 1100;
/// So that an update ends, however fast datagrams come.
constexpr int max_datagrams_per_update = 4096;

StationOptions checked(StationOptions options, const Game& game, const Transport& transport) {
    require_between("The max_players of a game among peers", game.options().max_players, 1, max_seats);
    require_option(transport.max_datagram() >= least_datagram_bytes,
                   "peers need a Transport whose max_datagram() is at least 1,100");
    require_between("The option send_rate", options.send_rate, 5, 10'000);
    require_between("The option window", options.window, 0, 65'536);
    require_option(options.max_catch_up > 0s && options.max_catch_up <= 1s,
                   "the option max_catch_up must be over 0 and at most a second");
    require_option(options.connect_timeout > 0s, "the option connect_timeout must be over 0");
    require_option(options.interrupted_after > 0s && options.interrupted_after <= options.timeout &&
                       options.timeout <= 24h,
                   "the option interrupted_after must be over 0, and timeout from that to a day");
    return options;
}

EndReason reason_of(Verdict verdict) noexcept {
    switch (verdict) {
    case Verdict::protocol_differs: return EndReason::protocol_differs;
    case Verdict::game_differs:
    case Verdict::interval_differs:
    case Verdict::plan_differs: return EndReason::game_differs;
    case Verdict::content_differs: return EndReason::content_differs;
    case Verdict::no_room: return EndReason::full;
    default: return EndReason::refused;
    }
}

std::string_view words_for(Parting parting) noexcept {
    switch (parting) {
    case Parting::left: return " has left the match";
    case Parting::no_room: return " has no room: our players' seats are taken, or 8 peers are playing";
    case Parting::limit_broken:
        return " sent what we cannot use, or we fell too far behind it. A state must be finite, and at most "
               "16 MiB";
    default: return " has fallen silent";
    }
}

} // namespace

Station::Station(Game source, Transport& carrier, StationOptions options)
    : game(std::move(source)), rules(rules_of(game)), transport(carrier),
      build(*rules, checked(options, game, carrier).content_hash),
      catch_up_frames(whole_frames_in(options.max_catch_up, rules->options.tick_rate)),
      frames_per_packet(ticks_per(options.send_rate, rules->options.tick_rate)),
      timing{std::min<Duration>(Duration(1s) * frames_per_packet / rules->options.tick_rate,
                                std::max<Duration>(options.interrupted_after / 4, 1ms)),
             options.interrupted_after, options.timeout},
      // The frames that an update confirms, and those that a feed has yet to send, must still be held after
      // it.
      match_options{.window = std::max<Frame>(options.window, options.prediction_limit + catch_up_frames +
                                                                  frames_per_packet + 2),
                    .recoverable = options.recoverable},
      reporter(options.log), options_(std::move(options)) {
    log_float_warnings(options_.log);
}

void Station::call(Seats seats, std::vector<Caller::Line> lines, std::uint64_t plan) {
    seats_ = seats;
    lines_ = std::move(lines);
    calling_since_.reset();
    caller.emplace(transport, build, seats_, lines_, plan);
    state = PeerState::connecting;
}

void Station::receive(Time now, FunctionRef<bool(const Datagram&)> take,
                      FunctionRef<Answer(const Call&, const Address&)> answer) {
    now_ = now;
    for (int left = max_datagrams_per_update; left > 0; --left) {
        const std::optional<Datagram> datagram = transport.receive();
        if (!datagram) return;
        if (take(*datagram) || (follower && follower->link.receive(*datagram, now))) continue;

        const auto greeting = read_greeting(datagram->bytes);
        if (const Call* heard = std::get_if<Call>(&greeting); heard != nullptr && state != PeerState::ended) {
            const std::optional<Answer> refusal = refuse_other_build(*heard, build);
            send_answer(transport, datagram->from, *heard,
                        refusal ? *refusal : answer(*heard, datagram->from));
        } else if (const Answer* reply = std::get_if<Answer>(&greeting)) {
            take_answer(*reply, now);
        } else {
            ++strays;
        }
    }
}

void Station::take_answer(const Answer& answer, Time now) {
    if (const Caller::Line* first = caller ? caller->take(answer, now) : nullptr) {
        reporter.add({PeerEvent::Kind::answered, players_of(first->seats), first->address});
    }
}

void Station::connect(Time now) {
    if (follower && follower->link.ever_heard()) caller.reset();
    if (caller) keep_calling(now);
    if (!follower) return;

    follower->take_notes(
        [&](std::unique_ptr<SharedMatch> fed) -> SharedMatch& { return start_match(std::move(fed)); });
    const std::optional<Parting> parting = follower->link.end(now);
    const bool watching = seats_ == 0 && follower->match() != nullptr;
    if (!parting || watching || follower->seating()) return;
    if (parting == Parting::no_room || parting == Parting::limit_broken) return end(*parting);

    // The match may go on without the peer that we were following.
    hang_up();
    caller.emplace(transport, build, seats_, lines_, 0);
    state = PeerState::connecting;
}

void Station::keep_calling(Time now) {
    calling_since_ = calling_since_.value_or(now);
    if (const Caller::Refusal* refusal = caller->refusal(now))
        return end(reason_of(refusal->verdict), refusal->text);
    if (now - *calling_since_ > options_.connect_timeout) {
        return end(EndReason::connection_lost, caller->describe_wait());
    }
    if (caller->invitation() && !follower) {
        follower.emplace(FeedReceiver(game, *rules, match_options), transport, *caller->invitation(), timing,
                         now);
        state = PeerState::loading;
    }
    caller->update(now);
}

void Station::idle(Time now) {
    if (match) match->reconcile();
    if (follower) follower->update(now, reporter, tally);
}

SharedMatch& Station::start_match(std::unique_ptr<SharedMatch> started) {
    // The last one lives on until the callback has moved its listeners.
    const std::unique_ptr<SharedMatch> last = std::exchange(match, std::move(started));
    tally = {};
    reporter.add({.kind = PeerEvent::Kind::match_started, .frame = match->sealed()});
    if (options_.on_match) options_.on_match(match->timeline());
    return *match;
}

void Station::hang_up() {
    if (follower) follower->close(reporter);
    follower.reset();
    caller.reset();
}

void Station::end(EndReason reason, std::string text) {
    hang_up();
    state = PeerState::ended;
    reporter.add({.kind = PeerEvent::Kind::ended, .reason = reason, .text = std::move(text)});
}

void Station::end(Parting parting) {
    std::string text("the peer at ");
    end(peers::reason_of(parting),
        text.append(to_string(follower->link.address())).append(words_for(parting)));
}

Timeline& Station::timeline() const {
    if (!match) fail("there is no timeline yet. Wait for has_timeline(), or for the event match_started.");
    return match->timeline();
}

std::span<const Frame> Station::final_frames() const noexcept {
    return match ? match->final_frames() : std::span<const Frame>();
}

double Station::load_progress() const noexcept {
    if (!follower) return state == PeerState::playing ? 1 : 0;
    return follower->match() != nullptr ? 1 : follower->link.bulk().progress();
}

Time Station::next_poll() const noexcept {
    return now_ + 5ms;
}

} // namespace timewarp::detail::peers
