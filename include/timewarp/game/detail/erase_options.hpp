#pragma once

#include <timewarp/game/detail/rules.hpp>
#include <timewarp/world/world.hpp>

#include <type_traits>
#include <utility>

/// Turns the typed options that a game gives into the untyped rules that the library runs.
namespace timewarp::detail {

template <class T>
[[nodiscard]] StateType erase_options(std::string name, TypeInfo info, ComponentOptions<T> options) {
    StateType type{std::move(name), std::move(info), options.tracking, options.log_corrections};
    type.checksummed = options.checksummed;
    if (options.tolerance) {
        type.tolerance = [close_enough = std::move(options.tolerance)](const void* predicted,
                                                                       const void* actual) {
            return close_enough(*static_cast<const T*>(predicted), *static_cast<const T*>(actual));
        };
    }
    if (options.hash) {
        type.hash = [hash = std::move(options.hash)](const void* value) {
            return hash(*static_cast<const T*>(value));
        };
    }
    return type;
}

template <class T> [[nodiscard]] InputType erase_options(TypeInfo info, InputOptions<T> options) {
    InputType type{std::move(info), erased(options.predict)};
    if (options.merge) {
        type.merge = [merge = std::move(options.merge)](void* earlier, const void* later) {
            *static_cast<T*>(earlier) = merge(*static_cast<T*>(earlier), *static_cast<const T*>(later));
        };
    }
    if (options.release) {
        type.release = [release = std::move(options.release)](void* value) {
            *static_cast<T*>(value) = release(*static_cast<T*>(value));
        };
    }
    return type;
}

template <class Local> struct SavedBy {};

/// The hidden resource that holds what a local has saved.
template <class Local> inline constexpr TypeKey saved_key = resource_key<SavedBy<Local>>;

template <class T, class Saved, class Make>
[[nodiscard]] LocalType erase_options(std::string name, Make make, LocalOptions<T, Saved> options) {
    LocalType type{std::move(name), type_key<T>, [make = std::move(make)]() -> std::shared_ptr<void> {
                       if constexpr (std::is_same_v<std::invoke_result_t<const Make&>, T>) {
                           return std::shared_ptr<T>(new T(make())); // make_shared would need to move it
                       } else {
                           return std::shared_ptr<T>(make());
                       }
                   }};
    type.scratch = options.scratch;
    constexpr bool saves = !std::is_same_v<Saved, NothingSaved>;
    if (saves != static_cast<bool>(options.save) || saves != static_cast<bool>(options.load)) {
        fail("the local \"", type.name,
             "\" needs a saved type, `save` and `load` together, or none of them: ",
             "game.local<T, Saved>(name, make, {.save = ..., .load = ...}).");
    }
    if constexpr (saves) {
        type.save = [save = std::move(options.save)](const void* local, World& world) {
            save(*static_cast<const T*>(local), *static_cast<Saved*>(world.modify(Entity{}, saved_key<T>)));
        };
        type.load = [load = std::move(options.load)](void* local, const World& world) {
            load(*static_cast<T*>(local), *static_cast<const Saved*>(world.find(Entity{}, saved_key<T>)));
        };
    }
    if (options.changed) {
        type.changed = [changed = std::move(options.changed)](void* local, const World& world,
                                                              std::span<const Entity> entities) {
            changed(*static_cast<T*>(local), world, entities);
        };
    }
    return type;
}

} // namespace timewarp::detail
