// A game whose systems use an entt::registry, predicted by a client and corrected by a server.

#include "expect.hpp"

#include <timewarp/adapters/entt.hpp>
#include <timewarp/timewarp.hpp>

#include <map>
#include <stdexcept>

namespace {

namespace tw = timewarp;
using namespace std::chrono_literals;

struct Pad {
    bool fire = false;
    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(fire)); }
};

struct Position {
    float x = 0;
    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(x)); }
};

struct Bullet {
    float speed = 0;
    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(speed)); }
};

struct Reloading {};

constexpr tw::Entity gunner = tw::Entity::from_id(1);

// [systems]
void shoot(tw::World& world, const tw::Step& step) {
    tw::EnttScene& scene = step.local<tw::EnttScene>();
    entt::registry& registry = scene.registry();
    const entt::entity gun = scene.handle(gunner);
    if (step.frame() % 4 == 0) registry.remove<Reloading>(gun);
    if (!step.input<Pad>(0).fire || registry.all_of<Reloading>(gun)) return;

    const entt::entity bullet = registry.create();
    registry.emplace<tw::Entity>(bullet, world.spawn_by(gunner)); // the same id on client and server
    registry.emplace<Position>(bullet, registry.get<Position>(gun));
    registry.emplace<Bullet>(bullet, 20.0F);
    registry.emplace<Reloading>(gun);
}

void fly(tw::World& world, const tw::Step& step) {
    entt::registry& registry = step.local<tw::EnttScene>().registry();
    for (const auto [handle, position, bullet] : registry.view<Position, const Bullet>().each()) {
        position.x += bullet.speed * world.random().between(0.5F, 1.5F) * step.dt();
        if (position.x > 10) registry.destroy(handle);
    }
}
// [/systems]

/// What no client can foresee: the gunner is pushed back, and a stray bullet comes.
void storm(tw::World&, const tw::Step& step) {
    if (step.frame() % 50 != 0) return;
    tw::EnttScene& scene = step.local<tw::EnttScene>();
    scene.registry().get<Position>(scene.handle(gunner)).x -= 1;
    const entt::entity stray = scene.registry().create();
    scene.registry().emplace<Position>(stray);
    scene.registry().emplace<Bullet>(stray, 8.0F);
}

tw::Game make_game() {
    // [game]
    tw::Game game({.tick_rate = 60, .max_players = 1});
    game.input<Pad>();
    game.component<Position>("Position", {.log_corrections = true});
    game.component<Bullet>("Bullet");
    game.component<Reloading>("Reloading");
    tw::mirror_in_entt<Position, Bullet, Reloading>(game);

    game.setup([](tw::World& world) { world.spawn_as(gunner, Position{}); });
    game.system("shoot", shoot);
    game.system("fly", fly);
    game.system("storm", storm, {.authority_only = true});
    // [/game]
    return game;
}

using Picture = std::map<tw::Entity, float>;

Picture draw(const tw::Timeline& timeline) {
    Picture picture;
    // [draw]
    const entt::registry& registry = timeline.local<tw::EnttScene>().registry();
    for (const auto [handle, entity, position] : registry.view<tw::Entity, Position>().each()) {
        picture[entity] = position.x;
    }
    // [/draw]
    return picture;
}

bool registry_equals_world(const tw::Timeline& timeline) {
    Picture picture;
    timeline.world().each<Position>([&](tw::Entity e, const Position& position) { picture[e] = position.x; });
    const entt::registry& registry = timeline.local<tw::EnttScene>().registry();
    return picture == draw(timeline) && registry.view<Position>().size() == picture.size() &&
           registry.view<Reloading>().size() == timeline.world().entities<Reloading>().size();
}

void play_online() {
    tw::SimulatedNetwork network;
    tw::Transport& hub = network.add_endpoint();
    tw::Transport& home = network.add_endpoint({.round_trip = 100ms, .jitter = 10ms, .loss_percent = 5});
    const auto server_host = tw::make_plain_server(hub);
    const auto client_host = tw::make_plain_client(home, hub.local_address(), 1);
    const tw::Game game = make_game();
    tw::Server server(game, *server_host);
    tw::Client client(game, *client_host);

    std::map<tw::Frame, Picture> truth;
    std::map<tw::Frame, Picture> predicted;
    std::size_t corrections = 0;
    bool mirrored = true;
    for (tw::Time now; now < tw::Time(10s); now += 5ms) {
        network.advance_to(now);
        server.update(now);
        truth[server.timeline().frame()] = draw(server.timeline());

        client.set_input(0, Pad{.fire = now.time_since_epoch() % 2s < 1s});
        client.update(now);
        if (!client.has_timeline()) continue;
        predicted[client.timeline().frame()] = draw(client.timeline());
        corrections += client.timeline().corrections<Position>().size();
        mirrored = mirrored && registry_equals_world(client.timeline());
    }

    std::size_t right = 0;
    for (const auto& [frame, picture] : truth) right += picture.size() > 1 && predicted[frame] == picture;
    std::cout << right << " frames with bullets were predicted exactly; " << corrections << " corrections.\n";
    expect(right > 300, "the client's registry foretells the server's");
    expect(corrections > 0, "the server corrects it");
    expect(mirrored, "the registry equals the world after every update");
}

/// Fires for 60 frames, and tries again if a frame throws.
bool fire_at_will(tw::Timeline& timeline) {
    bool threw = false;
    if (timeline.set_input(1, 0, Pad{.fire = true}) != tw::Status::ok) return threw;
    while (timeline.frame() < 60) {
        try {
            timeline.advance();
        } catch (const std::runtime_error&) {
            threw = true;
        }
    }
    return threw;
}

void survive_a_throw() {
    tw::Game game = make_game();
    tw::Timeline calm(game);
    bool tripped = false;
    game.system("trip", [&](tw::World&, const tw::Step& step) {
        if (step.frame() == 50 && !std::exchange(tripped, true)) throw std::runtime_error("tripped");
    });
    tw::Timeline troubled(game);
    expect(!fire_at_will(calm) && fire_at_will(troubled) && draw(troubled) == draw(calm) &&
               registry_equals_world(troubled),
           "a frame that throws leaves nothing behind in the registry");
}

} // namespace

int main() {
    play_online();
    survive_a_throw();
    // Each bullet draws a random number, so this fails unless a replay visits them in the same order.
    const tw::SyncTestResult result = tw::sync_test<Pad>(make_game());
    std::cout << result << '\n';
    expect(static_cast<bool>(result), "the sync test passes");
}
