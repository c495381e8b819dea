#include "c/handles.hpp"

namespace timewarp::detail::c {
namespace {

static_assert(sizeof(Entity) == sizeof(tw_entity) && std::is_standard_layout_v<Entity> &&
              Entity{}.id() == TW_NO_ENTITY);

/// Like guarded(), and a failure within a callback also fails its frame.
template <class Call>
auto in_world(const tw_world* world, const Call& call, std::invoke_result_t<Call> failed = {}) noexcept {
    try {
        required(world, "world");
        return call();
    } catch (...) {
        note_current_exception();
        if (world != nullptr && world->write != nullptr && !world->failure) {
            world->failure = std::current_exception();
        }
        return failed;
    }
}

template <class Call> auto in_step(const tw_step* step, const Call& call) noexcept {
    if (step == nullptr) return guarded([&] { return call(*required(step, "step")->step); });
    return in_world(step->world, [&] { return call(*step->step); });
}

World& writable(tw_world* world) {
    if (world->write == nullptr) fail("a timeline's world is only to be read. Write it in a system.");
    return *world->write;
}

/// A resource is reached whichever entity is named.
Entity row_of(tw_entity entity, const TypeKey& key) {
    return key.resource ? Entity{} : Entity::from_bits(entity);
}

} // namespace
} // namespace timewarp::detail::c

using namespace timewarp;
using namespace timewarp::detail::c;

bool tw_world_alive(const tw_world* world, tw_entity entity) {
    return in_world(world, [&] { return world->read->alive(Entity::from_bits(entity)); });
}

const void* tw_world_find(const tw_world* world, tw_entity entity, tw_type type) {
    return in_world(world, [&] {
        const TypeKey& key = world->types->at(type).key;
        return world->read->find(row_of(entity, key), key);
    });
}

const tw_entity* tw_world_entities(const tw_world* world, tw_type type, size_t* count) {
    if (count != nullptr) *count = 0;
    return in_world(world, [&] {
        const std::span<const Entity> entities = world->read->entities(world->types->at(type).key);
        *required(count, "count") = entities.size();
        return reinterpret_cast<const tw_entity*>(entities.data());
    });
}

void* tw_world_modify(tw_world* world, tw_entity entity, tw_type type) {
    return in_world(world, [&] {
        const TypeKey& key = world->types->at(type).key;
        return writable(world).modify(row_of(entity, key), key);
    });
}

bool tw_world_set(tw_world* world, tw_entity entity, tw_type type, const void* value) {
    return in_world(world, [&] {
        const auto& [key, zeros] = world->types->at(type);
        writable(world).set(row_of(entity, key), key, value != nullptr ? value : zeros.data());
        return true;
    });
}

bool tw_world_remove(tw_world* world, tw_entity entity, tw_type type) {
    return in_world(world, [&] {
        writable(world).remove(Entity::from_bits(entity), world->types->at(type).key);
        return true;
    });
}

tw_entity tw_world_spawn(tw_world* world, tw_entity parent) {
    const auto spawn = [&] {
        World& target = writable(world);
        return (parent == TW_NO_ENTITY ? target.spawn() : target.spawn_by(Entity::from_bits(parent))).id();
    };
    return in_world(world, spawn, TW_NO_ENTITY);
}

tw_entity tw_world_spawn_as(tw_world* world, uint32_t id) {
    return in_world(world, [&] { return writable(world).spawn_as(Entity::from_id(id)).id(); }, TW_NO_ENTITY);
}

bool tw_world_despawn(tw_world* world, tw_entity entity) {
    return in_world(world, [&] {
        writable(world).despawn(Entity::from_bits(entity));
        return true;
    });
}

uint64_t tw_world_random(tw_world* world) {
    return in_world(world, [&] { return writable(world).random().next(); });
}

int64_t tw_step_frame(const tw_step* step) {
    return in_step(step, [](const Step& known) { return known.frame(); });
}

float tw_step_dt(const tw_step* step) {
    return in_step(step, [](const Step& known) { return known.dt(); });
}

const void* tw_step_input(const tw_step* step, int32_t player) {
    return in_step(step, [&](const Step& known) { return known.input(player, step->world->types->input()); });
}

bool tw_step_joined(const tw_step* step, int32_t player) {
    return in_step(step, [&](const Step& known) { return known.joined(player); });
}

bool tw_step_left(const tw_step* step, int32_t player) {
    return in_step(step, [&](const Step& known) { return known.left(player); });
}
