#include "pitch/run/virtual_match.hpp"

#include <timewarp/secure/secure_host.hpp>

namespace pitch {
namespace {

/// Longer than a connection bears silence, so that no frame is final too late to be compared.
constexpr std::size_t seconds_of_checksums = 30;

template <class Session> double clock_of(const Session& session) {
    return static_cast<double>(session.timeline().frame()) + session.fraction();
}

} // namespace

VirtualClient::VirtualClient(tw::ClientId client_id, tw::Transport& socket,
                             std::unique_ptr<tw::Host> connection, const tw::Game& game,
                             tw::ClientOptions session_options, VirtualClientOptions chosen)
    : options(std::move(chosen)), id(client_id), address(socket.local_address()), host(std::move(connection)),
      client(options.game ? *options.game : game, *host, std::move(session_options), options.controller) {}

VirtualMatch::VirtualMatch(VirtualMatchOptions options)
    : options_(std::move(options)),
      game_(options_.game ? *options_.game : make_game(options_.settings.rules)),
      network_(options_.settings.seed), socket_(network_.add_endpoint()),
      host_(tw::make_open_server(socket_, host_options(options_.settings))),
      recent_checksums_(seconds_of_checksums * game_.options().tick_rate),
      checksums_([this](tw::Frame frame, std::uint64_t checksum) { keep_checksum(frame, checksum); }),
      server_(game_, *host_, make_server_options()) {
    server_.add_bots(options_.bots, options_.settings.seed);
}

tw::ServerOptions VirtualMatch::make_server_options() {
    tw::ServerOptions options = server_options(options_.settings);
    if (options_.configure) options_.configure(options);
    options.on_match = [this, also = std::move(options.on_match)](tw::Timeline& timeline) {
        if (options_.compare) checksums_.follow(timeline);
        if (also) also(timeline);
    };
    return options;
}

VirtualClient& VirtualMatch::add_client(VirtualClientOptions options) {
    tw::ClientOptions session_options = client_options(options_.settings);
    if (options.configure) options.configure(session_options);

    const tw::ClientId id = clients_.size() + 1;
    tw::Transport& socket = network_.add_endpoint(options.link);
    auto host = tw::make_open_client(socket, socket_.local_address(), id, host_options(options_.settings));
    VirtualClient& client = clients_.emplace_back(id, socket, std::move(host), game_,
                                                  std::move(session_options), std::move(options));
    client.next_update = now();
    return client;
}

void VirtualMatch::run_until(tw::Time time) {
    for (tw::Time next = next_update(); next <= time; next = next_update()) {
        network_.advance_to(next);
        if (next_server_update_ <= next) {
            server().update(next);
            next_server_update_ = next + options_.update_interval;
        }
        for (VirtualClient& client : clients_) {
            if (client.next_update <= next) update(client);
        }
    }
    network_.advance_to(std::max(time, now()));
}

tw::Time VirtualMatch::next_update() const {
    tw::Time next = next_server_update_;
    for (const VirtualClient& client : clients_) next = std::min(next, client.next_update);
    return std::max(next, now());
}

void VirtualMatch::update(VirtualClient& client) {
    tw::Client& session = client.session();
    session.update(now());
    client.next_update = now() + client.options.update_interval;
    client.tally.note(session, now(), session.has_timeline() ? clock_of(session) - clock_of(server()) : 0);
    if (client.tally.synchronised_at() == now())
        client.bytes_down_to_join = network_.traffic(client.address).down.bytes;

    if (options_.compare) {
        each_final_checksum(session, [&](tw::Frame frame, std::uint64_t checksum) {
            const Checksum& servers = checksum_slot(frame);
            ++client.compared_frames;
            if (servers.frame != frame || servers.value != checksum) ++client.mismatched_frames;
        });
    }
    for (const tw::ClientEvent& event : session.events()) {
        if (!event.desync || client.options.faulty) continue;
        client.compared_frames += event.desync->mismatches.size();
        client.mismatched_frames += event.desync->mismatches.size();
    }
    if (client.options.after_update) client.options.after_update(session, now());
}

std::optional<double> VirtualMatch::down_rate_once_joined(const VirtualClient& client) const {
    const std::chrono::duration<double> played = now() - client.tally.synchronised_at().value_or(now());
    if (played.count() <= 0) return std::nullopt;
    const std::uint64_t bytes = network_.traffic(client.address).down.bytes - client.bytes_down_to_join;
    return static_cast<double>(bytes) / played.count();
}

VirtualMatch::Checksum& VirtualMatch::checksum_slot(tw::Frame frame) {
    return recent_checksums_[static_cast<std::size_t>(frame) % recent_checksums_.size()];
}

void VirtualMatch::keep_checksum(tw::Frame frame, std::uint64_t checksum) {
    checksum_slot(frame) = {frame, checksum};
    if (options_.on_checksum) options_.on_checksum(frame, checksum);
}

} // namespace pitch
