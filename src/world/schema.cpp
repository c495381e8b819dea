#include "world/builtins.hpp"

#include <timewarp/codec/detail/hash.hpp>
#include <timewarp/world/detail/schema.hpp>

#include <algorithm>
#include <tuple>

namespace timewarp::detail {
namespace {

void check_distinct(std::span<const StateType> types) {
    for (std::size_t i = 0; i < types.size(); ++i) {
        for (const StateType& other : types.first(i)) {
            if (other.name == types[i].name) {
                fail("two types are registered as \"", other.name, "\". Give each a name of its own.");
            }
            if (other.info.key == types[i].info.key) {
                fail("\"", other.name, "\" and \"", types[i].name, "\" are the same C++ type, or two of the ",
                     "same name. Register each type once, or wrap it in a struct of its own.");
            }
        }
    }
}

void check_encodable(const StateType& type) {
    if (type.tracking == Tracking::none || type.info.codec) return;
    fail("\"", type.name, "\" has no serialize function. Give it one, or register it with ",
         "{.tracking = Tracking::none} if it need not roll back.");
}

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
    for (StateType& type : builtin_types()) types_.push_back(std::move(type));
    if (types_.size() > max_types) {
        fail("a game can have at most ", std::to_string(max_types), " components and resources, with the ",
             "library's own. Join some of them.");
    }
    check_distinct(types_);
    std::sort(types_.begin(), types_.end(), [](const StateType& a, const StateType& b) {
        return std::tie(a.tracking, a.name) < std::tie(b.tracking, b.name);
    });
    for (StateType& type : types_) {
        check_encodable(type);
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
    if (type == nullptr) fail_unregistered(key);
    return *type;
}

void fail_unregistered(TypeKey key) {
    std::string_view name = key.name;
    if (const std::size_t scope = name.substr(0, name.find('<', 1)).rfind("::"); scope != name.npos) {
        name.remove_prefix(scope + 2);
    }
    fail("\"", name, "\" is not registered", key.resource ? " as a resource" : "", ". Call game.",
         key.resource ? "resource<" : "component<", name, ">(\"", name, "\") before making a Timeline.");
}

} // namespace timewarp::detail
