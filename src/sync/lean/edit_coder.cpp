#include "sync/lean/edit_coder.hpp"

#include "sync/protocol.hpp"
#include "world/covered.hpp"
#include "world/entity_coding.hpp"
#include "world/lifecycle.hpp"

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

} // namespace

EditCoder::EditCoder(std::shared_ptr<const Schema> schema) : schema_(std::move(schema)) {
    for (const StateType& type : schema_->up_to(Tracking::replicated))
        coders_.emplace_back(type.info, type.name);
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
    out.set_precision(Precision::bounded);
    for (const StateType& type : schema_->up_to(Tracking::replicated)) {
        if (type.id == schema_->alive()) continue;
        ValueCoder& coder = coders_[type.id];
        const auto known_unsound = [&](const void* value) {
            const auto bytes = coder.encode_within(max_edit_bytes, value, Precision::bounded);
            return bytes && !coder.accepts(*bytes, Precision::bounded);
        };
        each_difference(type.id, [&](Entity entity, const void* value) {
            if (out.overfull() || (value == nullptr && !store.alive(entity))) return;
            if (value != nullptr && known_unsound(value)) return;
            start_edit(value != nullptr ? Kind::set : Kind::remove, entity);
            out.put_varint(type.id);
            if (value != nullptr) type.info.codec->encode(value, out);
        });
    }
    if (any) out.put_bool(false);
}

bool EditCoder::accepts(ByteView edits) {
    BitReader in = open(edits);
    while (read_place(in)) read_group(in, nullptr);
    return edits.empty() || in.at_end();
}

BitReader EditCoder::open(ByteView edits) noexcept {
    BitReader in(edits, Floats::finite);
    in.set_precision(Precision::bounded);
    return in;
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
    void* value = coders_[id].default_value();
    if (!type.info.codec->decode(value, in)) return in.refuse();
    if (there) set_edited_value(*store, type, entity, value);
}

} // namespace timewarp::detail
