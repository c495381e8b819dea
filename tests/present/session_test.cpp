#include "present/scene.hpp"
#include "support/allocations.hpp"

#include <timewarp/net/plain_host.hpp>
#include <timewarp/net/simulated_network.hpp>
#include <timewarp/session/client.hpp>
#include <timewarp/session/server.hpp>

#include <map>
#include <set>

namespace session_test {

using namespace scene;

namespace {

constexpr tw::Duration draw_interval = 7ms;

/// A client who plays the hero over a bad link, against a rival on the server who runs at a steady speed.
struct Match {
    explicit Match(const tw::Game& rules = game())
        : server_host(tw::make_plain_server(server_socket)),
          client_host(tw::make_plain_client(
              network.add_endpoint({.round_trip = 100ms, .jitter = 10ms, .loss_percent = 5}),
              server_socket.local_address(), 1)),
          server(rules, *server_host), client(rules, *client_host) {
        REQUIRE(server.add_local_player({}, 1));
        REQUIRE_OK(server.set_input(1, Pad{.push = 1}));
    }

    /// Moves the time on by one draw, for all but the client.
    tw::Time wait() {
        network.advance_to(network.now() + draw_interval);
        server.update(network.now());
        return network.now();
    }

    template <class Draw> void play_to(tw::Frame frame, tw::Presenter& presenter, const Draw& draw) {
        while (server.timeline().frame() < frame) {
            client.update(wait());
            presenter.update(client, network.now());
            draw();
        }
    }

    tw::SimulatedNetwork network;
    tw::Transport& server_socket = network.add_endpoint();
    std::unique_ptr<tw::Host> server_host;
    std::unique_ptr<tw::Host> client_host;
    tw::Server server;
    tw::Client client;
};

/// Stands for a game's engine.
struct Engine {
    void make_sprite(tw::Entity entity) { REQUIRE(sprites.emplace(entity, 0).second); }
    void free_sprite(tw::Entity entity) { REQUIRE(sprites.erase(entity) == 1); }
    void move_sprite(tw::Entity entity, double x) { sprites.at(entity) = x; }
    void play_sound(std::uint64_t id, double) { REQUIRE(sounds.insert(id).second); }
    void stop_sound(std::uint64_t id) { REQUIRE(sounds.erase(id) == 1); }

    std::map<tw::Entity, double> sprites;
    std::set<std::uint64_t> sounds;
};

} // namespace

TEST_CASE("an engine keeps its sprites and sounds in step with a client") {
    Match match;
    tw::Client& client = match.client;
    Engine engine;

    // [set-up]
    tw::Presenter presenter;
    const tw::Smoothed<double> places = presenter.smooth(&Body::x);
    // [/set-up]
    while (match.server.timeline().frame() < 400) {
        const tw::Time now = match.wait();
        if (now == tw::Time(300 * draw_interval))
            REQUIRE_OK(client.set_input(0, Pad{.fire = true, .sound = 1}));
        if (client.has_timeline() && client.timeline().world().entities().size() == 3)
            client.set_input(0, Pad{});
        // [each-draw]
        client.update(now);
        presenter.update(client, now);

        for (const tw::Entity entity : presenter.vanished()) engine.free_sprite(entity);
        for (const tw::Entity entity : presenter.appeared()) engine.make_sprite(entity);
        places.each([&](tw::Entity entity, double x) { engine.move_sprite(entity, x); });
        presenter.each_effect<Shot>([&](const tw::Effect<Shot>& shot) {
            if (shot.phase == tw::EffectPhase::started) engine.play_sound(shot.id, shot.value.x);
            if (shot.phase == tw::EffectPhase::cancelled) engine.stop_sound(shot.id);
        });
        // [/each-draw]
    }
    CHECK(engine.sprites.size() == 3);
    CHECK(engine.sounds.size() == 1);
    CHECK(engine.sprites.at(rival) == doctest::Approx(presenter.predicted_time()));
}

TEST_CASE("the server's list starts a goal that the client missed and cancels one that it imagined") {
    // The goalkeeper, whom only the server runs, is in the way in frame 200 and out of it in frame 300.
    tw::Game rules = game();
    rules.system("keep goal",
                 [](tw::World& world, const tw::Step& step) {
                     if (step.frame() == 200) world.set(rival, Shield{});
                     if (step.frame() == 300) world.remove<Shield>(rival);
                 },
                 {.authority_only = true});
    rules.system("score", [](tw::World& world, const tw::Step& step) {
        if ((step.frame() == 200 || step.frame() == 300) && !world.has<Shield>(rival)) step.emit(1, Goal{});
    });

    Match match(rules);
    tw::Presenter presenter;
    std::vector<std::pair<tw::EffectPhase, tw::Frame>> heard;
    match.play_to(400, presenter, [&] {
        presenter.each_effect<Goal>(
            [&](const tw::Effect<Goal>& goal) { heard.emplace_back(goal.phase, goal.frame); });
    });
    using enum tw::EffectPhase;
    CHECK(heard == decltype(heard){{started, 200}, {cancelled, 200}, {started, 300}, {confirmed, 300}});
}

TEST_CASE("the server judges an aim by where the client drew its target") {
    Match match;
    tw::Client& client = match.client;
    // [from-confirmed]
    tw::Presenter presenter(
        {.from_confirmed = [](const tw::World&, tw::Entity entity) { return entity != hero; }});
    // [/from-confirmed]
    const tw::Smoothed<double> places = presenter.smooth(&Body::x);
    match.play_to(200, presenter, [] {});

    const double seen = places.at(rival).value();
    // [view]
    client.set_view_time(presenter.confirmed_time());
    // [/view]
    REQUIRE_OK(client.set_input(0, Pad{.aim = true}));
    match.play_to(260, presenter, [&] {
        if (client.timeline().world().get<Body>(hero).aimed_at != 0) REQUIRE_OK(client.set_input(0, Pad{}));
    });
    CHECK(seen < 195);
    CHECK(std::abs(match.server.timeline().world().get<Body>(hero).aimed_at - seen) < 0.004);
    CHECK(std::abs(client.timeline().world().get<Body>(hero).aimed_at - seen) < 0.004);
}

TEST_CASE("a warm presenter allocates nothing") {
    const auto allocations_of = [](bool presented) {
        tw::Timeline timeline(game(), {.role = tw::Role::client});
        tw::Presenter presenter(
            {.from_confirmed = [](const tw::World&, tw::Entity entity) { return entity == rival; }});
        presenter.smooth(&Body::x);
        presenter.smooth(&Pose::rotation);
        presenter.track<Shield>();
        std::size_t news = 0;
        const auto play = [&] {
            for (int i = 0; i < 200; ++i) {
                const tw::Frame frame = timeline.frame();
                const Pad pad{.push = 1, .sound = static_cast<std::uint8_t>(frame % 4)};
                std::ignore = timeline.set_input(frame - 3, 0, pad);
                std::ignore = frame % 2 == 0 ? timeline.insert_at(frame, hero, Shield{})
                                             : timeline.remove_at<Shield>(frame, hero);
                std::ignore = timeline.confirm(frame - 8);
                std::ignore = timeline.insert_effects(frame - 8, {});
                timeline.advance();
                if (!presented) continue;
                presenter.update(timeline, tw::Time(frame * tick), 0.5);
                presenter.each_effect<Shot>([&](const tw::Effect<Shot>&) { ++news; });
                news += presenter.appeared<Shield>().size();
            }
        };
        play();
        const std::uint64_t count = support::allocations_in(play);
        CHECK(timeline.stats().rollbacks > 300);
        CHECK((news > 600) == presented);
        return count;
    };
    CHECK(allocations_of(true) == allocations_of(false));
}

} // namespace session_test
