#include "net/basic_host.hpp"

#include <timewarp/base/fail.hpp>

#include <algorithm>

namespace timewarp::detail {
namespace {

constexpr std::size_t most_clients = 4096;
constexpr int goodbye_copies = 8;
constexpr Duration flood_allowance = std::chrono::seconds(2);
constexpr Duration junk_log_interval = std::chrono::seconds(10);

HostOptions checked(HostOptions options) {
    if (options.max_clients == 0 || options.max_clients > most_clients) {
        fail("HostOptions::max_clients must be from 1 to 4096.");
    }
    if (std::min({options.timeout, options.keep_alive, options.replace_after}) <= Duration{}) {
        fail("HostOptions::timeout, keep_alive and replace_after must be positive.");
    }
    if (options.max_datagrams_per_update == 0 || options.max_datagrams_per_second == 0) {
        fail("HostOptions::max_datagrams_per_update and max_datagrams_per_second must be positive.");
    }
    return options;
}

} // namespace

UserData padded_user_data(ByteView bytes) {
    if (bytes.size() > user_data_bytes) fail("User data holds at most 256 bytes. Send more once connected.");
    UserData data{};
    std::ranges::copy(bytes, data.begin());
    return data;
}

BasicHost::BasicHost(Transport& transport, const HostOptions& options, End end, Framing framing)
    : transport_(transport), options_(checked(options)), end_(end), framing_(framing),
      max_payload_(std::clamp(transport.max_datagram(), framing.most, max_datagram_bytes) - framing.most),
      slots_(end == End::server ? options.max_clients : 1), events_(slots_.size()) {
    quiet_until_.fill(Time::min());
}

void BasicHost::update(Time now) {
    now_ = std::max(now_, now);
    for (std::size_t read = 0; read < options_.max_datagrams_per_update; ++read) {
        const auto datagram = transport_.receive();
        if (!datagram) break;
        stats_.received.add(datagram->bytes.size());
        if (const Verdict junk = on_datagram(*datagram)) count_junk(*junk, datagram->from);
    }
    run_timers();
    on_update();
    events_.publish();
}

Status BasicHost::send(ClientId to, ByteView payload) {
    Connection* connection = find(to);
    if (connection == nullptr) return Status::not_connected;
    if (payload.empty()) return Status::malformed;
    if (payload.size() > max_payload_) return Status::too_large;
    transmit(*connection, Carried::payload, payload);
    return Status::ok;
}

void BasicHost::disconnect(ClientId client) {
    if (Connection* connection = find(client)) hang_up(*connection, DisconnectReason::closed_here);
}

void BasicHost::close() {
    closed_ = true;
    for (Connection& connection : slots_) {
        if (connection.live) hang_up(connection, DisconnectReason::closed_here);
    }
}

HostStats BasicHost::stats() const {
    HostStats stats = stats_;
    stats.connections = slot_by_client_.size();
    return stats;
}

std::optional<ConnectionStats> BasicHost::connection(ClientId client) const {
    const auto found = slot_by_client_.find(client);
    if (found == slot_by_client_.end()) return std::nullopt;
    return slots_[found->second].stats;
}

void BasicHost::emit(const Address& to, ByteView datagram) {
    if (transport_.send(to, datagram)) stats_.sent.add(datagram.size());
}

void BasicHost::emit(Connection& connection, ByteView datagram) {
    connection.last_sent = now_;
    if (!transport_.send(connection.stats.address, datagram)) return;
    stats_.sent.add(datagram.size());
    connection.stats.sent.add(datagram.size());
}

void BasicHost::take(Connection& connection, Carried kind, ByteView payload, std::size_t size) {
    connection.stats.received.add(size);
    connection.stats.last_heard = now_;
    const Duration cost(std::uint64_t{1'000'000'000} / options_.max_datagrams_per_second);
    connection.paid_until = std::max(connection.paid_until, now_) + cost;

    if (kind == Carried::goodbye) {
        remove(connection, DisconnectReason::closed_there);
    } else if (end_ == End::server && connection.paid_until - now_ > flood_allowance) {
        hang_up(connection, DisconnectReason::flooding);
    } else if (kind == Carried::payload) {
        events_.add({.kind = HostEvent::Kind::payload, .client = connection.client, .bytes = payload});
    }
}

DisconnectReason BasicHost::obstacle(ClientId client, const Address& address) {
    bool has_room = slot_by_client_.size() < slots_.size();
    for (const Connection* rival : {find(client), find(address)}) {
        if (rival == nullptr) continue;
        if (is_lively(*rival)) return DisconnectReason::id_in_use;
        has_room = true;
    }
    return has_room ? DisconnectReason::none : DisconnectReason::server_full;
}

BasicHost::Connection& BasicHost::admit(ClientId client, const Address& address, Duration timeout,
                                        ByteView user_data) {
    if (Connection* rival = find(address)) remove(*rival, DisconnectReason::replaced);
    if (Connection* rival = find(client)) hang_up(*rival, DisconnectReason::replaced);

    const auto vacant = std::ranges::find(slots_, false, &Connection::live);
    const auto slot = static_cast<std::size_t>(vacant - slots_.begin());
    *vacant = {.live = true,
               .slot = slot,
               .client = client,
               .timeout = timeout,
               .stats = {.address = address, .last_heard = now_},
               .last_sent = now_,
               .paid_until = now_};
    slot_by_address_[address] = slot;
    slot_by_client_[client] = slot;

    events_.add({.kind = HostEvent::Kind::connected, .client = client, .bytes = user_data});
    if (options_.log.wants(LogLevel::info)) {
        options_.log.write(LogLevel::info, {name_of(client, address), ": connected"});
    }
    return *vacant;
}

void BasicHost::say_goodbye(Connection& connection) {
    for (int i = 0; i < goodbye_copies; ++i) transmit(connection, Carried::goodbye, {});
}

void BasicHost::report_end(ClientId client, const Address& address, DisconnectReason reason) {
    events_.add({.kind = HostEvent::Kind::disconnected, .client = client, .reason = reason});
    const bool orderly = reason == DisconnectReason::closed_here || reason == DisconnectReason::closed_there;
    const LogLevel level = orderly ? LogLevel::info : LogLevel::warning;
    if (options_.log.wants(level))
        options_.log.write(level, {name_of(client, address), ": ", describe(reason)});
}

BasicHost::Connection* BasicHost::find(const Address& address) {
    const auto found = slot_by_address_.find(address);
    return found == slot_by_address_.end() ? nullptr : &slots_[found->second];
}

BasicHost::Connection* BasicHost::find(ClientId client) {
    const auto found = slot_by_client_.find(client);
    return found == slot_by_client_.end() ? nullptr : &slots_[found->second];
}

bool BasicHost::is_connected_at(ClientId client, const Address& address) {
    const Connection* connection = find(address);
    return connection != nullptr && connection->client == client && is_lively(*connection);
}

bool BasicHost::is_lively(const Connection& connection) const {
    return now_ - connection.stats.last_heard < options_.replace_after;
}

std::string BasicHost::name_of(ClientId client, const Address& address) const {
    std::string name = end_ == End::server ? "client " : "server";
    if (end_ == End::server) name += std::to_string(client);
    return name.append(" at ").append(to_string(address));
}

void BasicHost::count_junk(Junk kind, const Address& from) {
    const auto index = static_cast<std::size_t>(kind);
    ++stats_.junk[index];

    // An operator wants to know why a player cannot get in, but a flood must not fill the log.
    const bool keeps_player_out = kind == Junk::foreign || kind >= Junk::token_expired;
    const LogLevel level = keeps_player_out ? LogLevel::info : LogLevel::debug;
    if (now_ < quiet_until_[index] || !options_.log.wants(level)) return;
    quiet_until_[index] = now_ + junk_log_interval;
    options_.log.write(level, {"dropped a datagram from ", to_string(from), ": ", to_string(kind), " (",
                               std::to_string(stats_.junk[index]), " so far)"});
}

void BasicHost::run_timers() {
    for (Connection& connection : slots_) {
        if (!connection.live) continue;
        if (now_ - connection.stats.last_heard >= connection.timeout) {
            // With no goodbye, which the other end would take for a choice.
            remove(connection, DisconnectReason::timed_out);
        } else if (now_ - connection.last_sent >= options_.keep_alive) {
            transmit(connection, Carried::keep_alive, {});
        }
    }
}

void BasicHost::hang_up(Connection& connection, DisconnectReason reason) {
    say_goodbye(connection);
    remove(connection, reason);
}

void BasicHost::remove(Connection& connection, DisconnectReason reason) {
    connection.live = false;
    slot_by_address_.erase(connection.stats.address);
    slot_by_client_.erase(connection.client);
    report_end(connection.client, connection.stats.address, reason);
}

} // namespace timewarp::detail
