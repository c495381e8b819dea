// A game in plain C: a server and a client over UDP on loopback, and the corrections that gusts of wind
// cause.

#include <timewarp/timewarp.h>

#include <stdio.h>
#include <stdlib.h>

static void check(bool succeeded) {
    if (succeeded) return;
    fprintf(stderr, "%s\n", tw_last_error());
    exit(EXIT_FAILURE);
}

// [types]
typedef struct {
    int8_t x;
} Pad;

typedef struct {
    float x;
} Position;

static const tw_field pad_fields[] = {{.name = "x", .offset = offsetof(Pad, x), .kind = TW_INT8}};
static const tw_field position_fields[] = {
    {.name = "x", .offset = offsetof(Position, x), .kind = TW_FLOAT, .min = -99, .max = 99, .step = 0.001}};

static tw_type position_type;
// [/types]

enum { players = 2 };

/// A player's runner is the entity of the same number.
static void seat(tw_world* world, const tw_step* step, void* user) {
    (void)user;
    for (int32_t player = 0; player < players; ++player) {
        if (tw_step_left(step, player)) tw_world_despawn(world, player);
        if (tw_step_joined(step, player))
            tw_world_set(world, tw_world_spawn_as(world, player), position_type, NULL);
    }
}

// [system]
static void run(tw_world* world, const tw_step* step, void* user) {
    (void)user;
    size_t count = 0;
    const tw_entity* runners = tw_world_entities(world, position_type, &count);
    for (size_t i = 0; i < count; ++i) {
        const Pad* pad = tw_step_input(step, (int32_t)runners[i]);
        Position* position = tw_world_modify(world, runners[i], position_type);
        position->x += (float)pad->x * tw_step_dt(step);
    }
}
// [/system]

static void gust(tw_world* world, const tw_step* step, void* user) {
    (void)user;
    if (tw_step_frame(step) % 60 != 0 || !tw_world_alive(world, 0)) return;
    Position* position = tw_world_modify(world, 0, position_type);
    position->x -= 1;
}

static tw_game* make_game(void) {
    // [game]
    tw_game* game = tw_game_create(&(tw_game_options){.tick_rate = 60, .max_players = players});
    check(tw_game_input(game, &(tw_layout){sizeof(Pad), pad_fields, 1}));
    const tw_layout position = {sizeof(Position), position_fields, 1};
    position_type = tw_game_component(game, "Position", &position, TW_LOG_CORRECTIONS);
    check(position_type != 0);
    check(tw_game_system(game, "seat", seat, NULL, 0));
    check(tw_game_system(game, "run", run, NULL, 0));
    check(tw_game_system(game, "gust", gust, NULL, TW_AUTHORITY_ONLY));
    // [/game]
    return game;
}

/// Returns how many of the corrections were gusts.
static int update_client(tw_client* client, int64_t now) {
    int gusts = 0;
    // [client]
    if (tw_client_player(client) >= 0) check(tw_client_set_input(client, &(Pad){.x = 3}));
    check(tw_client_update(client, now));

    const tw_timeline* timeline = tw_client_timeline(client);
    const size_t count = timeline ? tw_timeline_correction_count(timeline, position_type) : 0;
    for (size_t i = 0; i < count; ++i) {
        tw_correction correction;
        check(tw_timeline_correction(timeline, position_type, i, &correction));
        const Position* before = correction.before;
        const Position* after = correction.after;
        printf("Frame %lld: x = %.2f -> %.2f\n", (long long)correction.frame, before->x, after->x);
        if (after->x < before->x - 0.9F) ++gusts;
    }
    // [/client]
    return gusts;
}

/// Whether the client's prediction of the server's latest frame was right, with its runner well on the way.
static bool agree(const tw_timeline* server, const tw_timeline* client) {
    const int64_t frame = tw_timeline_frame(server);
    uint64_t truth = 0;
    uint64_t predicted = 0;
    check(tw_timeline_checksum(server, frame, &truth) && tw_timeline_checksum(client, frame, &predicted));
    const Position* runner = tw_world_find(tw_timeline_world(server), 0, position_type);
    return truth == predicted && runner != NULL && runner->x > 5;
}

int main(void) {
    tw_game* game = make_game();
    tw_server* server = tw_server_create(game, NULL);
    check(server != NULL);
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%d", tw_server_port(server));
    tw_client* client = tw_client_create(game, &(tw_client_options){.server = address, .id = 1});
    check(client != NULL);
    tw_game_destroy(game);

    // A real game passes its clock. This one passes 5.5 seconds as fast as it can.
    const int64_t millisecond = 1000000;
    int gusts = 0;
    for (int64_t now = 0; now < 5500 * millisecond; now += 4 * millisecond) {
        gusts += update_client(client, now);
        check(tw_server_update(server, now));
    }

    const bool agreed = agree(tw_server_timeline(server), tw_client_timeline(client));
    printf("%d gusts were corrected, and the client %s the server.\n", gusts,
           agreed ? "agrees with" : "differs from");
    tw_client_destroy(client);
    tw_server_destroy(server);
    return agreed && gusts == 5 ? EXIT_SUCCESS : EXIT_FAILURE;
}
