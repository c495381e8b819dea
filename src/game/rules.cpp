#include <timewarp/game/detail/rules.hpp>

#include <algorithm>

namespace timewarp::detail {

void NamedTypes::add(NamedType type) {
    for (const NamedType& other : types_) {
        if (other.name == type.name || other.info.key == type.info.key) {
            fail("the ", kind_, " \"", type.name, "\" has the name or the C++ type of \"", other.name,
                 "\". Register each type once, under a name of its own.");
        }
    }
    if (types_.size() == max_types) {
        fail("a game can have at most ", std::to_string(max_types), " types of ", kind_,
             ". Join some of them.");
    }
    const auto place = std::ranges::upper_bound(types_, type.name, {}, &NamedType::name);
    types_.insert(place, std::move(type));
}

std::uint16_t NamedTypes::index_of(const TypeKey& key) const {
    for (std::size_t i = 0; i < types_.size(); ++i) {
        if (types_[i].info.key == key) return static_cast<std::uint16_t>(i);
    }
    fail_unregistered(key, kind_);
}

void require_join_data(const Rules& rules, const TypeKey& type) {
    if (type == rules.join_data.key) return;
    const std::string_view name = short_name(type);
    fail("\"", name, "\" is not the game's join data. Call game.join_data<", name,
         ">() before making a Timeline.");
}

void fail_input_type(const TypeKey& type) {
    const std::string_view name = short_name(type);
    fail("\"", name, "\" is not the game's input. Call game.input<", name, ">() before making a Timeline.");
}

} // namespace timewarp::detail
