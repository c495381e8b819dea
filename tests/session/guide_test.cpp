#include "session/arena.hpp"

namespace guide_test {

// The code in docs/client-server.md and docs/lean.md.

using namespace yard;

TEST_CASE("the guide's server and client play and chat and have a rematch") {
    tw::SimulatedNetwork network;
    tw::Transport& hub = network.add_endpoint();
    const auto server_host = tw::make_plain_server(hub);
    const auto client_host =
        tw::make_plain_client(network.add_endpoint({.round_trip = 80ms}), hub.local_address(), 1);
    const tw::Game game = make_game();
    const auto read_pad = [] { return Pad{.x = 127}; };
    std::vector<std::string> shown;
    const auto show = [&](const std::string& text) { shown.push_back(text); };
    int drawn_x = 0;
    const auto draw = [&](const tw::World& world, double) {
        if (const Runner* ours = world.find<Runner>(runner(0))) drawn_x = ours->x;
    };

    // [make]
    tw::Server server(game, *server_host, {.match = {.seed = 7, .config = tw::encode(Config{.rocks = 3})}});
    tw::Client client(game, *client_host, {.join_data = tw::encode(Team{2})});
    // [/make]

    // [validate]
    server.validate_inputs<Pad>([](tw::Player, Pad& pad) {
        pad.x = std::clamp<std::int8_t>(pad.x, -100, 100);
        return true;
    });
    // [/validate]

    const auto run = [&](tw::Duration time) {
        for (const tw::Time end = network.now() + time; network.now() < end;) {
            const tw::Time now = network.now() + 10ms;
            network.advance_to(now);
            // [server-loop]
            server.update(now);
            for (const tw::Message& message : server.messages()) {
                const std::optional<Chat> chat = message.as<Chat>();
                if (chat && server.broadcast(*chat) != tw::Status::ok) show("A client missed some chat.");
            }
            // [/server-loop]
            // [client-loop]
            for (const tw::Player player : client.players()) client.set_input(player, read_pad());
            client.update(now);
            for (const tw::ClientEvent& event : client.events()) {
                if (event.kind == tw::ClientEvent::Kind::ended) show(event.text);
            }
            if (client.has_timeline()) draw(client.timeline().world(), client.fraction());
            // [/client-loop]
            for (const tw::Message& message : client.messages()) show(message.as<Chat>()->text);
        }
    };
    run(2s);
    CHECK(drawn_x > 5000);
    CHECK(server.timeline().world().get<Runner>(runner(0)).x % 100 == 0);
    REQUIRE_OK(client.send(Chat{"again?"}));
    run(200ms);

    server.start_match({.seed = 8});
    run(400ms);
    CHECK(drawn_x < 5000);
    server.close();
    run(100ms);
    CHECK(shown == std::vector<std::string>{"again?", "the server closed the connection"});
}

TEST_CASE("the guide's lean client names what it got wrong") {
    tw::SimulatedNetwork network;
    tw::Transport& hub = network.add_endpoint();
    const auto server_host = tw::make_plain_server(hub);
    const auto client_host = tw::make_plain_client(network.add_endpoint(), hub.local_address(), 1);
    const tw::Game game = make_game();
    std::string shown;
    const auto show = [&](const std::string& text) { shown += text; };

    // [lean]
    tw::Server server(game, *server_host, {.replication = tw::Replication::lean});
    // [/lean]
    tw::Client client(game, *client_host);
    for (tw::Time now; now < tw::Time(2s); now += 10ms) {
        network.advance_to(now);
        server.update(now);
        client.update(now);
        if (now == tw::Time(1s)) client.timeline().edit().set(door, Door{.value = 1});
        // [desync]
        for (const tw::ClientEvent& event : client.events()) {
            if (event.desync) show(to_string(*event.desync));
        }
        // [/desync]
    }
    CHECK(shown.find("of entity 900: 1 (here), 0 (server)") != std::string::npos);
}

} // namespace guide_test
