// One server or client, fed all that its host gave it in a real match. The scenario says which of the
// match's machines it is, and which match.

#include "fuzz/game.hpp"

#include <timewarp/codec/encode.hpp>
#include <timewarp/session/client.hpp>
#include <timewarp/session/server.hpp>

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>
#include <tuple>

namespace fuzz::client_server {
namespace {

using Event = tw::HostEvent;

enum Role : std::uint8_t { server, player, adaptable, watcher, other_game, roles };

/// Bits of a match. A crowded one has more than fits a packet, and a rematch.
enum Match : std::uint8_t { crowded = 1, lean = 2, matches = 4 };

/// A tag is the kind of a host's event, or an update, and then the client that it is about.
constexpr int tags = 4;
constexpr std::uint8_t update_tag = tags - 1;
constexpr std::size_t payload_bytes = 700;

/// Keeps a host's promises, whatever the script says.
class ScriptedHost final : public tw::Host {
public:
    void add(Event event) {
        event.bytes = event.bytes.first(std::min(event.bytes.size(), payload_bytes));
        if (connected_.contains(event.client) == (event.kind == Event::Kind::connected)) return;
        if (event.kind == Event::Kind::payload && event.bytes.empty()) return;
        if (event.kind == Event::Kind::connected) connected_.insert(event.client);
        if (event.kind == Event::Kind::disconnected) connected_.erase(event.client);
        waiting_.push_back(event);
    }

    void update(tw::Time) override { events_ = std::exchange(waiting_, {}); }
    [[nodiscard]] std::span<const Event> events() const override { return events_; }

    tw::Status send(tw::ClientId to, tw::ByteView payload) override {
        require(!payload.empty() && payload.size() <= payload_bytes, "a session's packets fit its host");
        if (!connected_.contains(to)) return tw::Status::not_connected;
        if (on_send) on_send(to, payload);
        return tw::Status::ok;
    }

    void disconnect(tw::ClientId client) override {
        add({Event::Kind::disconnected, client, {}, tw::DisconnectReason::closed_here});
    }

    void close() override {
        while (!connected_.empty()) disconnect(*connected_.begin());
    }

    [[nodiscard]] bool is_server() const override { return server_end; }
    [[nodiscard]] std::size_t max_payload() const override { return payload_bytes; }
    [[nodiscard]] std::size_t overhead() const override { return tw::udp_header_bytes; }
    [[nodiscard]] tw::HostStats stats() const override { return {}; }
    [[nodiscard]] std::optional<tw::ConnectionStats> connection(tw::ClientId) const override { return {}; }

    std::function<void(tw::ClientId, tw::ByteView)> on_send;
    bool server_end = false;

private:
    std::set<tw::ClientId> connected_;
    std::vector<Event> waiting_;
    std::vector<Event> events_;
};

const tw::Game& game_for(Role role) {
    static const tw::Game usual = make_game({.max_view_lag = 2});
    static const tw::Game wrong = make_game({.max_view_lag = 2, .faulty_from = 14, .faulty_to = 26});
    static const tw::Game other = make_game({.players = 3});
    if (role == adaptable || role == other_game) return other;
    return role == player ? wrong : usual;
}

class Machine {
public:
    explicit Machine(int scenario)
        : role_(static_cast<Role>(scenario % roles)), match_(static_cast<Match>(scenario / roles % matches)) {
        host.server_end = role_ == server;
        if (role_ == server) {
            server_.emplace(game_for(role_), host, server_options());
        } else {
            client_.emplace(game_for(role_), host, client_options());
        }
    }

    /// The item's bytes must last until the next update.
    void take(const Item& item) {
        if (item.tag % tags == update_tag) return update(gap_for(item.tag));
        const auto kind = static_cast<Event::Kind>(item.tag % tags);
        // A client's host makes one connection.
        if (client_ && kind == Event::Kind::connected && std::exchange(dialled_, true)) return;
        const auto reason =
            item.tag < 128 ? tw::DisconnectReason::closed_there : tw::DisconnectReason::timed_out;
        host.add(
            {kind, server_ ? tw::ClientId{item.tag} / tags % roles : tw::the_server, item.bytes, reason});
    }

    /// Whether it has come through all that its role has in the real match.
    [[nodiscard]] bool went_far() const {
        if (server_) return messages_ > 0 && server_->stats().inputs.simulated > 0;
        if (role_ == other_game) return client_->state() == tw::ClientState::ended;
        return messages_ > 0 && client_->stats().final_frames > 0 && client_->stats().link.malformed == 0;
    }

    ScriptedHost host;

private:
    tw::ServerOptions server_options() {
        tw::ServerOptions options;
        options.match.config =
            tw::encode(Config{static_cast<std::uint8_t>((match_ & crowded) != 0 ? 90 : 1)});
        options.hold_seats_for = 5 * tick;
        options.replication = (match_ & lean) != 0 ? tw::Replication::lean : tw::Replication::state;
        options.on_tick = [this](tw::Frame frame) {
            meddle(server_->timeline());
            if ((match_ & crowded) == 0 || frame != 10) return;
            std::ignore = server_->timeline().command(frame, Label{std::string(payload_bytes, 'x')});
        };
        return options;
    }

    tw::ClientOptions client_options() {
        tw::ClientOptions options{.player_count = role_ == watcher     ? 0
                                                  : role_ == adaptable ? 2
                                                                       : 1,
                                  .join_data = tw::encode(Label{"name"})};
        if (role_ == adaptable) options.game_for = [](const tw::GameOptions&) { return game_for(server); };
        options.on_tick = [this](tw::Frame frame) {
            client_->set_view_time(static_cast<double>(frame) - 1.5);
            for (const tw::Player seat : client_->players()) client_->set_input(seat, pad_for(seat, frame));
        };
        return options;
    }

    void update(tw::Duration gap) {
        now_ += gap;
        ++updates_;
        if (server_) {
            if (updates_ == 12) std::ignore = server_->broadcast(Label{"news"});
            if (updates_ == 24 && (match_ & crowded) != 0) server_->start_match({.seed = 1});
            if (updates_ == 28) server_->kick(watcher, "bye");
            update(*server_);
            check_state(server_->timeline());
        } else {
            if (updates_ == 12) std::ignore = client_->send(Label{"chat"});
            update(*client_);
            if (client_->has_timeline()) check_state(client_->timeline());
        }
    }

    template <class Session> void update(Session& session) {
        session.update(now_);
        std::ignore = session.stats();
        std::ignore = session.next_tick();
        for (const tw::Message& message : session.messages()) {
            require(std::isfinite(message.as<Label>().value().size), "a message is finite");
            ++messages_;
        }
    }

    Role role_;
    Match match_;
    tw::Time now_{};
    int updates_ = 0;
    int messages_ = 0;
    bool dialled_ = false;
    std::optional<tw::Server> server_;
    std::optional<tw::Client> client_;
};

bool run(const Script& script) {
    Machine machine(script.scenario);
    for (const Item& item : script.items) machine.take(item);
    return machine.went_far();
}

void record_match(std::vector<Script>& all, Match match) {
    std::array<std::deque<Item>, roles> heard; // Whose items never move.
    std::deque<Machine> machines;
    const auto give = [&](std::size_t to, int kind, std::size_t about, tw::ByteView bytes) {
        machines[to].take(
            heard[to].emplace_back(Item{static_cast<std::uint8_t>(kind + tags * about), copy_of(bytes)}));
    };
    int sent = 0;
    for (std::size_t role = 0; role < roles; ++role) {
        machines.emplace_back(role + std::size_t{roles} * match).host.on_send =
            [&, role](tw::ClientId to, tw::ByteView bytes) {
                const bool lost = ++sent % 23 == 0;
                if (!lost) give(to, static_cast<int>(Event::Kind::payload), role, bytes);
            };
        if (role == server) continue;
        give(server, static_cast<int>(Event::Kind::connected), role, {});
        give(role, static_cast<int>(Event::Kind::connected), server, {});
    }
    for (int step = 0; step < 34; ++step) {
        for (std::size_t role = 0; role < roles; ++role) give(role, update_tag, 0, {});
    }
    for (std::size_t role = 0; role < roles; ++role) {
        all.push_back({static_cast<std::uint8_t>(role + std::size_t{roles} * match),
                       {heard[role].begin(), heard[role].end()}});
    }
}

std::vector<Script> seeds() {
    std::vector<Script> all;
    for (std::uint8_t match = 0; match < matches; ++match) record_match(all, Match{match});
    return all;
}

} // namespace
} // namespace fuzz::client_server

const fuzz::Target fuzz::client_server_target{"client-server", client_server::seeds, client_server::run};
