#include "sync/entity_versions.hpp"

#include "base/prefetch.hpp"

#include <timewarp/codec/detail/inline.hpp>

#include <algorithm>
#include <bit>
#include <utility>

namespace timewarp::detail {
namespace {

constexpr std::size_t least_block = 32;
constexpr std::size_t most_newcomers = 1024;

std::size_t block_for(std::size_t size) noexcept {
    return std::bit_ceil(std::max(size, least_block));
}

std::size_t list_for(bool gone, std::size_t size) noexcept {
    return gone ? 0 : std::bit_width(block_for(size));
}

} // namespace

EntityVersions::EntityVersions() {
    listings_.reserve(128);
    newcomers_.reserve(128);
    tracks_.reserve(128);
    free_handles_.reserve(128);
    nodes_.reserve(4096);
    arena_.reserve(512 << 10);
    free_nodes_.fill(none);
}

const std::vector<EntityVersions::Listing>& EntityVersions::entities() const noexcept {
    if (!newcomers_.empty()) merge_newcomers();
    return listings_;
}

void EntityVersions::merge_newcomers() const noexcept {
    const std::ptrdiff_t known = std::ssize(listings_);
    listings_.resize(listings_.size() + newcomers_.size());
    auto unmoved_end = listings_.begin() + known;
    for (auto moved = listings_.end(); !newcomers_.empty(); newcomers_.pop_back()) {
        const Listing& last = newcomers_.back();
        const auto place =
            std::ranges::lower_bound(listings_.begin(), unmoved_end, last.entity, {}, &Listing::entity);
        moved = std::move_backward(place, std::exchange(unmoved_end, place), moved);
        *--moved = last;
    }
}

std::optional<Handle> EntityVersions::find(Entity entity) const noexcept {
    for (const std::vector<Listing>* list : {&listings_, &newcomers_}) {
        const auto listing = std::ranges::lower_bound(*list, entity, {}, &Listing::entity);
        if (listing != list->end() && listing->entity == entity) return listing->handle;
    }
    return std::nullopt;
}

std::optional<Handle> EntityVersions::obtain(Entity entity) {
    if (const auto known = find(entity)) return known;
    if (listings_.size() + newcomers_.size() == max_replicated_entities) return std::nullopt;
    if (free_handles_.empty()) {
        free_handles_.push_back(handles());
        tracks_.emplace_back();
        free_handles_.reserve(tracks_.capacity());
        listings_.reserve(tracks_.capacity());
        newcomers_.reserve(std::min(tracks_.capacity(), most_newcomers));
    }
    const Handle handle = free_handles_.back();
    free_handles_.pop_back();
    tracks_[handle].entity = entity;
    newcomers_.insert(std::ranges::lower_bound(newcomers_, entity, {}, &Listing::entity), {entity, handle});
    if (newcomers_.size() == most_newcomers) merge_newcomers();
    return handle;
}

bool EntityVersions::has_room(const std::optional<ByteView>& record) const noexcept {
    const std::size_t size = record ? record->size() : 0;
    const bool reuses = size < max_bytes && free_nodes_[list_for(!record, size)] != none;
    return reuses || arena_.size() + nodes_.size() * sizeof(Node) + 2 * size <= max_bytes;
}

std::optional<Handle> EntityVersions::add(Entity entity, Frame frame, const std::optional<ByteView>& record) {
    const std::optional<Handle> handle = has_room(record) ? obtain(entity) : std::nullopt;
    if (handle) link(*handle, frame, record);
    return handle;
}

TIMEWARP_FLATTEN bool EntityVersions::add_to(Handle handle, Frame frame,
                                             const std::optional<ByteView>& record) {
    const bool fits = has_room(record);
    if (fits) link(handle, frame, record);
    return fits;
}

void EntityVersions::link(Handle handle, Frame frame, const std::optional<ByteView>& record) {
    const std::uint32_t older = node_at(handle, frame);
    if (older != none && nodes_[older].frame == frame) return;
    const std::uint32_t node = make_node(frame, record);
    Track& track = tracks_[handle];
    const std::uint32_t newer = std::exchange(older != none ? nodes_[older].newer : track.oldest, node);
    (newer != none ? nodes_[newer].older : track.newest) = node;
    nodes_[node].older = older;
    nodes_[node].newer = newer;
}

std::uint32_t EntityVersions::make_node(Frame frame, const std::optional<ByteView>& record) {
    const ByteView bytes = record.value_or(ByteView());
    std::uint32_t& free = free_nodes_[list_for(!record, bytes.size())];
    if (free == none) {
        free = static_cast<std::uint32_t>(nodes_.size());
        nodes_.push_back({.offset = record ? static_cast<std::uint32_t>(arena_.size()) : none});
        if (record) arena_.resize(arena_.size() + block_for(bytes.size()));
    }
    const std::uint32_t index = std::exchange(free, nodes_[free].older);
    Node& node = nodes_[index];
    node.frame = frame;
    node.size = static_cast<std::uint32_t>(bytes.size());
    if (record) std::ranges::copy(bytes, arena_.begin() + node.offset);
    return index;
}

std::uint32_t EntityVersions::node_at(Handle handle, Frame frame) const noexcept {
    const Track& track = tracks_[handle];
    if (track.newest == none || nodes_[track.newest].frame <= frame) return track.newest;
    std::uint32_t node = track.finger != none ? track.finger : track.newest;
    while (nodes_[node].frame <= frame) node = nodes_[node].newer;
    while (node != none && nodes_[node].frame > frame) node = nodes_[node].older;
    if (node != none) prefetch_after(nodes_[node]);
    return track.finger = node;
}

/// A track's versions are used as baselines, and later dropped, one after another.
void EntityVersions::prefetch_after(const Node& node) const noexcept {
    if (node.newer == none) return;
    const Node& next = nodes_[node.newer];
    if (next.offset != none) prefetch(arena_.data() + next.offset, next.size);
    if (next.newer != none) prefetch_object(nodes_[next.newer]);
}

std::span<const EntityVersions::Track> EntityVersions::tracks_to_prefetch() const noexcept {
    constexpr std::size_t most_tracks = 64;
    return tracks_.size() <= most_tracks ? std::span(tracks_) : std::span<const Track>();
}

void EntityVersions::prefetch_nodes() const noexcept {
    for (const Track& track : tracks_to_prefetch()) {
        for (const std::uint32_t node : {track.finger, track.newest, track.oldest}) {
            if (node != none) prefetch(&nodes_[node]);
        }
    }
}

void EntityVersions::prefetch_records() const noexcept {
    for (const Track& track : tracks_to_prefetch()) {
        if (track.finger != none) prefetch_after(nodes_[track.finger]);
    }
}

Version EntityVersions::at(Handle handle, Frame frame) const noexcept {
    const std::uint32_t index = node_at(handle, frame);
    if (index == none) return {};
    const Node& node = nodes_[index];
    if (node.offset == none) return {node.frame};
    return {node.frame, ByteView(arena_).subspan(node.offset, node.size)};
}

void EntityVersions::drop_oldest(Track& track) noexcept {
    const std::uint32_t index = track.oldest;
    Node& node = nodes_[index];
    track.oldest = node.newer;
    (node.newer != none ? nodes_[node.newer].older : track.newest) = none;
    if (track.finger == index) track.finger = none;
    if (track.oldest != none) prefetch_after(nodes_[track.oldest]);
    node.older = std::exchange(free_nodes_[list_for(node.offset == none, node.size)], index);
}

void EntityVersions::forget_before(Frame horizon) {
    const std::size_t free_before = free_handles_.size();
    for (const Listing& listing : entities()) {
        Track& track = tracks_[listing.handle];
        while (track.oldest != track.newest && nodes_[nodes_[track.oldest].newer].frame <= horizon)
            drop_oldest(track);
        if (track.oldest == none || track.oldest != track.newest) continue;
        if (const Node& last = nodes_[track.oldest]; last.frame <= horizon && last.offset == none) {
            drop_oldest(track);
            free_handles_.push_back(listing.handle);
        }
    }
    if (free_handles_.size() == free_before) return;
    std::erase_if(listings_, [&](const Listing& listing) { return tracks_[listing.handle].newest == none; });
}

} // namespace timewarp::detail
