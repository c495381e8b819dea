#include "sync/snapshot_receiver.hpp"

#include "world/entity_coding.hpp"

namespace timewarp::detail {

SnapshotReceiver::SnapshotReceiver(const Rules& rules)
    : history_(history_frames(rules.options.tick_rate)), coder_(*rules.schema),
      room_(*rules.schema, Tracking::replicated) {
    names_.reserve(128);
}

Reading SnapshotReceiver::read_part(BitReader& in, Frame frame, std::size_t part, Time now) {
    read_entries(in, frame, frame - get_count(in, history_));
    const bool last = !in.get_bool();
    const auto claim =
        static_cast<Unlisted>(last ? in.get_varint(static_cast<std::uint64_t>(Unlisted::unknown)) : 0);
    if (!in.at_end()) return Reading::malformed;

    Arrival& arrival = note_part(frame, part, last, now);
    arrival.has_state = true;
    if (last) arrival.claim = claim;
    return Reading::sound;
}

Reading SnapshotReceiver::read_checksum(BitReader& in, Frame frame, Time now) {
    const std::uint64_t checksum = in.get(checksum_bits);
    if (!in.at_end()) return Reading::malformed;
    note_part(frame, 0, true, now).checksum = checksum;
    return Reading::sound;
}

void SnapshotReceiver::enter_stint(Frame stint) {
    if (stint <= stint_) return;
    stint_ = stint;
    if (is_lean_stint(stint)) return;
    versions_ = EntityVersions();
    names_.clear();
    for (Arrival& arrival : arrivals_.all()) {
        arrival.has_state = false;
        arrival.claim = Unlisted::unknown;
    }
}

Arrival& SnapshotReceiver::note_part(Frame frame, std::size_t part, bool last, Time now) {
    arrivals_.time_packet(frame, now);
    if (frame > newest_) {
        newest_ = frame;
        // A few at a time, so that the next to come take memory that is still in the cache.
        versions_.forget_before(newest_ - history_ - history_ / 2);
    }
    if (newest_ - tidied_ >= history_ / 8) {
        arrivals_.forget_before(newest_ - history_);
        tidied_ = newest_;
    }

    Arrival& arrival = arrivals_.note(frame, now);
    if (arrival.parts == 0) ++frames_heard_;
    arrival.parts |= std::uint64_t{1} << part;
    if (last) arrival.all_parts = low_bits(UINT64_MAX, static_cast<unsigned>(part + 1));
    return arrival;
}

Reading SnapshotReceiver::read_bulk(BitReader& in, Time now) {
    const Frame frame = get_frame(in);
    read_entries(in, frame, frame);
    if (!in.at_end()) return Reading::malformed;
    if (!stale(frame) && frame <= newest_) arrivals_.note(frame, now).has_state = true;
    return Reading::sound;
}

/// A baseline equal to the frame stands for none.
void SnapshotReceiver::read_entries(BitReader& in, Frame frame, Frame baseline) {
    versions_.prefetch_records();
    std::uint64_t handle = UINT64_MAX;
    for (EntryKind kind = get_entry_kind(in); kind != EntryKind::end; kind = get_entry_kind(in)) {
        if (kind == EntryKind::gone) {
            const Entity entity = get_entity(in);
            if (!entity) in.refuse();
            keep(in, entity, frame, std::nullopt);
            continue;
        }
        handle += static_cast<std::uint64_t>(in.get_signed_varint()) + 1;
        if (handle >= max_replicated_entities) return in.refuse();
        if (kind == EntryKind::whole) {
            read_whole(in, frame, static_cast<Handle>(handle));
        } else {
            read_delta(in, frame, static_cast<Handle>(handle),
                       kind == EntryKind::delta ? baseline : frame - get_count(in, history_));
        }
    }
}

void SnapshotReceiver::read_whole(BitReader& in, Frame frame, Handle handle) {
    const Entity entity = get_entity(in);
    const std::optional<Handle> ours = keep(in, entity, frame, coder_.read(in, entity, std::nullopt));
    if (!ours) return;
    if (handle >= names_.size()) names_.resize(handle + 1);
    if (frame > names_[handle].given) names_[handle] = {entity, frame, *ours};
}

void SnapshotReceiver::read_delta(BitReader& in, Frame frame, Handle handle, Frame baseline) {
    if (baseline >= frame || handle >= names_.size() || names_[handle].given < 0) return in.refuse();
    Name& name = names_[handle];
    if (!versions_.names(name.ours, name.entity)) {
        const std::optional<Handle> ours = versions_.find(name.entity);
        if (!ours) return in.refuse();
        name.ours = *ours;
    }
    const Version before = versions_.at(name.ours, baseline);
    if (!before.record) return in.refuse();
    const ByteView record = coder_.read(in, name.entity, before.record);
    if (!in.ok() || !versions_.add_to(name.ours, frame, record)) in.refuse();
}

std::optional<Handle> SnapshotReceiver::keep(BitReader& in, Entity entity, Frame frame,
                                             std::optional<ByteView> record) {
    const std::optional<Handle> ours =
        in.ok() && Coverage{}.covers(entity) ? versions_.add(entity, frame, record) : std::nullopt;
    if (!ours) in.refuse();
    return ours;
}

bool SnapshotReceiver::has_world(Frame frame) const noexcept {
    const std::optional<Handle> resources = versions_.find(resource_row);
    return resources && versions_.at(*resources, frame).record;
}

void SnapshotReceiver::fill(Snapshot& snapshot, Frame frame, Unlisted unlisted) {
    SnapshotData& data = data_of(snapshot);
    data.clear();
    room_.give(data);
    data.frame = frame;
    Coverage& coverage = data.coverage;
    coverage.unsent = false;
    coverage.only_listed = unlisted == Unlisted::unknown;
    coverage.entities.clear();
    coverage.skipped_types.clear();

    for (const auto [entity, handle] : versions_.entities()) {
        const Version version = versions_.at(handle, frame);
        const bool certain = version.frame == frame || unlisted == Unlisted::unchanged;
        if (certain && version.record) coder_.append(data, entity, *version.record);
        if (coverage.only_listed ? certain : !certain && version.record) coverage.entities.push_back(entity);
    }
    if (room_.note(data)) room_.give(data);
}

} // namespace timewarp::detail
