#include "session/arena.hpp"

#include <algorithm>

namespace yard {
namespace {

template <class Session, class Event>
void gather(const Session& session, std::vector<Event>& events, std::vector<std::string>& chat) {
    events.insert(events.end(), session.events().begin(), session.events().end());
    for (const tw::Message& message : session.messages()) chat.push_back(message.as<Chat>().value().text);
}

} // namespace

tw::Status TappedHost::send(tw::ClientId to, tw::ByteView payload) {
    if (!tap) return host_->send(to, payload);
    tw::Bytes bytes(payload.begin(), payload.end());
    return tap(to, bytes) ? host_->send(to, bytes) : tw::Status::ok;
}

int Guest::count(tw::ClientEvent::Kind kind) const {
    return static_cast<int>(std::ranges::count(events, kind, &tw::ClientEvent::kind));
}

void Guest::check_agrees(int at_least) const {
    CHECK(finals.made >= at_least);
    CHECK(finals.mismatched == 0);
}

Arena::Arena(ArenaOptions options)
    : network(options.seed), socket(&network.add_endpoint()),
      host(tw::make_plain_server(*socket, options.hosts)), options_(std::move(options)) {
    listener_.visit = [this](const tw::Timeline& timeline, tw::Frame frame) {
        checksums_[{timeline.options().seed, frame}] = timeline.checksum(frame, options_.compared).value();
    };
    tw::ServerOptions chosen = options_.server;
    if (options_.config) chosen.match.config = tw::encode(*options_.config);
    if (options_.compare) chosen.on_match = [this](tw::Timeline& timeline) { timeline.listen(listener_); };
    server.emplace(options_.game, host, std::move(chosen));
}

std::unique_ptr<TappedHost> Arena::dial(tw::ClientId id, tw::Transport& from) const {
    return std::make_unique<TappedHost>(
        tw::make_plain_client(from, socket->local_address(), id, options_.hosts));
}

Guest& Arena::add(GuestOptions options) {
    Guest& guest = guests.emplace_back();
    guest.id = guests.size();
    guest.socket = &network.add_endpoint(options.link);
    guest.host = dial(guest.id, *guest.socket);
    guest.pad = std::move(options.pad);
    guest.listener.visit = [this, &guest](const tw::Timeline& timeline, tw::Frame frame) {
        compare(timeline, frame, guest.replays);
    };
    if (options_.compare)
        options.client.on_match = [&guest](tw::Timeline& timeline) { timeline.listen(guest.listener); };
    options.client.on_tick = [&guest](tw::Frame frame) {
        for (const tw::Player player : guest->players()) {
            if (guest.pad) guest->set_input(player, guest.pad(frame, player));
        }
    };
    guest.client.emplace(options.game ? *options.game : options_.game, *guest.host,
                         std::move(options.client));
    return guest;
}

Guest& Arena::join(GuestOptions options) {
    Guest& guest = add(std::move(options));
    run_until([&] { return guest->state() == tw::ClientState::playing; });
    return guest;
}

void Arena::reconnect(Guest& guest, const tw::LinkOptions& link) {
    guest.socket = &network.add_endpoint(link);
    guest.host = dial(guest.id, *guest.socket);
    guest->reconnect(*guest.host);
}

void Arena::set_link(const Guest& guest, const tw::LinkOptions& link) {
    network.set_link(guest.socket->local_address(), link);
}

void Arena::step() {
    network.advance_to(tw::Time(tw::Duration(1s) * ++steps_ / options_.steps_per_second));
    if (now() >= next_server_update) {
        next_server_update = std::max(next_server_update + server_period, now());
        server->update(now());
        gather(*server, events, chat);
    }
    for (Guest& guest : guests) {
        if (guest.client && now() >= guest.next_update) update(guest);
    }
}

void Arena::update(Guest& guest) {
    guest.next_update = std::max(guest.next_update + guest.period, now());
    guest->update(now());
    gather(*guest.client, guest.events, guest.chat);
    for (const tw::Frame frame : guest->final_frames()) {
        if (options_.compare) compare(guest->timeline(), frame, guest.finals);
    }
    if (guest.after_update) guest.after_update();
}

void Arena::compare(const tw::Timeline& timeline, tw::Frame frame, Comparisons& comparisons) const {
    const auto servers = checksums_.find({timeline.options().seed, frame});
    ++comparisons.made;
    if (servers == checksums_.end() || timeline.checksum(frame, options_.compared) != servers->second)
        ++comparisons.mismatched;
}

void Arena::run(tw::Duration time) {
    for (const tw::Time end = now() + time; now() < end;) step();
}

void Arena::run_until(const std::function<bool()>& done, tw::Duration limit) {
    for (const tw::Time end = now() + limit; !done() && now() < end;) step();
    REQUIRE(done());
}

int Arena::count(tw::ServerEvent::Kind kind) const {
    return static_cast<int>(std::ranges::count(events, kind, &tw::ServerEvent::kind));
}

} // namespace yard
