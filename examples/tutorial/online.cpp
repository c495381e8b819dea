#include "rules.hpp"

#include <timewarp/asio/udp_transport.hpp>
#include <timewarp/secure/secure_host.hpp>

#include <iostream>
#include <random>
#include <thread>

tw::Time now() {
    return std::chrono::steady_clock::now();
}

int fail(std::string_view why) {
    std::cerr << why << '\n';
    return 1;
}

int serve() {
    auto socket = tw::UdpTransport::open({.bind = "127.0.0.1", .port = 0}); // 0: any that is free
    if (!socket) return fail(socket.error());
    std::cout << "Listening on " << to_string(socket->local_address()) << '\n' << std::flush;
    const auto host = tw::make_open_server(*socket);
    tw::Server server(make_game(), *host);
    for (;;) {
        server.update(now());
        for (const tw::ServerEvent& event : server.events()) {
            std::cout << to_string(event) << '\n';
            if (event.kind == tw::ServerEvent::Kind::left && server.clients().empty()) return 0;
        }
        socket->wait(server.next_tick() - now());
    }
}

void draw(const tw::Smoothed<float>& places) {
    std::string track(static_cast<std::size_t>(track_length) + 1, '.');
    places.each([&](tw::Entity entity, float x) {
        const auto column = static_cast<std::size_t>(std::clamp(x, 0.0F, track_length));
        track[column] = entity == coin ? '$' : static_cast<char>('A' + entity.id());
    });
    std::cout << '\r' << track << std::flush;
}

int play(std::string_view server) {
    const auto address = tw::resolve(server);
    if (!address) return fail(address.error());
    auto socket = tw::UdpTransport::open_for(*address);
    if (!socket) return fail(socket.error());
    const auto host = tw::make_open_client(*socket, *address, /*id=*/std::random_device()());
    tw::Client client(make_game(), *host);
    tw::Presenter presenter;
    const auto places = presenter.smooth(&Position::x);
    for (int coins = 0; coins < 5; std::this_thread::sleep_for(10ms)) {
        const tw::Time time = now();
        steer(client);
        client.update(time);
        for (const tw::ClientEvent& event : client.events()) {
            if (event.kind == tw::ClientEvent::Kind::ended) return fail(event.text);
        }
        presenter.update(client, time);
        presenter.each_effect<Chime>([&](const tw::Effect<Chime>& chime) {
            const bool ours = chime.value.player == client.players().front();
            if (ours && chime.phase == tw::EffectPhase::confirmed) ++coins;
        });
        draw(places);
    }
    client.close();
    std::cout << "\nThe server has confirmed five coins.\n";
    return 0;
}

int main(int argc, char** argv) {
    if (argc == 2 && argv[1] == std::string_view("server")) return serve();
    if (argc == 3 && argv[1] == std::string_view("client")) return play(argv[2]);
    return fail("usage: online server | online client HOST:PORT");
}
