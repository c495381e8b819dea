// The seed of a networked game: a server and a predicting client, each a process, over UDP on loopback.
//
//   online server             prints its address, and serves until its players have left
//   online client HOST:PORT   runs right until the server has confirmed that it got there

#include <timewarp/asio/udp_transport.hpp>
#include <timewarp/secure/secure_host.hpp>
#include <timewarp/timewarp.hpp>

#include <iostream>
#include <random>
#include <thread>

namespace {

namespace tw = timewarp;
using namespace std::chrono_literals;

struct Pad {
    std::int8_t x = 0;
    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(x)); }
};

struct Position {
    float x = 0;
    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(x)); }
};

constexpr float finish_line = 10;

tw::Entity runner(tw::Player player) {
    return tw::Entity::from_id(player);
}

tw::Game make_game() {
    tw::Game game({.tick_rate = 60, .max_players = 4});
    game.input<Pad>();
    game.component<Position>("Position");
    game.system("run", [](tw::World& world, const tw::Step& step) {
        for (tw::Player player = 0; player < step.max_players(); ++player) {
            if (step.left(player)) world.despawn(runner(player));
            if (step.joined(player)) world.spawn_as(runner(player), Position{});
            if (!world.alive(runner(player))) continue;
            const float speed = 10.0F * static_cast<float>(step.input<Pad>(player).x);
            world.modify<Position>(runner(player)).x += speed * step.dt();
        }
    });
    return game;
}

tw::Time now() {
    return std::chrono::steady_clock::now().time_since_epoch();
}

int give_up(std::string_view why) {
    std::cerr << "online: " << why << '\n';
    return 1;
}

int serve() {
    tw::Result<tw::UdpTransport> socket = tw::UdpTransport::open({.bind = "127.0.0.1"});
    if (!socket) return give_up(socket.error());
    std::cout << "Listening on " << to_string(socket->local_address()) << '\n' << std::flush;

    const auto host = tw::make_open_server(*socket); // To ship, use make_secure_server.
    tw::Server server(make_game(), *host);
    for (;;) {
        server.update(now());
        for (const tw::ServerEvent& event : server.events()) {
            std::cout << "Client " << event.client << ": " << to_string(event.kind) << '\n';
            if (event.kind == tw::ServerEvent::Kind::left && server.clients().empty()) return 0;
        }
        socket->wait(server.next_tick() - now());
    }
}

int play(std::string_view server) {
    const tw::Result<tw::Address> address = tw::resolve(server);
    if (!address) return give_up(address.error());
    tw::Result<tw::UdpTransport> socket = tw::UdpTransport::open_for(*address);
    if (!socket) return give_up(socket.error());

    const auto host = tw::make_open_client(*socket, *address, std::random_device()());
    tw::Client client(make_game(), *host);
    for (;; std::this_thread::sleep_for(8ms)) { // where a game would draw
        client.update(now());
        for (const tw::ClientEvent& event : client.events()) {
            if (event.kind == tw::ClientEvent::Kind::ended) return give_up(event.text);
        }
        for (const tw::Player player : client.players()) {
            client.set_input(player, Pad{.x = 1});
            const tw::Timeline& timeline = client.timeline();
            const auto confirmed =
                timeline.history<Position>().at(timeline.confirmed_frame(), runner(player));
            if (!confirmed || confirmed->x < finish_line) continue;
            std::cout << "Confirmed: x = " << confirmed->x
                      << ". Predicted: x = " << timeline.world().get<Position>(runner(player)).x << ".\n";
            client.close();
            return 0;
        }
    }
}

} // namespace

int main(int argc, char** argv) {
    if (argc == 2 && argv[1] == std::string_view("server")) return serve();
    if (argc == 3 && argv[1] == std::string_view("client")) return play(argv[2]);
    std::cerr << "usage: online server | online client HOST:PORT\n";
    return 2;
}
