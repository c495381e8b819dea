#include "base/prefetch.hpp"
#include "world/copying.hpp"

#include <timewarp/world/detail/graves.hpp>

#include <algorithm>

namespace timewarp::detail {

Graves::Graves(const Schema& schema) {
    // Room for an ordinary frame's deaths, so that a quiet game does not allocate when the first one comes.
    constexpr std::size_t usual = 8;
    constexpr std::size_t most_bytes = 2048;
    graves_.reserve(usual);
    parts_.reserve(usual * 8);
    values_.reserve(schema.types().size());
    for (const StateType& type : schema.types()) {
        const std::size_t room = std::min(usual, most_bytes / type.info.size);
        values_.emplace_back(type.info).reserve(type.resource() ? 0 : room);
    }
}

const Graves::Grave* Graves::find(Entity entity) const noexcept {
    for (std::size_t i = graves_.size(); i-- > 0;) {
        if (graves_[i].entity == entity) return &graves_[i];
    }
    return nullptr;
}

void Graves::dig(Entity entity, Entity went_with) {
    graves_.push_back({entity, went_with, static_cast<std::uint32_t>(parts_.size()), 0});
    prefetch_after(graves_.data() + graves_.size());
    prefetch_after(parts_.data() + parts_.size());
}

void Graves::bury(TypeId type, const void* value) {
    append_one(values_[type], value);
    prefetch_after(values_[type][values_[type].size()]);
    parts_.push_back({type, static_cast<Row>(values_[type].size() - 1)});
    ++graves_.back().part_count;
}

void Graves::clear() noexcept {
    for (ValueArray& values : values_) values.clear();
    parts_.clear();
    graves_.clear();
}

} // namespace timewarp::detail
