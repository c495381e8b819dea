#include "game/locals.hpp"

#include <algorithm>

namespace timewarp::detail {

Locals::Locals(std::span<const LocalType> types, World& world) : types_(types), world_(&world) {
    for (const LocalType& type : types) {
        objects_.push_back(type.make());
        if (!objects_.back())
            fail("the factory of the local \"", type.name, "\" gave null. Return an object.");
        listening_ = listening_ || type.changed;
    }
}

void* Locals::find(const TypeKey& key) const {
    for (std::size_t i = 0; i < types_.size(); ++i) {
        if (types_[i].key == key) return objects_[i].get();
    }
    fail_unregistered(key, "local");
}

void Locals::note_open_changes() {
    if (!listening_) return;
    Store& store = store_of(*world_);
    store.merge();
    for (const Column* column : store.activity().journaled) {
        column->list_differences(*column->open_journal(), changed_);
    }
}

void Locals::note_everything() {
    if (!listening_) return;
    const Column& alive = store_of(*world_).entities();
    for (const std::span<const Entity> ids : {alive.rows()->ids(), alive.new_rows().ids()}) {
        changed_.insert(changed_.end(), ids.begin(), ids.end());
    }
}

void Locals::tell() {
    if (!listening_) return;
    std::erase(changed_, Entity{});
    if (changed_.empty()) return;
    std::sort(changed_.begin(), changed_.end());
    changed_.erase(std::unique(changed_.begin(), changed_.end()), changed_.end());
    for (std::size_t i = 0; i < types_.size(); ++i) {
        if (types_[i].changed) types_[i].changed(objects_[i].get(), *world_, changed_);
    }
    changed_.clear();
}

void Locals::save() {
    for (std::size_t i = 0; i < types_.size(); ++i) {
        if (types_[i].save) types_[i].save(objects_[i].get(), *world_);
    }
}

void Locals::load() {
    for (std::size_t i = 0; i < types_.size(); ++i) {
        if (types_[i].load) types_[i].load(objects_[i].get(), *world_);
    }
}

} // namespace timewarp::detail
