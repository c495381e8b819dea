#include "sync/input_deltas.hpp"

#include "base/prefetch.hpp"
#include "sync/protocol.hpp"

#include <bit>
#include <utility>

namespace timewarp::detail {
namespace {

std::uint64_t fold(std::uint64_t hash, ByteView bytes) noexcept {
    for (const std::byte byte : bytes) hash = hash * 257 + std::to_integer<std::uint64_t>(byte);
    return hash;
}

/// Whether keeping a change takes no memory of its own, and its bits can be compared in one go.
bool short_enough(ByteView from, ByteView to, std::size_t bit_count) noexcept {
    return from.size() <= EncodedInput::in_place && to.size() <= EncodedInput::in_place &&
           bit_count <= BitReader::peeked_bits;
}

} // namespace

InputDeltas::InputDeltas(const TypeInfo& type) : values_(type, "input"), changes_(1U << place_bits) {}

InputDeltas::Change& InputDeltas::place_for(ByteView from, std::uint64_t hint) noexcept {
    constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;
    return changes_[fold(hint, from) * golden >> (64 - place_bits)];
}

void InputDeltas::expect_repeats() noexcept {
    for (std::size_t word = 0; word < used_.size(); ++word) {
        for (std::uint64_t bits = std::exchange(used_[word], 0); bits != 0; bits &= bits - 1) {
            prefetch_object(changes_[word * 64 + static_cast<std::size_t>(std::countr_zero(bits))]);
        }
    }
}

void InputDeltas::write(BitWriter& out, const EncodedInput& from, const EncodedInput& to) {
    Change& kept = place_for(from.bytes(), fold(0, to.bytes()));
    if (kept.bit_count != 0 && kept.from == from && kept.to == to) return out.put(kept.bits, kept.bit_count);

    const std::size_t start = out.bit_count();
    values_.write(out, to.bytes(), from.bytes());
    const std::size_t bit_count = out.bit_count() - start;
    if (short_enough(from.bytes(), to.bytes(), bit_count) && !out.overfull())
        kept = {EncodedInput(from.bytes()), EncodedInput(to.bytes()),
                out.last_bits(static_cast<unsigned>(bit_count)), static_cast<unsigned>(bit_count)};
}

void InputDeltas::read(BitReader& in, EncodedInput& value) {
    const std::uint64_t ahead = in.peek();
    Change& kept = place_for(value.bytes(), low_bits(ahead, 8));
    const auto place = static_cast<std::size_t>(&kept - changes_.data());
    used_[place / 64] |= std::uint64_t{1} << place % 64;
    if (kept.bit_count != 0 && kept.from == value && kept.bits == low_bits(ahead, kept.bit_count)) {
        in.skip(kept.bit_count);
        value = kept.to;
        return;
    }

    const std::size_t left = in.bits_left();
    const ByteView to = values_.read(in, value.bytes());
    if (!in.ok() || to.size() > max_input_bytes) return in.refuse();
    if (const std::size_t bit_count = left - in.bits_left(); short_enough(value.bytes(), to, bit_count)) {
        const auto count = static_cast<unsigned>(bit_count);
        kept = {EncodedInput(value.bytes()), EncodedInput(to), low_bits(ahead, count), count};
    }
    value.assign(to);
}

} // namespace timewarp::detail
