#include "world/entity_coding.hpp"
#include "world/snapshots.hpp"

#include <algorithm>

// A snapshot is: whether it covers unsent types; the schema's fingerprint (64 bits); the frame; whether its
// list is of the only entities covered; that list; the living entities. Then, for each other type in turn,
// whether it is covered, and if so its count of rows and the rows. A row is how many living entities it
// skips (not for a resource) and its value. Where unsent types are covered, quantised fields are exact.

namespace timewarp::detail {
namespace {

Tracking depth_of(const Coverage& coverage) noexcept {
    return coverage.unsent ? Tracking::unsent : Tracking::replicated;
}

Precision precision_of(const Coverage& coverage) noexcept {
    return coverage.unsent ? Precision::exact : Precision::wire;
}

void encode_rows(const StateType& type, const SnapshotColumn& column, std::span<const Entity> living,
                 BitWriter& out) {
    out.put_varint(column.ids.size());
    std::size_t next = 0;
    for (std::size_t row = 0; row < column.ids.size(); ++row) {
        if (!type.resource()) {
            const std::size_t from = next;
            while (living[next] != column.ids[row]) ++next;
            out.put_varint(next++ - from);
        }
        type.info.codec->encode(column.values[row], out);
    }
}

/// `candidates` are the entities that may have a row.
bool decode_rows(const StateType& type, SnapshotColumn& column, std::span<const Entity> candidates,
                 BitReader& in) {
    std::size_t next = 0;
    for (std::uint64_t left = in.get_varint(candidates.size()); left > 0; --left) {
        if (!type.resource()) next += in.get_varint(candidates.size());
        if (!in.ok() || next >= candidates.size()) return false;
        column.ids.push_back(candidates[next++]);
        if (!type.info.codec->decode(column.values.append_default(), in)) return false;
    }
    return in.ok();
}

} // namespace

void encode_snapshot(const SnapshotData& snapshot, BitWriter& out) {
    const Schema& schema = *snapshot.schema;
    const Coverage& coverage = snapshot.coverage;
    const std::span<const Entity> living = snapshot.columns[schema.alive()].ids;
    out.put_bool(coverage.unsent);
    out.put(schema.fingerprint(depth_of(coverage)), 64);
    out.put_signed_varint(snapshot.frame);
    out.put_bool(coverage.only_listed);
    put_entities(out, coverage.entities);
    put_entities(out, living);

    const Covered covered(schema, coverage, std::span<const Entity>());
    out.set_precision(precision_of(coverage));
    for (const StateType& type : schema.up_to(depth_of(coverage))) {
        if (type.id == schema.alive()) continue;
        out.put_bool(covered(type));
        if (covered(type)) encode_rows(type, snapshot.columns[type.id], living, out);
    }
    out.set_precision(Precision::wire);
}

bool decode_snapshot(SnapshotData& snapshot, BitReader& in) {
    const Schema& schema = *snapshot.schema;
    Coverage& coverage = snapshot.coverage;
    SnapshotColumn& living = snapshot.columns[schema.alive()];
    snapshot.clear();
    coverage.skipped_types.clear();
    coverage.unsent = in.get_bool();
    if (in.get(64) != schema.fingerprint(depth_of(coverage))) return false;
    snapshot.frame = in.get_signed_varint();
    coverage.only_listed = in.get_bool();
    get_entities(in, coverage.entities);
    get_entities(in, living.ids);
    const auto fit = [&](Entity entity) { return entity && coverage.covers(entity); };
    if (!in.ok() || !frame_in_range(snapshot.frame) || !std::ranges::all_of(living.ids, fit)) return false;
    while (living.values.size() < living.ids.size()) living.values.append_default();

    const std::span<const Entity> resources(&resource_row, coverage.covers(resource_row) ? 1 : 0);
    in.set_precision(precision_of(coverage));
    for (const StateType& type : schema.up_to(depth_of(coverage))) {
        if (type.id == schema.alive()) continue;
        if (!in.get_bool()) {
            coverage.skipped_types.push_back(type.info.key);
        } else if (!decode_rows(type, snapshot.columns[type.id], type.resource() ? resources : living.ids,
                                in)) {
            return false;
        }
    }
    in.set_precision(Precision::wire);
    return in.ok() && snapshot.columns[schema.outside_rollback()].ids.empty();
}

} // namespace timewarp::detail
