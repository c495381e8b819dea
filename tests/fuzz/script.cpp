#include "fuzz/script.hpp"

#include "net/wire.hpp"

#include <timewarp/codec/detail/bits.hpp>
#include <timewarp/math/random.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace fuzz {
namespace {

using tw::detail::BitReader;
using tw::detail::BitWriter;

constexpr std::size_t item_head_bytes = 3;
constexpr std::size_t max_item_bytes = 8192;

void copy_bits(BitReader& in, BitWriter& out, std::size_t count) {
    for (count = std::min(count, in.bits_left()); count > 0;) {
        const auto bits = static_cast<unsigned>(std::min<std::size_t>(count, 64));
        out.put(in.get(bits), bits);
        count -= bits;
    }
}

/// Limits tend to lie at a power of two, or next to one.
std::uint64_t edge_number(tw::Random& random) {
    const std::uint64_t power = std::uint64_t{1} << random.below(random.chance(0.7) ? 12U : 64U);
    return power + random.below(3U) - 1;
}

/// Puts another field in the place of whatever starts at a random bit.
void replace_field(tw::Bytes& bytes, tw::Random& random) {
    tw::Bytes changed;
    BitWriter out(changed);
    BitReader in(bytes);
    copy_bits(in, out, random.below(8 * bytes.size()));
    switch (random.below(6)) {
    case 0: std::ignore = in.get(32), out.put(random.chance(0.5) ? 0x7F80'0000 : 0x7FC0'0000, 32); break;
    case 1: std::ignore = in.get(random.between(1U, 16U)); break;
    case 2: out.put(random.next() % 0x10000, random.between(1U, 16U)); break;
    default: std::ignore = in.get_varint(), out.put_varint(edge_number(random)); break;
    }
    copy_bits(in, out, SIZE_MAX);
    out.finish();
    // A packet must end with its last field, and shifting it may have added a byte of padding.
    if (changed.size() > 1 && changed.back() == std::byte{0} && random.chance(0.5)) changed.pop_back();
    bytes = std::move(changed);
}

void change_bytes(tw::Bytes& bytes, tw::Random& random) {
    const int way = bytes.empty() ? 0 : random.below(3);
    if (way == 0) {
        const std::size_t size = bytes.size();
        bytes.resize(std::min(2 * size + 16, max_item_bytes));
        auto* const data = reinterpret_cast<std::uint8_t*>(bytes.data());
        bytes.resize(LLVMFuzzerMutate(data, std::min(size, bytes.size()), bytes.size()));
    } else if (way == 1) {
        const std::size_t bit = random.below(8 * bytes.size());
        bytes[bit / 8] ^= std::byte{1} << bit % 8;
    } else {
        replace_field(bytes, random);
    }
}

void change_order(std::vector<Item>& items, tw::Random& random) {
    const auto one = items.begin() + random.below(std::ssize(items));
    const auto other = items.begin() + random.below(std::ssize(items));
    switch (random.below(6)) {
    case 0: items.erase(one); break;
    case 1: items.insert(other, Item(*one)); break;
    case 2: std::iter_swap(one, other); break;
    case 3: items.erase(std::min(one, other), std::max(one, other)); break;
    case 4: items.erase(one + 1, items.end()); break;
    default: one->tag = static_cast<std::uint8_t>(random.next()); break;
    }
}

} // namespace

Script Script::parse(tw::ByteView file) {
    tw::detail::WireReader in(file);
    Script script{static_cast<std::uint8_t>(in.get(1))};
    while (in.rest().size() >= item_head_bytes) {
        const auto tag = static_cast<std::uint8_t>(in.get(1));
        const std::size_t size = in.get(2);
        script.items.push_back({tag, copy_of(in.take(std::min(size, in.rest().size())))});
    }
    return script;
}

tw::Bytes Script::file() const {
    tw::Bytes file;
    BitWriter out(file);
    out.put(scenario, 8);
    for (const Item& item : items) {
        out.put(item.tag, 8);
        out.put(item.bytes.size(), 16);
        out.put_bytes(item.bytes);
    }
    out.finish();
    return file;
}

tw::ByteView Script::bytes(std::size_t item) const {
    return item < items.size() ? tw::ByteView(items[item].bytes) : tw::ByteView();
}

void mutate(Script& script, std::uint64_t seed) {
    tw::Random random(seed);
    std::vector<Item>& items = script.items;
    if (items.empty()) items.emplace_back();
    if (random.chance(0.01)) script.scenario = static_cast<std::uint8_t>(random.next());
    if (random.chance(0.15)) return change_order(items, random);

    // The longest of a few, since steps of time have no bytes and long packets have the most fields.
    Item* chosen = &items[random.below(items.size())];
    for (int draws = random.below(3); draws > 0 || (chosen->bytes.empty() && draws > -8); --draws) {
        Item& other = items[random.below(items.size())];
        if (other.bytes.size() > chosen->bytes.size()) chosen = &other;
    }
    change_bytes(chosen->bytes, random);
}

void require(bool holds, const char* promise) {
    if (holds) return;
    std::fprintf(stderr, "timewarp-fuzz: it is not true that %s\n", promise);
    std::abort();
}

} // namespace fuzz
