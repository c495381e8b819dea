#pragma once

#include "world/value_coder.hpp"

#include <timewarp/world/edit.hpp>
#include <timewarp/world/world.hpp>

#include <vector>

/// How edits are carried out and encoded. The value of an edit is encoded with Precision::exact.
namespace timewarp::detail {

/// A coder for each type of a schema, by TypeId.
[[nodiscard]] std::vector<ValueCoder> value_coders(const Schema& schema);

/// Whether a world with this schema can carry the edit out. Like a state, it may hold a NaN or an infinity.
[[nodiscard]] bool well_formed(const Edit& edit, const Schema& schema, std::span<ValueCoder> coders);

/// Carries out a well-formed edit, unless its entity is not alive (or, for a spawn, is).
void apply_edit(World& world, const Edit& edit, std::span<ValueCoder> coders);

void encode_edit(const Edit& edit, BitWriter& out);

/// Reads the form alone; Editor::apply() judges the content. `scratch` is overwritten.
[[nodiscard]] bool decode_edit(Edit& edit, BitReader& in, Bytes& scratch);

} // namespace timewarp::detail
