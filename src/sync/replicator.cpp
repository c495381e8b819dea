#include "sync/replicator.hpp"

#include "sync/protocol.hpp"
#include "world/entity_coding.hpp"

#include <algorithm>
#include <tuple>

namespace timewarp::detail {
namespace {

/// While an entity's coming or going is unsent, the client cannot tell its own wrong spawns from real ones.
constexpr float existence_weight = 16;
/// While changes are being left out, silence proves nothing, so what has not changed is repeated now and
/// then.
constexpr float reminder_weight = 1.0F / 16;

/// What a later part's headers may take. An entry that does not fit beside them fits no packet.
constexpr std::size_t header_bits = Acknowledger::max_header_bits + 256;
/// A first world whose records take more than this in memory goes reliably.
constexpr std::size_t small_world_bytes = 1000;
constexpr std::size_t entry_bytes = 8;
/// A message takes no further record past this size.
constexpr std::size_t full_bulk_bits = std::size_t{8} * (8 << 20);

} // namespace

Replicator::Replicator(WorldLog& world) : world_(&world) {
    candidates_.reserve(128);
}

void Replicator::plan(Weight weight) {
    knowledge_.tidy(world_->horizon());
    candidates_.clear();
    for_bulk_.clear();
    planned_ = Unlisted::unchanged;
    for (Handle handle = 0; handle < world_->versions().handles(); ++handle) consider(handle, weight);
    if (std::exchange(first_plan_, false)) move_large_world_to_bulk();

    std::uint32_t place = 0;
    for (Knowledge::Departure& departure : knowledge_.departures()) {
        departure.priority += existence_weight;
        candidates_.push_back({departure.priority, true, place++, Unlisted::existing});
    }
    std::ranges::sort(candidates_, {},
                      [](const Candidate& c) { return std::tuple(-c.priority, c.departure, c.index); });

    const auto is_change = [](const Candidate& c) { return c.if_left_out != Unlisted::unchanged; };
    changes_left_ = static_cast<std::size_t>(std::ranges::count_if(candidates_, is_change));
    next_ = parts_ = 0;
    sent_any_ = false;
    const Frame acked = knowledge_.newest_acked();
    baseline_ = acked >= std::max<Frame>(0, world_->horizon()) ? std::optional(acked) : std::nullopt;
}

void Replicator::consider(Handle handle, Weight weight) {
    const Version version = world_->versions().at(handle, world_->frame());
    const Entity entity = world_->versions().entity(handle);
    const float share = !version.record ? 0 : entity ? weight(entity) : 1;
    knowledge_.show(handle, share > 0 ? std::optional(entity) : std::nullopt, world_->frame());

    Knowledge::Entry& entry = knowledge_.entries()[handle];
    if (!entry.visible) return;
    const bool known = entry.acked >= 0;
    if (entry.in_bulk) {
        planned_ = std::max(planned_, known ? Unlisted::existing : Unlisted::unknown);
    } else if (entry.acked < version.frame) {
        entry.priority += known ? share : share * existence_weight;
        candidates_.push_back(
            {entry.priority, false, handle, known ? Unlisted::existing : Unlisted::unknown});
    } else if (left_out_changes()) {
        entry.priority += share * reminder_weight;
        candidates_.push_back({entry.priority, false, handle, Unlisted::unchanged});
    } else {
        entry.priority = 0;
    }
}

void Replicator::move_large_world_to_bulk() {
    std::size_t bytes = 0;
    for (const Candidate& candidate : candidates_) {
        bytes += world_->versions().at(candidate.index, world_->frame()).record->size() + entry_bytes;
    }
    if (bytes <= small_world_bytes) return;
    for (const Candidate& candidate : candidates_) for_bulk_.push_back(candidate.index);
    // The client starts once it has the resources, so they must be in the message however full that gets.
    std::ranges::sort(for_bulk_, {},
                      [&](Handle handle) { return world_->versions().entity(handle).id() + 1; });
    candidates_.clear();
    planned_ = Unlisted::unknown;
}

bool Replicator::more_to_say() const noexcept {
    return next_ < candidates_.size() && (changes_left_ > 0 || planned_ != Unlisted::unchanged);
}

bool Replicator::write_part(BitWriter& out, Sequence sequence, const PartRoom& room) {
    out.put_varint(baseline_ ? world_->frame() - *baseline_ : 0);
    previous_handle_ = -1;
    while (more_to_say()) {
        const Candidate& candidate = candidates_[next_];
        const std::size_t start = out.bit_count();
        const std::int64_t previous_handle = previous_handle_;
        const bool finite = write_entry(out, candidate);
        const std::size_t limit = sent_any_ ? std::min(room.budget_bits, room.packet_bits) : room.packet_bits;
        if (finite && out.bit_count() + trailer_bits <= limit) {
            note_sent(sequence, candidate);
            continue;
        }
        const bool oversize = finite && out.bit_count() - start + header_bits > room.packet_bits;
        out.truncate(start);
        previous_handle_ = previous_handle;
        if (finite && !oversize) break;
        if (oversize && !candidate.departure) for_bulk_.push_back(candidate.index);
        pass(candidate, false);
    }

    const bool another = more_to_say() && (room.another || !sent_any_) && ++parts_ < max_snapshot_parts;
    put_entry_kind(out, EntryKind::end);
    out.put_bool(another);
    if (another) return true;
    while (next_ < candidates_.size()) pass(candidates_[next_], false);
    unlisted_ = planned_;
    out.put_varint(static_cast<std::uint64_t>(unlisted_));
    return false;
}

bool Replicator::write_entry(BitWriter& out, const Candidate& candidate) {
    if (!candidate.departure) return write_record(out, candidate.index, baseline_for(candidate.index));
    put_entry_kind(out, EntryKind::gone);
    put_entity(out, knowledge_.departures()[candidate.index].entity);
    return true;
}

/// The list's baseline serves for any entity that had not changed by then since the client's last record.
std::optional<Frame> Replicator::baseline_for(Handle handle) {
    const Frame acked = knowledge_.entries()[handle].acked;
    if (acked < 0) return std::nullopt;
    const auto serves = [&](Frame frame) {
        return frame >= acked && world_->versions().at(handle, frame).frame <= acked;
    };
    if (baseline_ && serves(*baseline_)) return baseline_;
    const Frame own = std::max(acked, world_->horizon());
    return serves(own) ? std::optional(own) : std::nullopt;
}

bool Replicator::write_record(BitWriter& out, Handle handle, std::optional<Frame> baseline) {
    const EntryKind kind = !baseline               ? EntryKind::whole
                           : baseline == baseline_ ? EntryKind::delta
                                                   : EntryKind::own_delta;
    put_entry_kind(out, kind);
    out.put_signed_varint(handle - std::exchange(previous_handle_, handle) - 1);
    if (kind == EntryKind::whole) put_entity(out, world_->versions().entity(handle));
    if (kind == EntryKind::own_delta) out.put_varint(world_->frame() - *baseline);
    return world_->write(out, handle, world_->frame(), baseline);
}

void Replicator::note_sent(Sequence sequence, const Candidate& candidate) {
    if (candidate.departure) {
        Knowledge::Departure& departure = knowledge_.departures()[candidate.index];
        departure.priority = 0;
        knowledge_.on_sent(sequence, world_->frame(), departure.entity, std::nullopt);
    } else {
        Knowledge::Entry& entry = knowledge_.entries()[candidate.index];
        entry.priority = 0;
        entry.sent = true;
        knowledge_.on_sent(sequence, world_->frame(), entry.entity, candidate.index);
    }
    sent_any_ = true;
    pass(candidate, true);
}

void Replicator::pass(const Candidate& candidate, bool sent) {
    if (candidate.if_left_out != Unlisted::unchanged) --changes_left_;
    if (!sent) planned_ = std::max(planned_, candidate.if_left_out);
    ++next_;
}

void Replicator::write_bulk(BitWriter& out) {
    put_frame(out, world_->frame());
    previous_handle_ = -1;
    std::erase_if(for_bulk_, [&](Handle handle) {
        const std::size_t start = out.bit_count();
        const std::int64_t previous_handle = previous_handle_;
        if (start < full_bulk_bits && write_record(out, handle, std::nullopt)) return false;
        out.truncate(start);
        previous_handle_ = previous_handle;
        return true;
    });
    put_entry_kind(out, EntryKind::end);
}

void Replicator::on_bulk_queued(std::uint64_t end) {
    bulk_end_ = end;
    bulk_frame_ = world_->frame();
    knowledge_.on_bulk_sent(for_bulk_);
}

void Replicator::on_bulk_progress(std::uint64_t delivered) {
    if (!bulk_frame_ || delivered < bulk_end_) return;
    knowledge_.on_bulk_ack(*bulk_frame_, world_->frame());
    bulk_frame_.reset();
}

} // namespace timewarp::detail
