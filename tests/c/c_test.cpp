#include "c/handles.hpp"

#include <timewarp/game/game.hpp>
#include <timewarp/rollback/timeline.hpp>
#include <timewarp/secure/connect_token.hpp>
#include <timewarp/timewarp.h>

#include <doctest/doctest.h>

#include <memory>
#include <string>

#define CHECK_FAILS(call, words)                                                                             \
    do {                                                                                                     \
        CHECK_FALSE(static_cast<bool>(call));                                                                \
        CHECK(doctest::String(tw_last_error()) == doctest::Contains(words));                                 \
    } while (false)

namespace c_test {

namespace tw = timewarp;

template <class T> using Owned = std::unique_ptr<T, void (*)(T*)>;

struct Count {
    std::int32_t value = 0;
    template <class Archive> void serialize(Archive& archive) { archive(CEREAL_NVP(value)); }
};
struct Odd {};

constexpr tw_field count_field{"value", 0, TW_INT32};
constexpr tw_layout count_layout{sizeof(Count), &count_field, 1};
constexpr tw_layout tag_layout{};
constexpr std::int64_t tick = 1'000'000'000 / 60;

struct Match {
    void serve(const tw_server_options& options = {}) {
        server.reset(tw_server_create(game.get(), &options));
        REQUIRE_MESSAGE(server.get() != nullptr, tw_last_error());
    }

    void join(const tw_client_options& options) {
        client.reset(tw_client_create(game.get(), &options));
        REQUIRE_MESSAGE(client.get() != nullptr, tw_last_error());
    }

    bool play(int ticks) {
        for (; ticks > 0; --ticks, now += tick) {
            if (server && !tw_server_update(server.get(), now)) return false;
            if (client && !tw_client_update(client.get(), now)) return false;
        }
        return true;
    }

    [[nodiscard]] std::string address() const {
        return "127.0.0.1:" + std::to_string(tw_server_port(server.get()));
    }
    [[nodiscard]] const tw_timeline* timeline() const { return tw_server_timeline(server.get()); }

    Owned<tw_game> game{tw_game_create(nullptr), tw_game_destroy};
    tw_type count = tw_game_component(game.get(), "Count", &count_layout, TW_LOG_CORRECTIONS);
    tw_type odd = tw_game_component(game.get(), "Odd", &tag_layout, 0);
    tw_type total = tw_game_resource(game.get(), "Total", &count_layout, 0);
    Owned<tw_server> server{nullptr, tw_server_destroy};
    Owned<tw_client> client{nullptr, tw_client_destroy};
    std::int64_t now = 0;
};

void breed_in_c(tw_world* world, const tw_step* step, void* user) {
    const Match& match = *static_cast<Match*>(user);
    const Count count{static_cast<std::int32_t>(tw_world_random(world) % 100)};
    const tw_entity child = tw_world_spawn(world, 1);
    tw_world_set(world, child, match.count, &count);
    const tw_entity stray = tw_world_spawn(world, TW_NO_ENTITY);
    if (count.value < 50) tw_world_despawn(world, stray);
    tw_step_frame(step) % 2 == 1 ? tw_world_set(world, 1, match.odd, nullptr)
                                 : tw_world_remove(world, 1, match.odd);
    static_cast<Count*>(tw_world_modify(world, TW_NO_ENTITY, match.total))->value += count.value;
}

void breed(tw::World& world, const tw::Step& step) {
    const tw::Entity parent = tw::Entity::from_id(1);
    const Count count{static_cast<std::int32_t>(world.random().next() % 100)};
    world.spawn_by(parent, count);
    const tw::Entity stray = world.spawn();
    if (count.value < 50) world.despawn(stray);
    step.frame() % 2 == 1 ? world.set(parent, Odd{}) : world.remove<Odd>(parent);
    world.modify_resource<Count>().value += count.value;
}

TEST_CASE("a game written in C has the checksums of the same game in C++") {
    Match match;
    REQUIRE(tw_game_setup(
        match.game.get(), [](tw_world* world, void*) { tw_world_spawn_as(world, 1); }, nullptr));
    REQUIRE(tw_game_system(match.game.get(), "breed", breed_in_c, &match, 0));
    match.serve({.seed = 7});
    match.game.reset();
    REQUIRE(match.play(30));

    tw::Game game;
    game.component<Count>("Count");
    game.component<Odd>("Odd");
    game.resource<Count>("Total");
    game.setup([](tw::World& world) { world.spawn_as(tw::Entity::from_id(1)); });
    game.system("breed", breed);
    tw::Timeline timeline(game, {.seed = 7});
    REQUIRE(tw_timeline_frame(match.timeline()) > 20);
    while (timeline.frame() < tw_timeline_frame(match.timeline())) {
        timeline.advance();
        std::uint64_t checksum = 0;
        REQUIRE(tw_timeline_checksum(match.timeline(), timeline.frame(), &checksum));
        CHECK(checksum == timeline.checksum(timeline.frame()).value());
    }

    std::size_t count = 0;
    const tw_entity* entities = tw_world_entities(tw_timeline_world(match.timeline()), match.count, &count);
    REQUIRE(count == timeline.world().entities<Count>().size());
    CHECK(entities[count - 1] == timeline.world().entities<Count>().back().id());
    CHECK(tw_timeline_confirmed_frame(match.timeline()) == timeline.frame());
    CHECK(tw_server_next_tick(match.server.get()) > match.now - tick);
}

TEST_CASE("a bad description is refused with its cause") {
    const tw_game_options too_fast{.tick_rate = 20'000};
    CHECK_FAILS(tw_game_create(&too_fast), "tick_rate");
    CHECK_FAILS(tw_game_input(nullptr, &count_layout), "`game` is null");

    Match match;
    tw_game* const game = match.game.get();
    const auto with_field = [&](tw_field field) {
        const tw_layout layout{4, &field, 1};
        return tw_game_component(game, "New", &layout, 0);
    };
    CHECK_FAILS(with_field({"x", 0, 256}), "no known kind");
    CHECK_FAILS(with_field({"x", 0, TW_DOUBLE}), "ends outside its struct");
    CHECK_FAILS(with_field({"x", 0, TW_FLOAT, 1, -1, 0.5}), "grid");
    const tw_layout huge{SIZE_MAX};
    const tw_layout largest{65'536, &count_field, 1};
    const tw_layout just_over{65'537, &count_field, 1};
    const tw_layout no_fields{4, nullptr, 1};
    CHECK_FAILS(tw_game_component(game, "New", &huge, 0), "at most 65536 bytes");
    CHECK_FAILS(tw_game_component(game, "New", &just_over, 0), "at most 65536 bytes");
    CHECK_FAILS(tw_game_component(game, "New", &no_fields, 0), "`fields` is null");
    CHECK_FAILS(tw_game_component(game, nullptr, &count_layout, 0), "`name` is null");
    CHECK_FAILS(tw_game_component(game, "Count", &count_layout, 0), "two types are registered");
    CHECK_FAILS(tw_game_resource(game, "New", &count_layout, 4), "`flags`");
    CHECK_FAILS(tw_game_system(game, "none", nullptr, nullptr, 0), "`run` is null");
    CHECK(with_field({"x", 0, TW_FLOAT}) == match.total + 1);
    CHECK(tw_game_component(game, "Largest", &largest, 0) == match.total + 2);
    CHECK(tw_game_input(game, &count_layout));
    CHECK_FAILS(tw_game_input(game, &count_layout), "called twice");

    match.serve();
    CHECK_FAILS(tw_game_resource(game, "Late", &count_layout, 0), "already");
}

TEST_CASE("a mistake within a system fails the update and undoes its frame") {
    Match match;
    const auto careless = [](tw_world* world, const tw_step* step, void* user) {
        const Match& of = *static_cast<Match*>(user);
        ++static_cast<Count*>(tw_world_modify(world, TW_NO_ENTITY, of.total))->value;
        if (tw_step_frame(step) < 5) return;
        CHECK_FAILS(tw_world_modify(world, 9, of.count), "entity 9");
        CHECK_FAILS(tw_step_input(step, 0), "tw_game_input");
        CHECK_FAILS(tw_step_joined(step, 2), "player");
    };
    REQUIRE(tw_game_system(match.game.get(), "careless", careless, &match, 0));
    match.serve();
    CHECK_FAILS(match.play(10), "entity 9");

    const tw_world* world = tw_timeline_world(match.timeline());
    CHECK(tw_timeline_frame(match.timeline()) == 4);
    CHECK(static_cast<const Count*>(tw_world_find(world, TW_NO_ENTITY, match.total))->value == 4);
}

TEST_CASE("reading what is not there is refused with its cause") {
    Match match;
    match.serve();
    const tw_world* world = tw_timeline_world(match.timeline());
    std::uint64_t checksum = 0;
    tw_correction correction{};
    CHECK_FAILS(tw_world_find(world, 1, 0), "not one of this game's");
    CHECK_FAILS(tw_world_find(nullptr, 1, match.count), "`world` is null");
    CHECK_FAILS(tw_world_despawn(const_cast<tw_world*>(world), 1), "only to be read");
    CHECK_FAILS(tw_step_frame(nullptr), "`step` is null");
    CHECK_FAILS(tw_timeline_checksum(match.timeline(), 99, &checksum), "frame 99");
    CHECK_FAILS(tw_timeline_correction_count(match.timeline(), match.odd), "log_corrections");
    CHECK_FAILS(tw_timeline_correction(match.timeline(), match.count, 0, &correction), "no correction 0");

    const tw_server_options same_port{.port = tw_server_port(match.server.get())};
    const tw_client_options no_port{.server = "127.0.0.1"};
    CHECK_FAILS(tw_server_create(match.game.get(), &same_port), "in use");
    CHECK_FAILS(tw_client_create(match.game.get(), &no_port), "has no port");
    CHECK_FAILS(tw_client_create(match.game.get(), nullptr), "either `server` or `token`");
}

TEST_CASE("a lean server's client plays") {
    Match match;
    REQUIRE(tw_game_input(match.game.get(), &count_layout));
    match.serve({.lean = true});
    const std::string address = match.address();
    match.join({.server = address.c_str(), .id = 1});
    REQUIRE(match.play(60));
    CHECK(tw_client_player(match.client.get()) == 0);
    CHECK(tw_client_timeline(match.client.get())->timeline->options().ignore_tolerances); // as only a lean
                                                                                          // one does
}

TEST_CASE("a server with a key admits the holder of a token and nobody else") {
    const tw::Key key = tw::Key::generate();
    tw_server_options options{.protocol_id = 5,
                              .key = reinterpret_cast<const std::uint8_t*>(key.bytes().data())};
    Match match;
    REQUIRE(tw_game_input(match.game.get(), &count_layout));
    CHECK_FAILS(tw_server_create(match.game.get(), &options), "`unix_time` is null");
    options.unix_time = [] { return std::int64_t{1'800'000'000}; };
    match.serve(options);

    const Count input{1};
    const std::string address = match.address();
    match.join({.server = address.c_str(), .id = 1, .protocol_id = 5});
    REQUIRE(match.play(15 * 60));
    CHECK(tw_client_end_reason(match.client.get()) != nullptr);
    CHECK(tw_client_timeline(match.client.get()) == nullptr);
    CHECK_FAILS(tw_client_set_input(match.client.get(), &input), "no seat");

    const auto token = tw::ConnectToken::make(key, tw::UnixTime(std::chrono::seconds(options.unix_time())),
                                              {5, 1, {*tw::Address::parse(address)}});
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(token->bytes().data());
    match.join({.token = bytes, .token_size = tw::ConnectToken::size});
    REQUIRE(match.play(60));
    CHECK(tw_client_end_reason(match.client.get()) == nullptr);
    CHECK(tw_client_player(match.client.get()) == 0);
    CHECK(tw_client_set_input(match.client.get(), &input));
    CHECK(tw_timeline_frame(tw_client_timeline(match.client.get())) >= tw_timeline_frame(match.timeline()));

    match.server.reset();
    REQUIRE(match.play(10));
    REQUIRE(tw_client_end_reason(match.client.get()) != nullptr);
    CHECK(doctest::String(tw_client_end_reason(match.client.get())) == "the server closed the connection");
}

} // namespace c_test
