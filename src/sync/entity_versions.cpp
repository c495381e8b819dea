#include "sync/entity_versions.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace timewarp::detail {
namespace {

constexpr std::size_t least_block = 32;

std::size_t block_for(std::size_t size) noexcept {
    return std::bit_ceil(std::max(size, least_block));
}

std::size_t list_for(bool gone, std::size_t size) noexcept {
    return gone ? 0 : std::bit_width(block_for(size));
}

} // namespace

EntityVersions::EntityVersions() {
    listings_.reserve(128);
    tracks_.reserve(128);
    free_handles_.reserve(128);
    nodes_.reserve(4096);
    arena_.reserve(512 << 10);
    free_nodes_.fill(none);
}

std::optional<Handle> EntityVersions::find(Entity entity) const noexcept {
    const auto listing = std::ranges::lower_bound(listings_, entity, {}, &Listing::entity);
    if (listing == listings_.end() || listing->entity != entity) return std::nullopt;
    return listing->handle;
}

std::optional<Handle> EntityVersions::obtain(Entity entity) {
    if (const auto known = find(entity)) return known;
    if (listings_.size() == max_replicated_entities) return std::nullopt;
    if (free_handles_.empty()) {
        free_handles_.push_back(handles());
        tracks_.emplace_back();
        free_handles_.reserve(tracks_.capacity());
    }
    const Handle handle = free_handles_.back();
    free_handles_.pop_back();
    tracks_[handle].entity = entity;
    listings_.insert(std::ranges::lower_bound(listings_, entity, {}, &Listing::entity), {entity, handle});
    return handle;
}

std::optional<Handle> EntityVersions::add(Entity entity, Frame frame, std::optional<ByteView> record) {
    const std::size_t size = record ? record->size() : 0;
    const bool reuses = size < max_bytes && free_nodes_[list_for(!record, size)] != none;
    if (!reuses && arena_.size() + nodes_.size() * sizeof(Node) + 2 * size > max_bytes) return std::nullopt;
    const std::optional<Handle> handle = obtain(entity);
    if (!handle) return std::nullopt;

    const std::uint32_t older = node_at(*handle, frame);
    if (older != none && nodes_[older].frame == frame) return handle;
    const std::uint32_t node = make_node(frame, record);
    std::uint32_t* link = &tracks_[*handle].newest;
    while (*link != older) link = &nodes_[*link].older;
    nodes_[node].older = std::exchange(*link, node);
    return handle;
}

std::uint32_t EntityVersions::make_node(Frame frame, std::optional<ByteView> record) {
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
    std::uint32_t node = tracks_[handle].newest;
    while (node != none && nodes_[node].frame > frame) node = nodes_[node].older;
    return node;
}

Version EntityVersions::at(Handle handle, Frame frame) const noexcept {
    const std::uint32_t index = node_at(handle, frame);
    if (index == none) return {};
    const Node& node = nodes_[index];
    if (node.offset == none) return {node.frame};
    return {node.frame, ByteView(arena_).subspan(node.offset, node.size)};
}

void EntityVersions::free_from(std::uint32_t node) noexcept {
    while (node != none) {
        std::uint32_t& free = free_nodes_[list_for(nodes_[node].offset == none, nodes_[node].size)];
        const std::uint32_t older = std::exchange(nodes_[node].older, free);
        free = std::exchange(node, older);
    }
}

void EntityVersions::forget_before(Frame horizon) {
    for (const Listing& listing : listings_) {
        const std::uint32_t base = node_at(listing.handle, horizon);
        if (base == none) continue;
        free_from(std::exchange(nodes_[base].older, none));
        if (base == tracks_[listing.handle].newest && nodes_[base].offset == none) {
            free_from(std::exchange(tracks_[listing.handle].newest, none));
            free_handles_.push_back(listing.handle);
        }
    }
    std::erase_if(listings_, [&](const Listing& listing) { return tracks_[listing.handle].newest == none; });
}

} // namespace timewarp::detail
