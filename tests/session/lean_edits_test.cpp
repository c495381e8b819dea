#include "session/lean_arena.hpp"

#include <timewarp/math/fixed.hpp>

#include <limits>
#include <set>

namespace lean_edits_test {

using namespace lean_arena;

namespace {

/// The game in which the authority alone jogs the first `count` rocks in every frame.
tw::Game jogged(const int& count, tw::Game game = make_game()) {
    const auto jog = [&count](tw::World& world, const tw::Step&) {
        for (int i = 0; i < count; ++i) ++world.modify<Rock>(prop(i)).words[0];
    };
    game.system("jog", jog, {.authority_only = true});
    return game;
}

struct Breeze {
    float speed = 0;
    template <class Archive> void serialize(Archive& archive) {
        archive(tw::quantised(speed, {.min = 0, .max = 1000, .step = 1}));
    }
};

struct Vane {
    float spin = 0;
    template <class Archive> void serialize(Archive& archive) {
        archive(tw::quantised(spin, {.min = 0, .max = 1000, .step = 1, .wire_only = true}));
    }
};

struct Puck {
    int x = 0;
    int speed = 7;
    int tag = 0;
    template <class Archive> void serialize(Archive& archive) {
        archive(tw::quantised(x, {.min = -100, .max = 100}), speed, tag);
    }
};

struct Lamps {
    int count = 0;
    std::array<bool, 16> lit{};
    int watts = 0;
    template <class Archive> void serialize(Archive& archive) {
        archive(tw::quantised(count, {.min = 0, .max = 6}));
        for (bool& lamp : std::span(lit).first(count)) archive(lamp);
        archive(watts);
    }
};

/// Its default is out of range, and its `load` counts on being given one.
struct Queue {
    int front = -1;
    std::vector<int> waiting{};
    template <class Archive> void save(Archive& archive) const {
        archive(tw::quantised(front, {.min = 0, .max = 7}), waiting);
    }
    template <class Archive> void load(Archive& archive) {
        std::vector<int> more;
        archive(tw::quantised(front, {.min = 0, .max = 7}), more);
        waiting.insert(waiting.end(), more.begin(), more.end());
    }
};

struct Orbit {
    tw::Fixed radius;
    int nudges = 0;
    template <class Archive> void serialize(Archive& archive) {
        archive(tw::quantised(radius, {.min = 0, .max = 1e9, .step = 1}), nudges);
    }
};

} // namespace

TEST_CASE("the server's edits reach a lean client with all that follows from them") {
    Arena arena(lean_match({.movers = 3, .rocks = 3}));
    Guest& guest = arena.join({.link = lossy(), .pad = restless});
    tw::Editor edit = arena.server->timeline().edit();
    const tw::Entity made = edit.spawn(Mover{{1, 2, 3}}, Scroll{noise(2000, 1)});
    edit.set_owner(prop(4), made);
    edit.set(prop(0), Mover{{7}});
    edit.remove<Mover>(prop(1));
    edit.set_resource(Ledger{.decreed = 9});
    edit.spawn(tw::OutsideRollback{}, Door{});
    arena.run(1s);
    CHECK(guest.world().get<Scroll>(made).words == noise(2000, 1));

    edit.despawn(made);
    edit.teleported(runner(0));
    arena.run(1s);
    CHECK(!guest.world().alive(prop(4)));
    check_exact(guest);
}

TEST_CASE("what an authority-only system changes is made at its place among the systems") {
    const auto game_with = [](bool secret_system) {
        tw::Game game = make_game();
        const auto draw = [](tw::World& world, const tw::Step& step) {
            if (step.frame() % 7 != 0) return;
            world.modify<Door>(door).value = world.random().between(1, 1000);
            world.spawn(Bullet{step.frame() + 3});
        };
        if (secret_system) game.system("draw", draw, {.authority_only = true});
        game.system("follow the draw", [](tw::World& world, const tw::Step&) {
            for (Mover& mover : world.column<Mover>())
                mover.words[0] += static_cast<std::uint32_t>(world.get<Door>(door).value);
        });
        return game;
    };
    Arena arena(lean_match({.movers = 300}, game_with(true)));
    Guest& guest = arena.join({.link = lossy(), .pad = restless});
    Guest& without_the_code = arena.join({.link = lossy(), .game = game_with(false)});
    arena.run(1s);
    CHECK(bytes_down_in(arena, guest, 2s) < 2 * 8000);
    CHECK(guest.world().get<Door>(door).value > 0);
    check_exact(guest);
    check_exact(without_the_code);
}

TEST_CASE("a change of under half a step by an authority-only system reaches the systems after it") {
    tw::Game game = make_game();
    game.resource<Breeze>("Breeze");
    const auto gust = [](tw::World& world, const tw::Step&) {
        world.modify_resource<Breeze>().speed += 0.375F;
    };
    game.system("gust on the server", gust, {.authority_only = true});
    game.system("gust everywhere", gust);
    Arena arena(lean_match({}, game));
    Guest& guest = arena.join({.link = lossy()});
    arena.run(3s);
    CHECK(guest.world().resource<Breeze>().speed > 100);
    check_exact(guest);
}

TEST_CASE("an authority-only system's least change of a large fixed-point field reaches the next system") {
    const tw::Fixed start(3e8);
    tw::Game game = make_game();
    game.resource<Orbit>("Orbit");
    const auto nudge = [start](tw::World& world, const tw::Step&) {
        world.modify_resource<Orbit>().radius = start + tw::Fixed::from_raw(1);
    };
    game.system("nudge", nudge, {.authority_only = true});
    game.system("count the nudges", [start](tw::World& world, const tw::Step&) {
        if (world.resource<Orbit>().radius > start) ++world.modify_resource<Orbit>().nudges;
    });
    Arena arena(lean_match({}, game));
    Guest& guest = arena.join({.link = lossy()});
    arena.run(3s);
    CHECK(guest.world().resource<Orbit>().nudges > 100);
    check_exact(guest);
}

TEST_CASE("an authority-only system's infinity or NaN in a quantised field arrives as its grid point") {
    using Limits = std::numeric_limits<float>;
    for (const float speed : {Limits::infinity(), Limits::quiet_NaN()}) {
        tw::Game game = make_game();
        game.resource<Breeze>("Breeze");
        game.resource<Vane>("Vane");
        const auto storm = [speed](tw::World& world, const tw::Step& step) {
            if (step.frame() % 60 >= 10) return;
            world.modify_resource<Breeze>().speed = speed;
            world.modify_resource<Vane>().spin = speed;
        };
        game.system("blow", [](tw::World& world, const tw::Step&) {
            world.modify_resource<Breeze>().speed = 7;
            world.modify_resource<Vane>().spin = 7;
        });
        game.system("storm", storm, {.authority_only = true});
        Arena arena(lean_match({}, game));
        Guest& guest = arena.join({.link = lossy()});
        arena.run(3s);
        check_exact(guest);
    }
}

TEST_CASE("a lean client's systems never see the server's edit beyond the range of its grid") {
    tw::Game game = make_game();
    game.resource<Breeze>("Breeze");
    float fastest = 0;
    tw::Game watched = game;
    watched.watch("gauge", [&](const tw::World& world, const tw::WatchStep&) {
        fastest = std::max(fastest, world.resource<Breeze>().speed);
    });
    Arena arena(lean_match({}, game));
    Guest& guest = arena.join({.link = lossy(), .game = watched});
    arena.server->timeline().edit().set_resource(Breeze{1e9F});
    arena.run(2s);
    CHECK(fastest == 1000);
    check_exact(guest);
}

TEST_CASE("a field that every machine moves out of range and back stays exact through the server's edit") {
    tw::Game game = make_game();
    game.resource<Puck>("Puck");
    game.system("slide", [](tw::World& world, const tw::Step&) {
        Puck& puck = world.modify_resource<Puck>();
        puck.x += puck.speed;
    });
    const auto tag = [](tw::World& world, const tw::Step&) { ++world.modify_resource<Puck>().tag; };
    game.system("tag", tag, {.authority_only = true});
    game.system("bounce", [](tw::World& world, const tw::Step&) {
        Puck& puck = world.modify_resource<Puck>();
        if (std::abs(puck.x) <= 100) return;
        puck.x = (puck.x > 0 ? 200 : -200) - puck.x;
        puck.speed = -puck.speed;
    });
    Arena arena(lean_match({}, game));
    Guest& guest = arena.join({.link = lossy()});
    arena.run(3s);
    check_exact(guest);
}

TEST_CASE("the server's edit of a count beyond its grid reaches a lean client clamped") {
    tw::Game game = make_game();
    game.resource<Lamps>("Lamps");
    Arena arena(lean_match({}, game));
    Guest& guest = arena.join({.link = lossy()});
    for (const bool last_lit : {false, true}) {
        Lamps lamps{.count = 7, .lit = {last_lit, true}, .watts = 1000};
        lamps.lit[6] = last_lit;
        arena.server->timeline().edit().set_resource(lamps);
        arena.run(1s);
        CHECK(guest.world().resource<Lamps>().count == 6);
        CHECK(guest.world().resource<Lamps>().lit[0] == last_lit);
        CHECK(guest.world().resource<Lamps>().watts == 1000);
    }
    check_exact(guest);
}

TEST_CASE("a lean edit is bounded even where it is the type's default, and is loaded once") {
    tw::Game game = make_game();
    game.resource<Queue>("Queue");
    int least = 0;
    tw::Game watched = game;
    watched.watch("gauge", [&](const tw::World& world, const tw::WatchStep&) {
        least = std::min(least, world.resource<Queue>().front);
    });
    Arena arena(lean_match({}, game));
    Guest& guest = arena.join({.link = lossy(), .game = watched});
    for (const int front : {3, -1}) {
        arena.server->timeline().edit().set_resource(Queue{front, {4, 5}});
        arena.run(1s);
    }
    CHECK(least == 0);
    CHECK(guest.world().resource<Queue>().waiting == std::vector{4, 5});
    check_exact(guest);
}

TEST_CASE("a local hears of what an authority-only system changed before the next system runs") {
    using Index = std::set<tw::Entity>;
    const auto update = [](Index& index, const tw::World& world, std::span<const tw::Entity> entities) {
        for (const tw::Entity entity : entities) {
            index.erase(entity);
            if (world.alive(entity) && world.has<Rock>(entity)) index.insert(entity);
        }
    };
    const auto drop = [](tw::World& world, const tw::Step& step) {
        if (step.frame() % 60 == 0) step.local<Index>().insert(world.spawn(Rock{}));
    };
    tw::Game game = make_game();
    game.local<Index>("Index", [] { return Index(); }, {.changed = update});
    game.system("drop a rock", drop, {.authority_only = true});
    game.system("count rocks", [](tw::World& world, const tw::Step& step) {
        world.modify<Door>(door).value += static_cast<int>(step.local<Index>().size());
    });
    Arena arena(lean_match({}, game));
    Guest& guest = arena.join({.link = lossy()});
    arena.run(3s);
    CHECK(guest.world().get<Door>(door).value > 100);
    check_exact(guest);
}

TEST_CASE("edits that the budget cannot carry move a client to state replication until they stop") {
    for (const int rocks : {20, 400}) {
        CAPTURE(rocks);
        int count = 0;
        int warnings = 0;
        ArenaOptions options = lean_match({.rocks = rocks}, jogged(count));
        options.server.bytes_per_second = 64'000;
        options.server.log = {[&](tw::LogLevel, std::string_view line) {
                                  warnings += line.find("budget") != line.npos ? 1 : 0;
                              },
                              tw::LogLevel::warning};
        Arena arena(options);
        Guest& guest = arena.join({.link = lossy()});
        count = rocks;
        arena.run(4s);
        CHECK(bytes_down_in(arena, guest, 5s) < 5 * 66'000);
        CHECK(arena.frame() - guest->timeline().confirmed_frame() < 12);
        CHECK(guest.count(Kind::drifting) == 1);
        CHECK(guest.count(Kind::steadied) == 0);
        CHECK(warnings == 1);

        count = 0;
        arena.run(5s);
        CHECK(guest->stats().replication == lean);
        CHECK(guest.count(Kind::desync) == 0);
        guest.check_agrees();
    }
}

TEST_CASE("a drifting client is not sent the edits as well as the state and their lack is not drift") {
    const int count = 2;
    bool sliding = true;
    const auto bytes_with = [&](tw::Replication replication) {
        Arena arena({.game = jogged(count),
                     .config = Config{.rocks = count},
                     .server = {.replication = replication}});
        Guest& guest = arena.join({.link = lossy(), .game = slippery(sliding)});
        arena.run_until([&] { return guest->stats().replication != lean; });
        arena.run(500ms);
        const std::uint64_t bytes = bytes_down_in(arena, guest, 1s);
        if (replication == lean) {
            sliding = false;
            arena.run(5s);
            CHECK(guest->stats().replication == lean);
        }
        return bytes;
    };
    const std::uint64_t usual = bytes_with(tw::Replication::state);
    CHECK(bytes_with(lean) * 100 <= usual * 115);
}

TEST_CASE("changes too large to travel as edits come as a repair") {
    Arena arena(lean_match());
    Guest& guest = arena.join();
    for (int i = 0; i < 30; ++i) arena.server->timeline().edit().spawn_as(prop(i), Scroll{noise(2500, i)});
    arena.run(4s);
    CHECK(guest.world().get<Scroll>(prop(29)).words == noise(2500, 29));
    CHECK(guest->stats().repairs == 1);
    guest.check_agrees();
}

} // namespace lean_edits_test
