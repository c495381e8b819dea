#include "sync/lean/edit_coder.hpp"

#include "sync/protocol.hpp"
#include "world/covered.hpp"
#include "world/entity_coding.hpp"
#include "world/lifecycle.hpp"

#include <algorithm>

namespace timewarp::detail {
namespace {

constexpr unsigned edit_kind_bits = 2;

/// What the type requires comes with the other edits, unless it is never sent.
void set_edited_value(Store& store, const StateType& type, Entity entity, const void* value) {
    Column& column = store.column(type.id);
    if (void* held = column.modify(entity)) return assign_value(type.info, held, value);
    column.add(entity, value);
    add_required(store, type, entity,
                 [](const StateType& required) { return required.tracking != Tracking::replicated; });
}

const void* decode_bounded(ValueCoder& coder, ByteView bytes) {
    return coder.decode(bytes, Precision::bounded, Floats::finite);
}

/// The encoding of a value, or nothing if no client would take it. One that is too long overfills `out`.
std::optional<ByteView> sendable(ValueCoder& coder, const Codec& codec, const void* value, BitWriter& out) {
    std::optional<ByteView> bytes = coder.encode_within(max_edit_bytes, value, Precision::exact);
    if (!bytes) {
        out.overfill();
        return std::nullopt;
    }
    const void* read = decode_bounded(coder, *bytes);
    if (read != nullptr && codec.mismatch(value, read, 1) == 1) return bytes;
    // Its `serialize` may go by a field that the client clamps, such as a count.
    bytes = coder.encode_within(max_edit_bytes, coder.rounded(value), Precision::exact);
    return bytes && decode_bounded(coder, *bytes) != nullptr ? bytes : std::nullopt;
}

/// No number beyond its grid's range comes from the network. But the client's own systems may have put one in
/// `held` for a later system to deal with, and that stays if the server's is the same.
const void* edited_value(ValueCoder& coder, ByteView bytes, const void* held) {
    const auto nothing_was_bounded = [&](const void* value) {
        return std::ranges::equal(coder.encode(value, Precision::exact), bytes);
    };
    const void* value = decode_bounded(coder, bytes);
    if (value == nullptr || held == nullptr || nothing_was_bounded(value)) return value;
    value = coder.decode_over(held, bytes);
    return value != nullptr && nothing_was_bounded(value) ? value : decode_bounded(coder, bytes);
}

} // namespace

EditCoder::EditCoder(std::shared_ptr<const Schema> schema) : schema_(std::move(schema)) {
    for (const StateType& type : schema_->up_to(Tracking::replicated))
        coders_.emplace_back(type.info, type.name);
    value_.reserve(1024);
}

void EditCoder::write_group(BitWriter& out, std::size_t place, const SnapshotData& before, Store& store) {
    const Covered covered(*schema_, before.coverage, store.column(schema_->outside_rollback()).view().ids);
    bool any = false;
    const auto start_edit = [&](Kind kind, Entity entity) {
        if (!std::exchange(any, true)) {
            out.put_bool(true);
            out.put_varint(place);
        }
        out.put_bool(true);
        out.put(static_cast<std::uint64_t>(kind), edit_kind_bits);
        put_entity(out, entity);
    };
    const auto each_difference = [&](TypeId type, const auto& visit) {
        visit_differences(before.columns[type].view(), store.column(type).view(), Sameness::exact,
                          [&](Entity entity, const void*, const void* value) {
                              if (covered(entity)) visit(entity, value);
                              return true;
                          });
    };

    each_difference(schema_->alive(), [&](Entity entity, const void* alive) {
        start_edit(alive != nullptr ? Kind::spawn : Kind::despawn, entity);
    });
    for (const StateType& type : schema_->up_to(Tracking::replicated)) {
        if (type.id == schema_->alive()) continue;
        each_difference(type.id, [&](Entity entity, const void* value) {
            if (out.overfull() || (value == nullptr && !store.alive(entity))) return;
            const std::optional<ByteView> bytes =
                value != nullptr ? sendable(coders_[type.id], *type.info.codec, value, out) : ByteView();
            if (!bytes) return;
            start_edit(value != nullptr ? Kind::set : Kind::remove, entity);
            out.put_varint(type.id);
            if (value != nullptr) put_blob(out, *bytes);
        });
    }
    if (any) out.put_bool(false);
}

bool EditCoder::accepts(ByteView edits) {
    BitReader in(edits);
    while (read_place(in)) read_group(in, nullptr);
    return edits.empty() || in.at_end();
}

std::optional<std::size_t> EditCoder::read_place(BitReader& in) {
    if (!in.get_bool()) return std::nullopt;
    return static_cast<std::size_t>(in.get_varint(UINT16_MAX));
}

void EditCoder::read_group(BitReader& in, Store* store, std::vector<Entity>* changed) {
    while (in.get_bool()) read_edit(in, store, changed);
    if (store != nullptr) store->merge();
}

void EditCoder::read_edit(BitReader& in, Store* store, std::vector<Entity>* changed) {
    const auto kind = static_cast<Kind>(in.get(edit_kind_bits));
    const Entity entity = get_entity(in);
    if (!Coverage{}.covers(entity) || (!entity && kind != Kind::set)) return in.refuse();
    if (changed != nullptr) changed->push_back(entity);
    const bool there = store != nullptr && (!entity || store->alive(entity));

    if (kind == Kind::spawn) {
        if (store != nullptr && !there) create(*store, entity);
        return;
    }
    if (kind == Kind::despawn) {
        // What went with it is listed too.
        if (there) despawn_by_fact(*store, entity, [](Entity owned) { return Coverage{}.covers(owned); });
        return;
    }

    const auto id = static_cast<TypeId>(get_count(in, std::ssize(coders_) - 1));
    const StateType& type = (*schema_)[id];
    if (id == schema_->alive() || type.resource() == static_cast<bool>(entity)) return in.refuse();
    if (kind == Kind::remove) {
        if (there) store->column(id).remove(entity);
        return;
    }
    value_.resize(static_cast<std::size_t>(in.get_varint(in.bits_left() / 8)));
    in.get_bytes(value_);
    const void* value = edited_value(coders_[id], value_, there ? store->column(id).find(entity) : nullptr);
    if (value == nullptr || !in.ok()) return in.refuse();
    if (there) set_edited_value(*store, type, entity, value);
}

} // namespace timewarp::detail
