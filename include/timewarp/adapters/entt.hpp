#pragma once

/// @file
/// For a game whose systems work on an `entt::registry`, with EnTT 3.13 or later.

#include <timewarp/game/game.hpp>

#include <entt/entity/registry.hpp>

#include <algorithm>
#include <functional>
#include <memory>
#include <type_traits>
#include <unordered_map>
#include <utility>

namespace timewarp {

namespace detail {
template <class... Components> class EnttMirror;
}

/// One timeline's registry: `step.local<EnttScene>()` in a system, `timeline.local<EnttScene>()` to draw.
///
/// Each entity of the world is in it, and has its Entity as a component. An `entt::entity` differs between
/// machines and does not survive a despawn, so mirrored components refer to others by Entity.
class EnttScene {
public:
    [[nodiscard]] entt::registry& registry() noexcept { return registry_; }
    [[nodiscard]] const entt::registry& registry() const noexcept { return registry_; }

    /// `entt::null` if the entity is not in the registry, or was made in the frame that is running.
    [[nodiscard]] entt::entity handle(Entity entity) const {
        const auto found = handles_.find(entity);
        if (found == handles_.end() || !registry_.valid(found->second)) return entt::null;
        return found->second;
    }

private:
    template <class...> friend class detail::EnttMirror;

    entt::registry registry_;
    std::unordered_map<Entity, entt::entity> handles_;
    bool in_frame_ = false;
};

namespace detail {

/// Copies between a world and a scene.
template <class... Components> class EnttMirror {
public:
    explicit EnttMirror(EnttScene& scene) noexcept : scene_(scene), registry_(scene.registry_) {}

    void begin_frame(const World& world) {
        if (std::exchange(scene_.in_frame_, true)) discard_broken_frame();
        drop_dead(world);
        for (const Entity entity : world.entities()) load(world, entity);
        sort_by_id();
    }

    void end_frame(World& world) {
        (spawn_new<Components>(world), ...);
        for (const auto [handle, entity] : registry_.view<Entity>().each()) scene_.handles_[entity] = handle;
        // All removals come first, so that none undoes what Game::require() adds.
        despawn_destroyed(world);
        (store_absences<Components>(world), ...);
        (store_values<Components>(world), ...);

        drop_dead(world);
        for (const Entity entity : world.entities()) {
            if (world.alive(entity) && !scene_.handles_.contains(entity)) load(world, entity);
        }
        scene_.in_frame_ = false;
    }

    /// A lean client is told of the authority's changes in mid-frame too, when the registry's word stands.
    void on_changed(const World& world, std::span<const Entity> entities) {
        if (scene_.in_frame_) return;
        for (const Entity entity : entities) load(world, entity);
    }

private:
    /// Makes one entity of the registry what it is in the world.
    void load(const World& world, Entity entity) {
        entt::entity handle = scene_.handle(entity);
        if (!world.alive(entity)) {
            if (handle != entt::null) registry_.destroy(handle);
            scene_.handles_.erase(entity);
            return;
        }
        if (handle == entt::null) {
            scene_.handles_[entity] = handle = registry_.create();
            registry_.emplace<Entity>(handle, entity);
        }
        (load_value(handle, world.find<Components>(entity)), ...);
    }

    template <class T> void load_value(entt::entity handle, const T* value) {
        if (value == nullptr) {
            registry_.remove<T>(handle);
        } else if constexpr (std::is_empty_v<T>) {
            if (!registry_.all_of<T>(handle)) registry_.emplace<T>(handle);
        } else if (T* held = registry_.try_get<T>(handle)) {
            *held = *value;
        } else {
            registry_.emplace<T>(handle, *value);
        }
    }

    /// A system threw, and the registry holds half a frame that the world has undone.
    void discard_broken_frame() {
        const auto destroy = [&](auto view) { registry_.destroy(view.begin(), view.end()); };
        destroy(registry_.view<Entity>());
        (destroy(registry_.view<Components>()), ...);
        scene_.handles_.clear();
    }

    void drop_dead(const World& world) {
        std::erase_if(scene_.handles_, [&](const auto& link) {
            if (world.alive(link.first)) return false;
            if (registry_.valid(link.second)) registry_.destroy(link.second);
            return true;
        });
    }

    /// EnTT's order depends on all that ever came and went, which differs between a run and its replay.
    void sort_by_id() {
        if (!std::ranges::is_sorted(registry_.storage<Entity>())) registry_.sort<Entity>(std::less<Entity>{});
        (registry_.sort<Components, Entity>(), ...);
    }

    template <class T> void spawn_new(World& world) {
        for (const entt::entity handle : registry_.view<T>()) {
            if (!registry_.all_of<Entity>(handle)) registry_.emplace<Entity>(handle, world.spawn());
        }
    }

    void despawn_destroyed(World& world) {
        for (const Entity entity : world.entities()) {
            const auto found = scene_.handles_.find(entity);
            if (found != scene_.handles_.end() && !registry_.valid(found->second)) world.despawn(entity);
        }
    }

    template <class T> void store_absences(World& world) {
        for (const Entity entity : world.entities<T>()) {
            const entt::entity handle = scene_.handle(entity);
            if (handle != entt::null && !registry_.all_of<T>(handle)) world.remove<T>(entity);
        }
    }

    template <class T> void store_values(World& world) {
        for (const entt::entity handle : registry_.view<T>()) {
            const Entity entity = registry_.get<Entity>(handle);
            if (!world.alive(entity)) continue;
            if constexpr (std::is_empty_v<T>) {
                if (!world.has<T>(entity)) world.set(entity, T{});
            } else {
                world.set(entity, registry_.get<T>(handle));
            }
        }
    }

    EnttScene& scene_;
    entt::registry& registry_;
};

} // namespace detail

/// Gives each timeline of `game` an EnttScene, and mirrors Components, which the game must also register,
/// between that and the world. Call it once. It adds a system to the first stage that fills the registry, and
/// one to the last that copies it back; what changes the world from outside the systems is copied too.
///
/// Between those two systems:
/// - The registry's word on these types stands, and its views of them start in ascending id. No group may
///   own them, since that forbids sorting.
/// - An entity that is created with one of them is spawned, and one that is destroyed is despawned. To choose
///   the id, emplace what World::spawn_by() or World::spawn_as() returns.
/// - Other types in the registry do not roll back, and must not affect these.
///
/// `prepare` is called once with each new registry, as to connect to its signals.
template <class... Components>
void mirror_in_entt(Game& game, std::function<void(entt::registry&)> prepare = {}) {
    using Mirror = detail::EnttMirror<Components...>;
    const auto make = [prepare = std::move(prepare)] {
        auto scene = std::make_unique<EnttScene>();
        if (prepare) prepare(scene->registry());
        return scene;
    };
    const auto changed = [](EnttScene& scene, const World& world, std::span<const Entity> entities) {
        Mirror(scene).on_changed(world, entities);
    };
    game.local<EnttScene>("timewarp.EnttScene", make, {.changed = changed});
    game.system("timewarp.to_entt",
                [](World& world, const Step& step) { Mirror(step.local<EnttScene>()).begin_frame(world); },
                {.stage = Stage::first});
    game.system("timewarp.from_entt",
                [](World& world, const Step& step) { Mirror(step.local<EnttScene>()).end_frame(world); },
                {.stage = Stage::last});
}

} // namespace timewarp
