#include "present/presence.hpp"

#include <algorithm>
#include <iterator>

namespace timewarp::detail {

void Presence::update(const Timeline& timeline, const ConfirmedView& view, bool afresh) {
    const std::span<const Entity> entities = timeline.world().entities(type_);
    appeared_.clear();
    vanished_.clear();
    if (!afresh && view.entities().empty() && std::ranges::equal(entities, present_)) return;

    before_.swap(present_);
    present_.clear();
    std::ranges::set_difference(entities, view.entities(), std::back_inserter(present_));
    view.each(timeline, type_, [&](Entity entity, const void*) { present_.push_back(entity); });
    if (!view.entities().empty()) std::ranges::sort(present_);

    if (afresh) {
        appeared_ = present_;
        vanished_ = before_;
        return;
    }
    std::ranges::set_difference(present_, before_, std::back_inserter(appeared_));
    std::ranges::set_difference(before_, present_, std::back_inserter(vanished_));
}

} // namespace timewarp::detail
