#include "sync/lean/repair.hpp"

#include "net/bulk_channel.hpp"
#include "sync/protocol.hpp"
#include "world/entity_coding.hpp"

#include <timewarp/codec/detail/hash.hpp>

#include <bitset>

namespace timewarp::detail {
namespace {

constexpr unsigned part_hash_bits = 32;
constexpr std::size_t max_parts = std::size_t{1} << max_part_bits;
constexpr std::size_t max_repair_bytes = BulkOptions{}.limits.max_message;
/// The most that an entity takes in a repair, besides the size of its record in memory.
constexpr std::size_t bytes_per_entity = 16;

std::size_t part_of(Entity entity, std::size_t parts) noexcept {
    return static_cast<std::size_t>(mix(entity.id()) & (parts - 1));
}

/// A part's hash is the sum of these.
std::uint32_t share_of_hash(Entity entity, ByteView record) noexcept {
    return static_cast<std::uint32_t>(hash_bytes(record, entity.id()));
}

/// About four times the square root, at which the hashes cost as much as a few parts do.
std::size_t parts_for(std::size_t entities) noexcept {
    const auto width = static_cast<unsigned>(std::bit_width(entities));
    return std::size_t{1} << std::min(max_part_bits, (width + 1) / 2 + 2);
}

} // namespace

void RepairRequest::describe(const SnapshotData& state, RecordCoder& coder) {
    const std::vector<Entity>& entities = state.columns[state.schema->alive()].ids;
    hashes.assign(parts_for(entities.size()), 0);
    const auto add = [&](Entity entity) {
        hashes[part_of(entity, hashes.size())] += share_of_hash(entity, coder.record_of(state, entity));
    };
    for (const Entity entity : entities) add(entity);
    add(resource_row);
}

void RepairRequest::write(BitWriter& out) const {
    out.put_varint(stint);
    out.put_varint(number);
    out.put_bool(frame.has_value());
    if (frame) put_frame(out, *frame);
    out.put_varint(std::countr_zero(hashes.size()));
    for (const std::uint32_t hash : hashes) out.put(hash, part_hash_bits);
}

void RepairRequest::read(BitReader& in) {
    stint = get_frame(in);
    number = get_frame(in);
    frame = in.get_bool() ? std::optional(get_frame(in)) : std::nullopt;
    hashes.resize(std::size_t{1} << in.get_varint(max_part_bits));
    for (std::uint32_t& hash : hashes) hash = static_cast<std::uint32_t>(in.get(part_hash_bits));
}

bool write_repair(BitWriter& out, RepairRequest& request, WorldLog& world) {
    const bool held = request.frame && *request.frame >= world.horizon() && *request.frame <= world.frame();
    const Frame frame = held ? *request.frame : world.frame();
    const EntityVersions& versions = world.versions();
    std::vector<std::uint32_t>& differences = request.hashes;
    for (const auto [entity, handle] : versions.entities()) {
        if (const std::optional<ByteView> record = versions.at(handle, frame).record)
            differences[part_of(entity, differences.size())] -= share_of_hash(entity, *record);
    }

    out.put_varint(request.number);
    put_frame(out, frame);
    for (const std::uint32_t difference : differences) out.put_bool(difference != 0);

    const auto record_to_send = [&](Entity entity, Handle handle) {
        const bool differs = differences[part_of(entity, differences.size())] != 0;
        return differs ? versions.at(handle, frame).record : std::nullopt;
    };
    std::size_t bytes = out.bit_count() / 8 + 1;
    for (const auto [entity, handle] : versions.entities()) {
        if (const auto record = record_to_send(entity, handle)) bytes += bytes_per_entity + record->size();
    }
    if (bytes > max_repair_bytes) return false;

    Entity previous;
    for (const auto [entity, handle] : versions.entities()) {
        if (!record_to_send(entity, handle)) continue;
        out.put_bool(true);
        put_entity(out, entity, std::exchange(previous, entity));
        if (!world.write(out, handle, frame, std::nullopt)) return false;
    }
    out.put_bool(false);
    return true;
}

void read_repair(BitReader& in, const SnapshotData& ours, std::size_t parts, RecordCoder& coder,
                 SnapshotData& theirs) {
    theirs.clear();
    theirs.frame = get_frame(in);
    std::bitset<max_parts> differs;
    for (std::size_t part = 0; part < parts; ++part) differs[part] = in.get_bool();
    const auto sent = [&](Entity entity) -> bool { return differs[part_of(entity, parts)]; };

    std::span<const Entity> rest = ours.columns[ours.schema->alive()].ids;
    const auto keep_ours_below = [&](Entity limit) {
        for (; !rest.empty() && rest.front() < limit; rest = rest.subspan(1)) {
            if (!sent(rest.front())) coder.append(theirs, rest.front(), coder.record_of(ours, rest.front()));
        }
    };

    bool has_resources = false; // They come last.
    Entity previous;
    for (std::size_t count = 0; in.get_bool(); ++count) {
        const Entity entity = get_entity(in, previous);
        if (has_resources || count == max_replicated_entities || !sent(entity) || !Coverage{}.covers(entity))
            return in.refuse();
        keep_ours_below(entity);
        const ByteView record = coder.read(in, entity, std::nullopt);
        if (!in.ok()) return;
        coder.append(theirs, entity, record);
        previous = entity;
        has_resources = !entity;
    }
    if (has_resources != sent(resource_row)) return in.refuse();
    keep_ours_below(resource_row);
    if (!has_resources) coder.append(theirs, resource_row, coder.record_of(ours, resource_row));
}

} // namespace timewarp::detail
