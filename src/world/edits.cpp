#include "world/edits.hpp"

#include "world/entity_coding.hpp"
#include "world/lifecycle.hpp"

namespace timewarp::detail {
namespace {

bool names_type(Edit::Kind kind) noexcept {
    return kind == Edit::Kind::set || kind == Edit::Kind::remove;
}

} // namespace

std::vector<ValueCoder> value_coders(const Schema& schema) {
    std::vector<ValueCoder> coders;
    coders.reserve(schema.types().size());
    for (const StateType& type : schema.types()) coders.emplace_back(type.info, type.name);
    return coders;
}

bool well_formed(const Edit& edit, const Schema& schema, std::span<ValueCoder> coders) {
    if (edit.kind > Edit::Kind::teleport) return false;
    if (!names_type(edit.kind)) return static_cast<bool>(edit.entity);
    if (edit.type >= schema.up_to(Tracking::unsent).size() || edit.type == schema.alive()) return false;
    if (schema[edit.type].resource() == static_cast<bool>(edit.entity)) return false;
    if (edit.kind == Edit::Kind::remove) return static_cast<bool>(edit.entity);
    return coders[edit.type].decode(edit.value.bytes(), Precision::exact) != nullptr;
}

void apply_edit(World& world, const Edit& edit, std::span<ValueCoder> coders) {
    Store& store = store_of(world);
    if (edit.entity && store.alive(edit.entity) == (edit.kind == Edit::Kind::spawn)) return;
    switch (edit.kind) {
    case Edit::Kind::spawn: create(store, edit.entity); break;
    case Edit::Kind::set:
        put(store, store.column(edit.type), edit.entity,
            coders[edit.type].decode(edit.value.bytes(), Precision::exact));
        break;
    case Edit::Kind::remove: remove_with_hooks(world, store.column(edit.type), edit.entity); break;
    case Edit::Kind::despawn: world.despawn(edit.entity); break;
    case Edit::Kind::teleport: world.teleported(edit.entity); break;
    }
}

void encode_edit(const Edit& edit, BitWriter& out) {
    out.put(static_cast<std::uint64_t>(edit.kind), 3);
    put_entity(out, edit.entity);
    if (names_type(edit.kind)) out.put_varint(edit.type);
    if (edit.kind != Edit::Kind::set) return;
    out.put_varint(edit.value.bytes().size());
    out.put_bytes(edit.value.bytes());
}

bool decode_edit(Edit& edit, BitReader& in, Bytes& scratch) {
    edit.kind = static_cast<Edit::Kind>(in.get(3));
    edit.entity = get_entity(in);
    edit.type = static_cast<TypeId>(names_type(edit.kind) ? in.get_varint(max_types - 1) : 0);
    scratch.resize(edit.kind == Edit::Kind::set ? in.get_varint(in.bits_left() / 8) : 0);
    in.get_bytes(scratch);
    edit.value.assign(scratch);
    return in.ok() && edit.kind <= Edit::Kind::teleport;
}

} // namespace timewarp::detail
