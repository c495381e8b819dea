#include "sync/knowledge.hpp"

#include <algorithm>
#include <utility>

namespace timewarp::detail {

Knowledge::Knowledge() {
    entries_.reserve(128);
    departures_.reserve(64);
    sent_.reserve(4096);
}

std::vector<Knowledge::Departure>::iterator Knowledge::departure_place(Entity entity) {
    return std::ranges::lower_bound(departures_, entity, {}, &Departure::entity);
}

void Knowledge::show(Handle handle, std::optional<Entity> entity, Frame frame) {
    if (handle >= entries_.size()) entries_.resize(handle + 1);
    Entry& entry = entries_[handle];
    if (entry.visible && entity != entry.entity) {
        const Departure departure{.entity = entry.entity,
                                  .since = frame,
                                  .in_bulk = std::ranges::binary_search(in_bulk_, entry.entity)};
        if (entry.sent) departures_.insert(departure_place(entry.entity), departure);
        entry = {};
    }
    if (entity && !entry.visible) {
        entry = {.entity = *entity, .visible = true, .since = frame};
        const auto departure = departure_place(*entity);
        entry.sent = departure != departures_.end() && departure->entity == *entity;
        if (entry.sent) departures_.erase(departure);
    }
}

void Knowledge::tidy(Frame horizon) {
    std::erase_if(departures_,
                  [](const Departure& departure) { return departure.acked && !departure.in_bulk; });
    // Moving only when a quarter is spent keeps the cost for each record constant.
    const auto kept = std::ranges::lower_bound(sent_, horizon, {}, &Sent::frame);
    if (4 * (kept - sent_.begin()) > std::ssize(sent_)) sent_.erase(sent_.begin(), kept);
}

void Knowledge::on_sent(Sequence sequence, Frame frame, Entity entity, std::optional<Handle> handle) {
    sent_.push_back({sequence, frame, entity, handle});
}

void Knowledge::on_ack(Sequence sequence) {
    const auto first = std::ranges::lower_bound(sent_, sequence, {}, &Sent::sequence);
    for (auto sent = first; sent != sent_.end() && sent->sequence == sequence; ++sent) {
        newest_acked_ = std::max(newest_acked_, sent->frame);
        if (sent->handle) {
            Entry& entry = entries_[*sent->handle];
            const bool current = entry.visible && entry.entity == sent->entity && sent->frame >= entry.since;
            if (current) entry.acked = std::max(entry.acked, sent->frame);
        } else if (const auto departure = departure_place(sent->entity); departure != departures_.end()) {
            if (departure->entity == sent->entity && sent->frame >= departure->since) departure->acked = true;
        }
    }
}

void Knowledge::on_bulk_sent(std::span<const Handle> handles) {
    for (const Handle handle : handles) {
        Entry& entry = entries_[handle];
        entry.in_bulk = entry.sent = true;
        entry.priority = 0;
        in_bulk_.push_back(entry.entity);
    }
    std::ranges::sort(in_bulk_);
}

void Knowledge::on_bulk_ack(Frame frame, Frame present) {
    in_bulk_.clear();
    for (Departure& departure : departures_) {
        if (departure.in_bulk) departure = {departure.entity, present, departure.priority};
    }
    for (Entry& entry : entries_) {
        if (std::exchange(entry.in_bulk, false)) entry.acked = std::max(entry.acked, frame);
    }
}

} // namespace timewarp::detail
