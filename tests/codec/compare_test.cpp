#include "codec/round_trip.hpp"

#include <timewarp/codec/detail/hash.hpp>
#include <timewarp/codec/layout.hpp>

#include <cmath>
#include <limits>
#include <random>

namespace compare_test {

namespace tw = timewarp;
using namespace tw::detail;
using tw::FieldKind;

namespace {

/// Its memory is exactly its fields.
struct Dense {
    double mass = 0;
    float x = 0;
    std::int32_t hp = 0;

    template <class A> void serialize(A& a) { a(CEREAL_NVP(mass), CEREAL_NVP(x), CEREAL_NVP(hp)); }
};

/// The same fields, in another order in memory and with padding.
struct Padded {
    std::int32_t hp = 0;
    double mass = 0;
    float x = 0;

    template <class A> void serialize(A& a) { a(CEREAL_NVP(mass), CEREAL_NVP(x), CEREAL_NVP(hp)); }
};

struct Lamp {
    bool lit = false;
    float heat = 0;

    template <class A> void serialize(A& a) {
        a(CEREAL_NVP(lit), tw::quantised(CEREAL_NVP(heat), {.max = 100, .step = 0.5}));
    }
};

/// Fills the padding with `junk`.
void lay_out(Padded& padded, const Dense& fields, int junk) {
    std::memset(static_cast<void*>(&padded), junk, sizeof padded);
    padded.hp = fields.hp;
    padded.mass = fields.mass;
    padded.x = fields.x;
}

template <class T> bool accepted(const T& value, Floats floats) {
    const tw::Encoded encoded = tw::encode(value);
    BitReader in(encoded.bytes(), floats);
    T received;
    return read_value(received, in);
}

} // namespace

TEST_CASE("padding is ignored and all NaNs are one but the two zeros differ") {
    const TypedCodec<Padded> codec;
    Padded a;
    Padded b;
    lay_out(a, {std::nan("1"), std::nanf("2"), 7}, 0x00);
    lay_out(b, {-std::nan("3"), -std::nanf("4"), 7}, 0xFF);
    CHECK(codec.mismatch(&a, &b, 1) == 1);
    CHECK(codec.exact_mismatch(&a, &b, 1) == 1);
    CHECK(canonical(codec, &a) == canonical(codec, &b));
    a.x = 0.0F;
    b.x = -0.0F;
    CHECK(codec.mismatch(&a, &b, 1) == 0);
    CHECK(codec.differences(&a, &b) == std::vector<tw::FieldDifference>{{"x", "0", "-0"}});
}

TEST_CASE("a dense column is hashed in place unless it holds a NaN") {
    const TypedCodec<Dense> codec;
    std::vector<Dense> column(37, Dense{1, std::numeric_limits<float>::infinity(), -1});
    const auto in_place = [&] {
        tw::Bytes scratch;
        const void* bytes = codec.canonical_bytes(column.data(), column.size(), scratch).data();
        return bytes == column.data();
    };
    CHECK(in_place());
    for (Dense& row : column) {
        row = {.x = std::nanf("")};
        REQUIRE_FALSE(in_place());
        row = {.mass = -std::nan("")};
        REQUIRE_FALSE(in_place());
        row = {};
    }
}

TEST_CASE("the fast paths agree with the walk of every field") {
    const TypedCodec<Dense> fast;
    const TypedCodec<Padded> slow;
    std::mt19937 random(1);
    for (int run = 0; run < 100; ++run) {
        std::vector<Dense> ours(1 + random() % 300);
        for (Dense& row : ours) row = {1.5, run % 2 == 0 ? 2 : std::nanf("1"), static_cast<int>(random())};
        std::vector<Dense> theirs = ours;
        theirs[random() % ours.size()].x = run % 2 == 0 ? 2 : -std::nanf("2");
        const std::size_t planted = random() % (ours.size() + 1);
        if (planted < ours.size()) theirs[planted].hp ^= 1;
        REQUIRE(fast.mismatch(ours.data(), theirs.data(), ours.size()) == planted);

        std::vector<Padded> padded(ours.size());
        for (std::size_t i = 0; i < ours.size(); ++i) lay_out(padded[i], theirs[i], run);
        REQUIRE(canonical(fast, theirs.data(), ours.size()) == canonical(slow, padded.data(), ours.size()));
    }
}

TEST_CASE("infinity and NaN are refused where floats must be finite") {
    for (const Dense& value :
         {Dense{.x = std::nanf("")}, Dense{.mass = -std::numeric_limits<double>::infinity()}}) {
        CHECK(accepted(value, Floats::any));
        CHECK_FALSE(accepted(value, Floats::finite));
    }
    CHECK(accepted(std::numeric_limits<float>::max(), Floats::finite));
    CHECK_FALSE(tw::decode<float>(tw::encode(0xFFC0'0001U).bytes())); // No writer gives this NaN.
}

TEST_CASE("a struct described at run time agrees with its C++ twin") {
    const TypedCodec<Lamp> typed;
    const auto described =
        layout_codec(sizeof(Lamp),
                     {{"lit", offsetof(Lamp, lit), FieldKind::boolean},
                      {"heat", offsetof(Lamp, heat), FieldKind::float32, tw::Grid{.max = 100, .step = 0.5}}});
    Lamp lamp{true, 20.3F};
    CHECK(described->shape() == typed.shape());
    const tw::Bytes bytes = written([&](auto& out) { described->encode(&lamp, out); });
    CHECK(tw::Encoded(bytes) == tw::encode(lamp));
    CHECK(described->round(&lamp));
    CHECK(canonical(*described, &lamp) == canonical(typed, &lamp));

    Lamp received;
    BitReader in(bytes);
    CHECK(described->decode(&received, in));
    CHECK(described->describe(&received) == "{lit: true, heat: 20.5}");
}

TEST_CASE("a layout that cannot be a struct is misuse") {
    CHECK_MISUSE(layout_codec(4, {{"a", 4}}), "\"a\" at offset 4 ends outside");
    CHECK_MISUSE(layout_codec(8, {{"a", 0, FieldKind::int64}, {"b", 4}}), "\"b\" at offset 4 overlaps");
    CHECK_MISUSE(layout_codec(8, {{"a", 2}}), "not aligned");
    CHECK_MISUSE(layout_codec(8, {{"a", 0, static_cast<FieldKind>(99)}}), "no known kind");
}

TEST_CASE("every platform gives this encoding and these bytes for a checksum") {
    using Mixed = std::tuple<Padded, std::vector<Lamp>, std::string, long>;
    const Mixed value{{-2, 0.1, 3}, {{true, 1.5F}, {false, 99}}, "\xC3\xA9", -1};
    CHECK(hash_bytes(tw::encode(value).bytes()) == 0x72F4E6A60BC8E17A);
    CHECK(hash_bytes(canonical(TypedCodec<Mixed>(), &value)) == 0x2713389444C788B9);
}

} // namespace compare_test
