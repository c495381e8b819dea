#include "world/checksum.hpp"
#include "world/copying.hpp"
#include "world/snapshots.hpp"

#include <timewarp/world/detail/ids.hpp>

namespace timewarp {
namespace {

/// The row of `entity`, which gets a default value if it has none.
void* obtain_row(detail::SnapshotColumn& column, Entity entity) {
    const detail::Row row = detail::rows_before(column.ids, entity);
    if (row < column.ids.size() && column.ids[row] == entity) return column.values[row];

    column.values.append_default();
    column.ids.insert(column.ids.begin() + row, entity);
    for (std::size_t i = column.ids.size() - 1; i > row; --i) {
        detail::assign_value(column.values.type(), column.values[i], column.values[i - 1]);
    }
    return column.values[row];
}

} // namespace

const void* Snapshot::find(Entity entity, const TypeKey& type) const {
    const detail::TypeId id = data_.schema->at(type).id;
    return id < data_.columns.size() ? data_.columns[id].view().find(entity) : nullptr;
}

void Snapshot::set(Entity entity, const TypeKey& type, const void* value) {
    const detail::StateType& state = data_.schema->at(type);
    const detail::Covered covered(*data_.schema, data_.coverage, std::span<const Entity>());
    if (state.resource() == static_cast<bool>(entity) || !covered(state) || !covered(entity)) {
        detail::fail("the snapshot does not cover \"", state.name, "\" of entity ", to_string(entity),
                     ". Start it with a Coverage that does.");
    }
    if (void* held = const_cast<void*>(find(entity, type))) {
        detail::assign_value(state.info, held, value);
        if (state.rounds()) state.info.codec->round(held);
        return;
    }
    // The value may be one of this snapshot's own, which making room would move.
    detail::ValueArray copy(state.info);
    copy.append(value, 1);
    if (state.rounds()) state.info.codec->round(copy.data());
    if (entity) obtain_row(data_.columns[data_.schema->alive()], entity);
    detail::assign_value(state.info, obtain_row(data_.columns[state.id], entity), copy.data());
}

std::uint64_t Snapshot::checksum() const {
    return detail::Checksummer(*data_.schema)([&](detail::TypeId id) { return data_.columns[id].view(); },
                                              data_.coverage);
}

Bytes Snapshot::encode() const {
    Bytes bytes;
    detail::BitWriter out(bytes);
    detail::encode_snapshot(data_, out);
    if (!out.ok())
        detail::fail("a container in the snapshot is over the encoding's limits. Make it smaller.");
    out.finish();
    return bytes;
}

Status Snapshot::decode(ByteView bytes) {
    detail::SnapshotData decoded(data_.schema);
    detail::BitReader in(bytes, detail::Floats::finite);
    if (!detail::decode_snapshot(decoded, in) || !in.at_end()) return Status::malformed;
    data_ = std::move(decoded);
    return Status::ok;
}

namespace detail {

SnapshotData::SnapshotData(std::shared_ptr<const Schema> types) : schema(std::move(types)) {
    for (const StateType& type : schema->up_to(Tracking::unsent))
        columns.push_back({{}, ValueArray(type.info)});
}

// Values need their schema for as long as they live, so the two change hands together.
SnapshotData& SnapshotData::operator=(const SnapshotData& other) {
    if (this == &other) return *this;
    if (schema != other.schema) *this = SnapshotData(other.schema);
    copy_snapshot(*this, other);
    return *this;
}

SnapshotData& SnapshotData::operator=(SnapshotData&& other) noexcept {
    schema.swap(other.schema);
    columns.swap(other.columns);
    std::swap(coverage, other.coverage);
    std::swap(frame, other.frame);
    return *this;
}

void SnapshotData::clear() noexcept {
    for (SnapshotColumn& column : columns) {
        column.ids.clear();
        column.values.clear();
    }
}

void take_snapshot(SnapshotData& snapshot, Frame frame, const Coverage& coverage, StateSource state) {
    const Covered covered(*snapshot.schema, coverage, state);
    snapshot.clear();
    snapshot.frame = frame;
    snapshot.coverage = coverage;
    for (const StateType& type : snapshot.schema->types()) {
        if (!covered(type)) continue;
        covered.copy(state(type.id), snapshot.columns[type.id].ids, snapshot.columns[type.id].values);
    }
}

void require_same_game(const Schema& schema, const SnapshotData& snapshot) {
    const Tracking depth = snapshot.coverage.unsent ? Tracking::unsent : Tracking::replicated;
    if (schema.fingerprint(depth) == snapshot.schema->fingerprint(depth)) return;
    fail("the snapshot is of a game with other components or resources. Take it from a timeline of this "
         "game.");
}

void copy_snapshot(SnapshotData& to, const SnapshotData& from) {
    require_same_game(*to.schema, from);
    to.frame = from.frame;
    to.coverage = from.coverage;
    for (std::size_t id = from.columns.size(); id < to.columns.size(); ++id) {
        to.columns[id].ids.clear();
        to.columns[id].values.clear();
    }
    for (std::size_t id = 0; id < std::min(to.columns.size(), from.columns.size()); ++id) {
        const SnapshotColumn& column = from.columns[id];
        if (!column.ids.empty() && to.columns[id].values.type().key != column.values.type().key) {
            fail("the snapshot holds \"", from.schema->types()[id].name, "\" as another C++ type. ",
                 "Pass it through encode() and decode().");
        }
        // Ids seldom differ from one snapshot to the next, and reading them costs less than writing.
        if (!same_ids(to.columns[id].ids, column.ids)) to.columns[id].ids = column.ids;
        to.columns[id].values.assign(column.values.data(), column.ids.size());
    }
}

} // namespace detail
} // namespace timewarp
