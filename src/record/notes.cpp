#include "record/notes.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace timewarp::detail {
namespace {

/// A cause keeps its two values only if both are this small, since a client may roll back in every frame.
constexpr std::size_t max_cause_value_bytes = 256;
constexpr Frame max_depth = 65'536;

void put_count(BitWriter& out, auto number) {
    out.put_varint(static_cast<std::uint64_t>(number));
}

/// For a frame or a player that may be -1.
Frame get_number(BitReader& in) {
    const std::int64_t number = in.get_signed_varint();
    if (number != -1 && !frame_in_range(number)) in.refuse();
    return in.ok() ? number : 0;
}

template <class Enum> Enum get_enum(BitReader& in) {
    return static_cast<Enum>(in.get_varint(UINT8_MAX));
}

void put_cause(BitWriter& out, const RollbackCause& cause) {
    put_count(out, cause.kind);
    out.put_signed_varint(cause.frame);
    out.put_signed_varint(cause.player);
    out.put_varint(cause.entity.id() + 1);
    put_count(out, cause.type);
    const auto small = [](const std::optional<Encoded>& value) {
        return !value || value->bytes().size() <= max_cause_value_bytes;
    };
    for (const std::optional<Encoded>* value : {&cause.predicted, &cause.actual}) {
        const bool kept = value->has_value() && small(cause.predicted) && small(cause.actual);
        out.put_bool(kept);
        if (kept) put_counted(out, (*value)->bytes());
    }
}

RollbackCause get_cause(BitReader& in) {
    RollbackCause cause;
    cause.kind = get_enum<RollbackCause::Kind>(in);
    cause.frame = get_number(in);
    cause.player = static_cast<Player>(get_number(in));
    cause.entity = Entity::from_bits(in.get_varint() - 1);
    cause.type = static_cast<std::uint16_t>(in.get_varint(max_types - 1));
    Bytes scratch;
    for (std::optional<Encoded>* value : {&cause.predicted, &cause.actual}) {
        if (in.get_bool()) value->emplace().assign(get_counted(in, scratch));
    }
    return cause;
}

template <class T> std::optional<T> if_whole(const BitReader& in, T value) {
    return in.ok() ? std::optional(std::move(value)) : std::nullopt;
}

template <class T> std::span<const T> listed(const std::vector<T>& entries) {
    return std::span(entries).first(std::min(entries.size(), max_desync_entries));
}

} // namespace

void put_rollback(BitWriter& out, const Rollback& rollback, const PredictionError& error) {
    out.put_signed_varint(rollback.frame);
    put_count(out, rollback.replayed_frames);
    out.put_varint(error.corrections);
    out.put_bool(error.measured.has_value());
    if (error.measured) out.put(std::bit_cast<std::uint32_t>(*error.measured), 32);
    put_cause(out, rollback.cause);
}

std::optional<RollbackNote> read_rollback(ByteView payload, const std::shared_ptr<const Rules>& rules) {
    BitReader in(payload);
    RollbackNote note;
    note.rollback.frame = get_number(in);
    note.rollback.replayed_frames = static_cast<Frame>(in.get_varint(max_depth));
    note.error.corrections = in.get_varint();
    if (in.get_bool()) note.error.measured = std::bit_cast<float>(static_cast<std::uint32_t>(in.get(32)));
    const float measured = note.error.measured.value_or(0);

    RollbackCause& cause = note.rollback.cause;
    cause = get_cause(in);
    rules_of(cause) = rules;
    const bool known_type = cause.type < rules->schema->up_to(Tracking::unsent).size();
    if (cause.kind > RollbackCause::Kind::request ||
        (cause.kind == RollbackCause::Kind::value && !known_type) || !std::isfinite(measured) ||
        measured < 0) {
        in.refuse();
    }
    return if_whole(in, std::move(note));
}

void put_traffic(BitWriter& out, const TrafficNote& note) {
    out.put_signed_varint(note.frame);
    out.put_varint(note.sent);
    out.put_varint(note.received);
}

std::optional<TrafficNote> read_traffic(ByteView payload) {
    BitReader in(payload);
    TrafficNote note{.frame = get_number(in)};
    note.sent = in.get_varint();
    note.received = in.get_varint();
    return if_whole(in, note);
}

void put_desync(BitWriter& out, const Desync& desync) {
    put_count(out, desync.against);
    out.put_signed_varint(desync.player);
    out.put_signed_varint(desync.frame);
    put_count(out, listed(desync.mismatches).size());
    for (const ChecksumMismatch& mismatch : listed(desync.mismatches)) {
        out.put_signed_varint(mismatch.frame);
        out.put(mismatch.ours, 64);
        out.put(mismatch.theirs, 64);
    }
    out.put_signed_varint(desync.compared_frame);
    put_count(out, listed(desync.differences).size());
    for (const StateDifference& difference : listed(desync.differences)) {
        out.put_varint(difference.entity.id() + 1);
        for (const std::string* text :
             {&difference.type, &difference.field, &difference.ours, &difference.theirs}) {
            put_string(out, *text);
        }
    }
    out.put_varint(desync.unlisted_differences);
    put_string(out, desync.system);
    put_count(out, desync.cause);
}

std::optional<Desync> read_desync(ByteView payload) {
    BitReader in(payload);
    Desync desync{.against = get_enum<Desync::Against>(in)};
    desync.player = static_cast<Player>(get_number(in));
    desync.frame = get_number(in);
    desync.mismatches.resize(in.get_varint(max_desync_entries));
    for (ChecksumMismatch& mismatch : desync.mismatches) {
        mismatch.frame = get_number(in);
        mismatch.ours = in.get(64);
        mismatch.theirs = in.get(64);
    }
    desync.compared_frame = get_number(in);
    desync.differences.resize(in.get_varint(max_desync_entries));
    for (StateDifference& difference : desync.differences) {
        difference.entity = Entity::from_bits(in.get_varint() - 1);
        for (std::string* text :
             {&difference.type, &difference.field, &difference.ours, &difference.theirs}) {
            *text = get_string(in);
        }
    }
    desync.unlisted_differences = in.get_varint(INT64_MAX);
    desync.system = get_string(in);
    desync.cause = get_enum<LikelyCause>(in);
    return if_whole(in, std::move(desync));
}

} // namespace timewarp::detail
