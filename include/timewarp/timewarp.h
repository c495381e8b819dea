/// @file
/// The C interface, in the target timewarp::c: describe a game, run a server and a client over UDP, and read
/// corrections. It is C99, and meant also for other languages to bind.
///
/// - A call that fails returns false, null or 0, and tw_last_error() says why. None throws. A null handle
///   is such a failure, except that destroying one does nothing.
/// - In an options struct, zero and null mean the default, and a null struct means all defaults.
/// - Strings, layouts and options are copied. Times are nanoseconds on the caller's monotonic clock.
/// - Use a server or a client, and all that it hands out, from one thread at a time.
#ifndef TIMEWARP_TIMEWARP_H
#define TIMEWARP_TIMEWARP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tw_game tw_game;         ///< The rules: types, setup and systems.
typedef struct tw_world tw_world;       ///< The state: entities with components, and resources.
typedef struct tw_step tw_step;         ///< What a system knows of the frame that it is making.
typedef struct tw_timeline tw_timeline; ///< The match of a server or a client, to be read.
typedef struct tw_server tw_server;     ///< The authority of a match, with its socket.
typedef struct tw_client tw_client;     ///< The predictor of a server's match, with its socket.

/// The same on every machine and in every replay. Ids below 2^32 are yours to choose.
typedef uint64_t tw_entity;
/// Names nothing. It stands for the entity of a resource, and is what a failed spawn returns.
#define TW_NO_ENTITY UINT64_MAX

/// A component or a resource of one game. Never 0.
typedef uint32_t tw_type;

/// Why this thread's latest failed call failed, or "" if none has. Valid until its next failure.
const char* tw_last_error(void);

/// @name Describing a game
/// Once a server or a client has been made of a game, changing it fails.
/// @{

/// For tw_field::kind.
enum {
    TW_BOOL,
    TW_INT8,
    TW_UINT8,
    TW_INT16,
    TW_UINT16,
    TW_INT32,
    TW_UINT32,
    TW_INT64,
    TW_UINT64,
    TW_FLOAT,
    TW_DOUBLE
};

/// One number in a struct. With a `step` other than 0, it is quantised: kept to the multiples of `step` from
/// `min` to `max`, and sent in as few bits as that takes.
typedef struct tw_field {
    const char* name;
    size_t offset;
    uint32_t kind;
    double min, max, step;
} tw_field;

/// A struct of numbers, not packed and of at most 65,536 bytes, which starts as zeros. All of it rolls back;
/// the listed fields are sent and compared. A tag has a size of 0 and no fields.
typedef struct tw_layout {
    size_t size;
    const tw_field* fields;
    size_t field_count;
} tw_layout;

/// What every machine in a match must agree on.
typedef struct tw_game_options {
    int32_t tick_rate;   ///< Frames a second, up to 10,000. The default is 60.
    int32_t max_players; ///< Up to 1,024. The default is 2.
} tw_game_options;

/// Flags for components and resources.
enum {
    TW_LOG_CORRECTIONS = 1, ///< tw_timeline_correction() reports on it.
    TW_UNSENT = 2           ///< It rolls back, but is each machine's own.
};

/// Flags for systems.
enum {
    TW_AUTHORITY_ONLY = 1 ///< Clients skip it, and get its results from the server.
};

/// These must not unwind or jump out, and `world` and `step` last only for the call. If a call on either
/// fails, so does the update or the creation that ran the function, and its frame is undone. All servers and
/// clients of a game share `user`, so keep state in the world.
typedef void (*tw_setup_function)(tw_world* world, void* user);
/// Runs once in each frame, fresh or replayed, on the terms of a tw_setup_function.
typedef void (*tw_system_function)(tw_world* world, const tw_step* step, void* user);

/// A game with no types or systems yet.
tw_game* tw_game_create(const tw_game_options* options);
/// Its servers and clients may live on.
void tw_game_destroy(tw_game* game);

/// Describes one player's input for one frame, once. Zeros are "nothing pressed".
bool tw_game_input(tw_game* game, const tw_layout* layout);
/// Registers a type that entities can have. Its name identifies it between builds.
tw_type tw_game_component(tw_game* game, const char* name, const tw_layout* layout, uint32_t flags);
/// Registers a type of which the world always has one.
tw_type tw_game_resource(tw_game* game, const char* name, const tw_layout* layout, uint32_t flags);
/// Adds a function that builds state 0.
bool tw_game_setup(tw_game* game, tw_setup_function build, void* user);
/// Adds a system. They run in this order in every frame, and again in every replay of it.
bool tw_game_system(tw_game* game, const char* name, tw_system_function run, void* user, uint32_t flags);

/// @}
/// @name The world
/// Pointers stay valid until the system returns or, outside one, until the session's next update.
/// @{

/// False for an entity that has been despawned, or never was.
bool tw_world_alive(const tw_world* world, tw_entity entity);
/// Null, and no failure, if the entity lacks the type.
const void* tw_world_find(const tw_world* world, tw_entity entity, tw_type type);
/// The `*count` entities that have a component, in ascending id. What the running system has added or removed
/// shows from the next system on.
const tw_entity* tw_world_entities(const tw_world* world, tw_type type, size_t* count);

/// The value, to be written. It fails if the entity lacks the type.
void* tw_world_modify(tw_world* world, tw_entity entity, tw_type type);
/// Adds or overwrites a value, with zeros if `value` is null. It fails if the entity is not alive.
bool tw_world_set(tw_world* world, tw_entity entity, tw_type type, const void* value);
/// Does nothing if the entity lacks the component.
bool tw_world_remove(tw_world* world, tw_entity entity, tw_type type);

/// A new entity. Give what a player causes a `parent`: its id then follows from that, and is the same on
/// client and server whatever else was spawned. With TW_NO_ENTITY it comes from a counter of the world's.
tw_entity tw_world_spawn(tw_world* world, tw_entity parent);
/// A new entity with an id of yours. It fails if that is alive.
tw_entity tw_world_spawn_as(tw_world* world, uint32_t id);
/// Does nothing if the entity is not alive.
bool tw_world_despawn(tw_world* world, tw_entity entity);

/// 64 bits from the match's generator, which rolls back.
uint64_t tw_world_random(tw_world* world);

/// @}
/// @name The step
/// Players count from 0. Naming one that the game lacks fails.
/// @{

/// The frame that is being made, counted from 1.
int64_t tw_step_frame(const tw_step* step);
/// The length of a frame in seconds.
float tw_step_dt(const tw_step* step);
/// The player's input if it is known, and otherwise the last that was.
const void* tw_step_input(const tw_step* step, int32_t player);
/// Whether the player takes the seat in this frame.
bool tw_step_joined(const tw_step* step, int32_t player);
/// Whether the player gives it up. If both, one has left and another takes the seat.
bool tw_step_left(const tw_step* step, int32_t player);

/// @}
/// @name Reading a match
/// @{

/// A change that a rollback made to a value in the present world.
typedef struct tw_correction {
    tw_entity entity;
    int64_t frame; ///< At which the clock stood afterwards.
    const void* before;
    const void* after;
} tw_correction;

/// The frame that the world is the end of.
int64_t tw_timeline_frame(const tw_timeline* timeline);
/// The latest frame that no rollback will change.
int64_t tw_timeline_confirmed_frame(const tw_timeline* timeline);
/// State tw_timeline_frame(), valid until the next update.
const tw_world* tw_timeline_world(const tw_timeline* timeline);
/// Of all that is sent. It fails if the frame is not in the window, which holds at least a second.
bool tw_timeline_checksum(const tw_timeline* timeline, int64_t frame, uint64_t* checksum);

/// How many corrections the last update made to a type. It fails unless that has TW_LOG_CORRECTIONS.
size_t tw_timeline_correction_count(const tw_timeline* timeline, tw_type type);
/// One of them, whose pointers are valid until the next update.
bool tw_timeline_correction(const tw_timeline* timeline, tw_type type, size_t index,
                            tw_correction* correction);

/// @}
/// @name Server
/// @{

/// Where a server listens, and whom it admits.
typedef struct tw_server_options {
    const char* bind;     ///< A local address: "0.0.0.0" or "::" for all. The default is "127.0.0.1".
    uint16_t port;        ///< By default the system picks one.
    uint64_t protocol_id; ///< Your game's own number. Clients with another are ignored.
    uint64_t seed;        ///< Of tw_world_random().
    /// 32 secret bytes: only holders of a netcode 1.02 connect token made with them are admitted. Without a
    /// key the server keeps nobody out and nothing secret, which is for development and LANs.
    const uint8_t* key;
    /// Required with a key: gives the seconds since 1970, by which tokens expire.
    int64_t (*unix_time)(void);
    /// With a key: the "IP:PORT" that tokens name, if it is not the one that is bound.
    const char* public_address;
    /// Lean replication: clients get inputs and checksums, and state only where they differ.
    bool lean;
} tw_server_options;

/// Opens a socket and starts a match, whose clock runs from the first update.
tw_server* tw_server_create(const tw_game* game, const tw_server_options* options);
/// Tells the clients, and closes the socket.
void tw_server_destroy(tw_server* server);
/// The port that it listens on.
uint16_t tw_server_port(const tw_server* server);
/// Takes in what has arrived, runs the frames that are due, and sends what they made.
/// It fails if `now` goes back.
bool tw_server_update(tw_server* server, int64_t now);
/// When the next frame is due, for a loop that sleeps.
int64_t tw_server_next_tick(const tw_server* server);
/// Valid until the next update.
const tw_timeline* tw_server_timeline(const tw_server* server);

/// @}
/// @name Client
/// @{

/// Give `server` for a server that has no key, or else `token`.
typedef struct tw_client_options {
    const char* server;   ///< "HOST:PORT". Looking up a name may block.
    uint64_t id;          ///< With `server`: who this is. Each client needs its own.
    uint64_t protocol_id; ///< With `server`: as the server's.
    const uint8_t* token; ///< A connect token's 2,048 bytes, or their Base64.
    size_t token_size;
} tw_client_options;

/// Opens a socket, and starts to connect at the first update. The client asks for one seat.
tw_client* tw_client_create(const tw_game* game, const tw_client_options* options);
/// Tells the server, and closes the socket.
void tw_client_destroy(tw_client* client);
/// Takes in what has arrived, rolls back at most once, runs the ticks that are due, and sends their inputs.
/// Call it for each frame that is drawn. It fails if `now` goes back.
bool tw_client_update(tw_client* client, int64_t now);
/// Null while it connects or plays. Then, for as long as it lives, why it was refused or disconnected.
const char* tw_client_end_reason(const tw_client* client);
/// Its seat, or -1 while it has none.
int32_t tw_client_player(const tw_client* client);
/// Its player's input from now on. It fails while it has no seat.
bool tw_client_set_input(tw_client* client, const void* input);
/// Null, and no failure, until the server's world has arrived. Valid until the next update.
const tw_timeline* tw_client_timeline(const tw_client* client);
/// How far the display stands from the frame before tw_timeline_frame() to that one, from 0 to 1.
double tw_client_fraction(const tw_client* client);

/// @}

#ifdef __cplusplus
}
#endif

#endif
