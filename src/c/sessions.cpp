#include "c/handles.hpp"

#include <timewarp/asio/udp_transport.hpp>
#include <timewarp/secure/secure_host.hpp>
#include <timewarp/session/client.hpp>
#include <timewarp/session/server.hpp>

#include <optional>

namespace timewarp::detail::c {
namespace {

std::shared_ptr<const Types> put_to_use(const tw_game& game) {
    game.in_use = true;
    return game.types;
}

/// Points a session's one handle at its timeline, which an update may have replaced.
const tw_timeline* show(tw_timeline& handle, const Timeline& timeline, const Types& types) {
    handle = {&timeline, {.read = &timeline.world(), .types = &types}};
    return &handle;
}

UdpTransport open_socket(const tw_server_options& options) {
    UdpOptions where{.port = options.port};
    if (options.bind != nullptr) where.bind = options.bind;
    return value_or_throw(UdpTransport::open(where));
}

std::unique_ptr<Host> make_host(Transport& socket, const tw_server_options& options) {
    SecureServerOptions secure;
    secure.host.protocol_id = options.protocol_id;
    if (options.key == nullptr) return make_open_server(socket, secure.host);

    secure.wall_clock = [seconds = required(options.unix_time, "unix_time")] {
        return UnixTime(std::chrono::seconds(seconds()));
    };
    if (options.public_address != nullptr) {
        secure.public_addresses.push_back(value_or_throw(resolve(options.public_address)));
    }
    const Key key = value_or_throw(Key::parse({reinterpret_cast<const char*>(options.key), Key::size}));
    return make_secure_server(socket, key, secure);
}

/// Where a client goes, and with what leave.
struct Destination {
    explicit Destination(const tw_client_options& options) {
        if ((options.server == nullptr) == (options.token == nullptr)) {
            fail("a client needs either `server` or `token` in its options. Give one of them.");
        }
        if (options.token != nullptr) {
            token = value_or_throw(
                ConnectToken::parse(std::as_bytes(std::span(options.token, options.token_size))));
        }
        address = token ? token->servers().front() : value_or_throw(resolve(options.server));
    }

    std::optional<ConnectToken> token;
    Address address;
};

} // namespace
} // namespace timewarp::detail::c

using namespace timewarp;
using namespace timewarp::detail::c;

struct tw_server {
    tw_server(const tw_game& game, const tw_server_options& options)
        : types(put_to_use(game)), socket(open_socket(options)), host(make_host(socket, options)),
          session(game.game, *host,
                  {.match = {.seed = options.seed},
                   .replication = options.lean ? Replication::lean : Replication::state}) {}

    std::shared_ptr<const Types> types;
    UdpTransport socket;
    std::unique_ptr<Host> host;
    Server session;
    mutable tw_timeline timeline;
};

struct tw_client {
    tw_client(const tw_game& game, const tw_client_options& options, const Destination& to)
        : types(put_to_use(game)), socket(value_or_throw(UdpTransport::open_for(to.address))),
          host(to.token
                   ? make_secure_client(socket, *to.token)
                   : make_open_client(socket, to.address, options.id, {.protocol_id = options.protocol_id})),
          session(game.game, *host) {}

    std::shared_ptr<const Types> types;
    UdpTransport socket;
    std::unique_ptr<Host> host;
    Client session;
    mutable tw_timeline timeline;
    std::optional<std::string> end_reason;
};

tw_server* tw_server_create(const tw_game* game, const tw_server_options* options) {
    return guarded([&] {
        return new tw_server(*required(game, "game"), options != nullptr ? *options : tw_server_options{});
    });
}

void tw_server_destroy(tw_server* server) {
    if (server != nullptr) guarded([&] { return server->session.close(), true; });
    delete server;
}

uint16_t tw_server_port(const tw_server* server) {
    return guarded([&] { return required(server, "server")->socket.local_address().port(); });
}

bool tw_server_update(tw_server* server, int64_t now) {
    return guarded([&] {
        required(server, "server")->session.update(Time(Duration(now)));
        return true;
    });
}

int64_t tw_server_next_tick(const tw_server* server) {
    return guarded(
        [&] { return required(server, "server")->session.next_tick().time_since_epoch().count(); });
}

const tw_timeline* tw_server_timeline(const tw_server* server) {
    return guarded([&] {
        const Timeline& timeline = required(server, "server")->session.timeline();
        return show(server->timeline, timeline, *server->types);
    });
}

tw_client* tw_client_create(const tw_game* game, const tw_client_options* options) {
    return guarded([&] {
        const tw_client_options chosen = options != nullptr ? *options : tw_client_options{};
        return new tw_client(*required(game, "game"), chosen, Destination(chosen));
    });
}

void tw_client_destroy(tw_client* client) {
    if (client != nullptr) guarded([&] { return client->session.close(), true; });
    delete client;
}

bool tw_client_update(tw_client* client, int64_t now) {
    return guarded([&] {
        required(client, "client")->session.update(Time(Duration(now)));
        for (const ClientEvent& event : client->session.events()) {
            if (event.kind == ClientEvent::Kind::ended) client->end_reason = event.text;
        }
        return true;
    });
}

const char* tw_client_end_reason(const tw_client* client) {
    return guarded([&] {
        const std::optional<std::string>& reason = required(client, "client")->end_reason;
        return reason ? reason->c_str() : nullptr;
    });
}

int32_t tw_client_player(const tw_client* client) {
    const auto seat = [&] {
        const std::span<const Player> players = required(client, "client")->session.players();
        return players.empty() ? -1 : players.front();
    };
    return guarded(seat, -1);
}

bool tw_client_set_input(tw_client* client, const void* input) {
    return guarded([&] {
        const Player player = tw_client_player(required(client, "client"));
        if (player < 0) detail::fail("the client has no seat. Wait until tw_client_player gives one.");
        const Status status =
            client->session.set_input(player, client->types->input(), required(input, "input"));
        if (status != Status::ok) detail::fail("the input was refused: ", to_string(status), ".");
        return true;
    });
}

const tw_timeline* tw_client_timeline(const tw_client* client) {
    return guarded([&] {
        const Client& session = required(client, "client")->session;
        return session.has_timeline() ? show(client->timeline, session.timeline(), *client->types) : nullptr;
    });
}

double tw_client_fraction(const tw_client* client) {
    return guarded([&] { return required(client, "client")->session.fraction(); });
}
