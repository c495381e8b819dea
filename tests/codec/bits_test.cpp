#include "support/allocations.hpp"
#include "support/check.hpp"

#include <timewarp/codec/detail/delta.hpp>
#include <timewarp/codec/detail/hash.hpp>
#include <timewarp/codec/encoded.hpp>

#include <random>

namespace bits_test {

using namespace timewarp;
using namespace timewarp::detail;

namespace {

/// A fixed-width field, or a varint where `bits` is 65.
struct Item {
    std::uint64_t value;
    unsigned bits;
};

std::vector<Item> random_items(std::mt19937_64& random) {
    std::vector<Item> items(random() % 20);
    for (Item& item : items) {
        item.bits = static_cast<unsigned>(random() % 66);
        const std::uint64_t shift = random() % 64;
        item.value = low_bits(random() >> shift, item.bits);
    }
    return items;
}

void put_all(auto& out, const std::vector<Item>& items) {
    for (const Item& item : items)
        item.bits > 64 ? out.put_varint(item.value) : out.put(item.value, item.bits);
}

bool reads_back(auto& in, const std::vector<Item>& items) {
    bool same = true;
    for (const Item& item : items)
        same &= (item.bits > 64 ? in.get_varint() : in.get(item.bits)) == item.value;
    return same;
}

Bytes packed(const std::vector<Item>& items) {
    Bytes bytes;
    BitWriter out(bytes);
    put_all(out, items);
    out.finish();
    return bytes;
}

std::size_t delta_bits(Item item, std::uint64_t base) {
    const Bytes baseline = packed({{base, item.bits}});
    Bytes bytes;
    BitWriter out(bytes);
    DeltaWriter delta(out, baseline);
    put_all(delta, {item});
    return out.bit_count();
}

} // namespace

TEST_CASE("bits are packed least significant first after what the buffer holds") {
    Bytes bytes{std::byte{0xEE}};
    BitWriter out(bytes);
    out.put(0b101, 3);
    out.put(0xFABC, 12);
    out.put_varint(6);
    CHECK(out.bit_count() == 21);
    CHECK(out.finish().size() == 3);
    CHECK(bytes == Bytes{std::byte{0xEE}, std::byte{0xE5}, std::byte{0xD5}, std::byte{0x13}});
}

TEST_CASE("any run of fields reads back and no shorter prefix does") {
    std::mt19937_64 random(1);
    for (int run = 0; run < 500; ++run) {
        const auto items = random_items(random);
        const Bytes bytes = packed(items);
        BitReader in(bytes);
        REQUIRE(reads_back(in, items));
        REQUIRE(in.at_end());
        if (bytes.empty()) continue;
        const Bytes cut(bytes.begin(), bytes.begin() + static_cast<int>(random() % bytes.size()));
        BitReader short_in(cut);
        reads_back(short_in, items);
        REQUIRE_FALSE(short_in.ok());
        REQUIRE(short_in.get(1) == 0);
    }
}

TEST_CASE("truncating takes back bits in a borrowed buffer and beyond it") {
    std::mt19937_64 random(2);
    for (int run = 0; run < 500; ++run) {
        auto kept = random_items(random);
        const auto later = random_items(random);
        std::array<std::byte, 20> buffer{};
        Bytes overflow;
        BitWriter out(buffer, overflow);
        put_all(out, kept);
        const std::size_t mark = out.bit_count();
        put_all(out, random_items(random));
        out.truncate(mark);
        put_all(out, later);
        kept.insert(kept.end(), later.begin(), later.end());
        REQUIRE(Encoded(out.finish()) == Encoded(packed(kept)));
    }
}

TEST_CASE("a writer with a limit is overfull just past it and stops growing and can be taken back") {
    std::mt19937_64 random(3);
    for (int run = 0; run < 500; ++run) {
        const auto items = random_items(random);
        const Bytes expected = packed(items);
        std::array<std::byte, 20> buffer{};
        Bytes overflow;
        BitWriter out(buffer, overflow);
        out.set_limit(expected.size());
        put_all(out, items);
        const std::size_t mark = out.bit_count();
        out.put(0, static_cast<unsigned>(8 * expected.size() - mark));
        REQUIRE_FALSE(out.overfull());
        for (int more = 0; more < 1000; ++more) {
            out.put(UINT64_MAX, 1 + more % 64);
            REQUIRE(out.overfull());
        }
        REQUIRE(overflow.capacity() <= expected.size() + 64);
        out.truncate(mark);
        REQUIRE(Encoded(out.finish()) == Encoded(expected));
    }
}

TEST_CASE("a varint over its bound or over 64 bits is refused as is padding that is not zero") {
    const Bytes ten = packed({{10, 65}});
    CHECK(BitReader(ten).get_varint(10) == 10);
    BitReader bounded(ten);
    CHECK(bounded.get_varint(9) == 0);
    CHECK_FALSE(bounded.ok());

    const Bytes ones(20, std::byte{0xFF});
    BitReader endless(ones);
    CHECK(endless.get_varint() == 0);
    CHECK_FALSE(endless.ok());

    BitReader padded(ByteView(ones).first(1));
    CHECK(padded.get_bool());
    CHECK_FALSE(padded.at_end());
}

TEST_CASE("a delta reads back against a near baseline and against an unrelated one") {
    std::mt19937_64 random(3);
    for (int run = 0; run < 2000; ++run) {
        const auto items = random_items(random);
        auto near = items;
        for (Item& item : near) item.value += low_bits(random(), item.bits % 64 * 3 / 4) - 2;
        const Bytes baseline = packed(run % 2 == 0 ? near : random_items(random));
        Bytes bytes;
        BitWriter out(bytes);
        DeltaWriter writer(out, baseline);
        put_all(writer, items);
        BitReader in(out.finish());
        DeltaReader reader(in, baseline);
        REQUIRE(reads_back(reader, items));
        REQUIRE(in.at_end());
    }
}

TEST_CASE("a delta costs one bit for no change and more as the change grows") {
    CHECK(delta_bits({5000, 14}, 5000) == 1);
    CHECK(delta_bits({5004, 14}, 5000) == 6);
    CHECK(delta_bits({4932, 14}, 5000) == 10);
    CHECK(delta_bits({5580, 14}, 5000) == 13);
    CHECK(delta_bits({5581, 14}, 5000) == 17);
    CHECK(delta_bits({0xFF, 8}, 1) == 5); // From 1 to -1.
    CHECK(delta_bits({1, 1}, 0) == 1);
    CHECK(delta_bits({1000, 65}, 1000) == 1);
}

TEST_CASE("an Encoded holds short and long encodings and parts of itself") {
    Bytes bytes(100);
    for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<std::byte>(i);
    Encoded encoded(bytes);
    for (const std::size_t size : {99U, 49U, 48U, 1U}) {
        encoded.assign(encoded.bytes().last(size));
        CHECK(encoded == Encoded(ByteView(bytes).last(size)));
        CHECK(encoded != Encoded(ByteView(bytes).first(size)));
    }
    encoded.clear();
    CHECK(encoded.empty());
}

TEST_CASE("encodings with equal bytes are equal whatever their room and whatever they held before") {
    const Bytes bytes(60, std::byte{7});
    for (const std::size_t before : {0U, 9U, 15U, 16U, 60U}) {
        for (const std::size_t size : {0U, 3U, 15U, 16U, 48U, 49U}) {
            const Encoded fresh(ByteView(bytes).first(size));
            BasicEncoded<15> reused(ByteView(bytes).first(before));
            reused.assign(fresh.bytes());
            CHECK(reused == fresh);
            CHECK(reused == BasicEncoded<15>(fresh));
            CHECK(reused != BasicEncoded<15>(ByteView(bytes).first(size + 1)));
            CHECK(Encoded(reused) == fresh);
            CHECK(BasicEncoded<15>(std::move(reused)) == fresh);
        }
    }
}

TEST_CASE("a copy of an encoding has its room and an assignment from any other keeps that") {
    BasicEncoded<15> roomy;
    roomy.reserve(40);
    BasicEncoded<15> copy = roomy;
    const Encoded forty(Bytes(40, std::byte{1}));
    CHECK(support::allocations_in([&] { copy = forty; }) == 0);
    CHECK(copy == forty);
    CHECK(roomy.empty());
}

TEST_CASE("the hash is XXH3") {
    CHECK(hash_bytes({}) == 0x2D06800538D394C2);
    CHECK(hash_bytes({}, 1) != hash_bytes({}));
}

} // namespace bits_test
