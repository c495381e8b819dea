// Your own netcode: two bare timelines, joined by ENet on loopback. Inputs go up, and snapshots come down.

#include "expect.hpp"

#include <timewarp/codec/encode.hpp>
#include <timewarp/game/game.hpp>
#include <timewarp/rollback/timeline.hpp>

#include <enet/enet.h>

#include <memory>

namespace {

namespace tw = timewarp;

struct Pad {
    std::int8_t x = 0;
    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(x)); }
};

struct Position {
    float x = 0;
    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(x)); }
};

struct InputPacket {
    tw::Frame frame = 0;
    Pad pad;
    template <class Archive> void serialize(Archive& archive) { archive(frame, pad); }
};

constexpr tw::Entity runner = tw::Entity::from_id(1);

/// How far the client runs ahead. A real game measures the round trip for this.
constexpr tw::Frame lead = 6;

tw::Game make_game() {
    tw::Game game({.tick_rate = 60, .max_players = 1});
    game.input<Pad>();
    game.component<Position>("Position", {.log_corrections = true});
    game.setup([](tw::World& world) { world.spawn_as(runner, Position{}); });
    game.system("run", [](tw::World& world, const tw::Step& step) {
        world.modify<Position>(runner).x += static_cast<float>(step.input<Pad>(0).x) * step.dt();
    });
    const auto gust = [](tw::World& world, const tw::Step& step) {
        if (step.frame() % 50 == 0) world.modify<Position>(runner).x -= 1;
    };
    game.system("gust", gust, {.authority_only = true});
    return game;
}

/// One end of an ENet connection.
class Link {
public:
    /// Listens on loopback, on a port that the system picks.
    Link() : host_(nullptr, enet_host_destroy) {
        ENetAddress address{};
        enet_address_set_host_ip(&address, "127.0.0.1");
        host_.reset(enet_host_create(&address, 1, 1, 0, 0));
        expect(host_ != nullptr, "a socket is open");
    }

    void connect(const Link& other) { enet_host_connect(host_.get(), &other.host_->address, 1, 0); }
    [[nodiscard]] bool connected() const { return host_->connectedPeers > 0; }

    void send(tw::ByteView bytes, enet_uint32 flags) {
        enet_host_broadcast(host_.get(), 0, enet_packet_create(bytes.data(), bytes.size(), flags));
        enet_host_flush(host_.get());
    }

    /// Calls `take` with each packet, until none has come for a millisecond.
    template <class Take> void receive(Take take) {
        for (ENetEvent event; enet_host_service(host_.get(), &event, 1) > 0;) {
            if (event.type != ENET_EVENT_TYPE_RECEIVE) continue;
            take(std::as_bytes(std::span(event.packet->data, event.packet->dataLength)));
            enet_packet_destroy(event.packet);
        }
    }

private:
    std::unique_ptr<ENetHost, decltype(&enet_host_destroy)> host_;
};

// [server]
void tick_server(tw::Timeline& timeline, Link& link) {
    link.receive([&](tw::ByteView bytes) {
        const std::optional<InputPacket> input = tw::decode<InputPacket>(bytes);
        if (input) std::ignore = timeline.set_input(input->frame, 0, input->pad); // refused if too late
    });
    timeline.advance();
    std::ignore = timeline.confirm(timeline.frame()); // so that the server never rewinds
    link.send(timeline.snapshot(timeline.frame())->encode(), 0);
}
// [/server]

// [client]
void tick_client(tw::Timeline& timeline, Link& link, Pad pad) {
    link.receive([&](tw::ByteView bytes) {
        tw::Snapshot snapshot = timeline.blank_snapshot();
        if (snapshot.decode(bytes) == tw::Status::ok) std::ignore = timeline.insert(std::move(snapshot));
    });
    const InputPacket input{timeline.frame() + 1, pad};
    std::ignore = timeline.set_input(input.frame, 0, input.pad);
    link.send(tw::encode(input).bytes(), ENET_PACKET_FLAG_RELIABLE);
    timeline.advance();
}
// [/client]

void play() {
    Link server_link;
    Link client_link;
    client_link.connect(server_link);
    for (int tries = 0; tries < 2000 && !(server_link.connected() && client_link.connected()); ++tries) {
        client_link.receive([](tw::ByteView) {});
        server_link.receive([](tw::ByteView) {});
    }
    expect(server_link.connected() && client_link.connected(), "ENet has connected");

    const tw::Game game = make_game();
    tw::Timeline server(game);
    tw::Timeline client(game, {.window = 30, .role = tw::Role::client});
    while (server.frame() < 180) {
        tick_client(client, client_link, Pad{static_cast<std::int8_t>(client.frame() / 20)});
        if (client.frame() > lead) tick_server(server, server_link);
    }

    std::cout << client.stats().rollbacks << " rollbacks replayed " << client.stats().resimulated_frames
              << " frames.\n";
    expect(server.world().get<Position>(runner).x > 5, "the client's inputs moved the server's runner");
    expect(client.stats().corrections == 3, "each of three gusts caused a correction, and nothing else did");
    expect(client.checksum(180) == server.checksum(180), "the client foretold the server's last frame");
}

} // namespace

int main() {
    expect(enet_initialize() == 0, "ENet has started");
    play();
    enet_deinitialize();
}
