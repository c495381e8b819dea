#include "world/builtins.hpp"

#include <timewarp/codec/detail/hash.hpp>
#include <timewarp/world/detail/schema.hpp>

#include <algorithm>
#include <tuple>

namespace timewarp::detail {
namespace {

std::uint64_t fingerprint_of(std::span<const StateType> types) {
    std::string text;
    for (const StateType& type : types) {
        text.append(type.resource() ? "resource " : "component ").append(type.name).append(1, '\0');
        text.append(type.info.codec->shape()).append(1, '\0');
    }
    return hash_bytes(std::as_bytes(std::span(text)));
}

} // namespace

Schema::Schema(std::vector<StateType> types) : types_(std::move(types)) {
    for (StateType& type : builtin_types()) {
        check_registrable(type, types_);
        types_.push_back(std::move(type));
    }
    if (types_.size() > max_types) {
        fail("a game can have at most ", std::to_string(max_types), " components and resources, with the ",
             "library's own. Join some of them.");
    }
    std::sort(types_.begin(), types_.end(), [](const StateType& a, const StateType& b) {
        return std::tie(a.tracking, a.name) < std::tie(b.tracking, b.name);
    });
    for (StateType& type : types_) {
        type.id = static_cast<TypeId>(by_key_.size());
        by_key_.emplace_back(type.info.key.hash, type.id);
    }
    std::sort(by_key_.begin(), by_key_.end());
    for (const StateType& type : types_) {
        for (const TypeKey key : type.required) std::ignore = at(key);
        has_removal_hooks_ = has_removal_hooks_ || !type.removal_hooks.empty();
    }
    alive_ = at(type_key<Alive>).id;
    outside_rollback_ = at(type_key<OutsideRollback>).id;
    replicated_fingerprint_ = fingerprint_of(up_to(Tracking::replicated));
    rolled_back_fingerprint_ = fingerprint_of(up_to(Tracking::unsent));
}

std::span<const StateType> Schema::up_to(Tracking tracking) const noexcept {
    return {types_.begin(), std::partition_point(types_.begin(), types_.end(), [&](const StateType& type) {
                return type.tracking <= tracking;
            })};
}

const StateType* Schema::find(TypeKey key) const noexcept {
    const auto found = std::lower_bound(by_key_.begin(), by_key_.end(), std::pair(key.hash, TypeId{0}));
    return found != by_key_.end() && found->first == key.hash ? &types_[found->second] : nullptr;
}

const StateType& Schema::at(TypeKey key) const {
    const StateType* type = find(key);
    if (type == nullptr && !key.resource && find(key.as_resource()) != nullptr) {
        fail("\"", short_name(key),
             "\" is a resource, not a component. Use the calls for resources, such as world.resource<",
             short_name(key), ">().");
    }
    if (type == nullptr && key.resource && find({~key.hash}) != nullptr) {
        fail("\"", short_name(key), "\" is a component, not a resource. Call game.resource<", short_name(key),
             "> to have both, or name an entity, as in world.get<", short_name(key), ">(entity).");
    }
    if (type == nullptr) fail_unregistered(key);
    return *type;
}

void check_registrable(const StateType& type, std::span<const StateType> others) {
    if (type.tracking != Tracking::none && !type.info.codec) {
        fail("\"", type.name, "\" has no serialize function. Give it one, or register it with ",
             "{.tracking = Tracking::none} if it need not roll back.");
    }
    for (const StateType& other : others) {
        if (other.name == type.name) {
            fail("two types are registered as \"", other.name, "\". Give each a name of its own.");
        }
        if (other.info.key == type.info.key) {
            fail("\"", other.name, "\" and \"", type.name, "\" are the same C++ type, or two of the ",
                 "same name. Register each type once, or wrap it in a struct of its own.");
        }
    }
}

std::string_view short_name(TypeKey key) noexcept {
    const std::size_t scope = key.name.substr(0, key.name.find('<', 1)).rfind("::");
    return scope == std::string_view::npos ? key.name : key.name.substr(scope + 2);
}

void fail_unregistered(TypeKey key, std::string_view kind) {
    if (kind.empty()) kind = key.resource ? "resource" : "component";
    const std::string_view name = short_name(key);
    fail("\"", name, "\" is not registered. Call game.", kind, "<", name, ">(\"", name,
         kind == "local" ? "\", make)" : "\")", " before making a Timeline.");
}

} // namespace timewarp::detail
