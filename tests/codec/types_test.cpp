#include "codec/round_trip.hpp"
#include "support/allocations.hpp"

#include <bitset>
#include <deque>
#include <list>
#include <map>
#include <random>
#include <set>
#include <unordered_map>
#include <unordered_set>

namespace tw = timewarp;
using tw::detail::TypedCodec;

// [enum-range]
enum class Stance { standing, crouching, prone };

template <> struct timewarp::EnumRange<Stance> {
    static constexpr Stance min = Stance::standing, max = Stance::prone;
};
// [/enum-range]

namespace {

struct Tag {
    bool operator==(const Tag&) const = default;
};

struct Item {
    std::string name;
    std::int16_t charges[2]{};

    template <class A> void serialize(A& a) { a(CEREAL_NVP(name), CEREAL_NVP(charges)); }
    bool operator==(const Item&) const = default;
};

struct Everything {
    bool flag = false;
    char letter = 0;
    long wide = 0;
    double real = 0;
    Stance stance{};
    std::array<std::uint8_t, 2> pair_of_bytes{};
    std::vector<Item> items;
    std::vector<bool> switches;
    std::list<Tag> tags;
    std::deque<std::u16string> words;
    std::set<int> seen;
    std::map<std::string, float> stats;
    std::unordered_map<int, std::int8_t> scores;
    std::optional<std::pair<int, bool>> target;
    std::variant<std::monostate, float, Item> held;
    std::tuple<std::byte, std::bitset<5>> extras;
    std::chrono::sys_seconds when;

    template <class A> void serialize(A& a) {
        a(flag, letter, wide, real, stance, pair_of_bytes, items, switches, tags, words, seen, stats, scores);
        a & target & held & extras & when;
    }
    bool operator==(const Everything&) const = default;
};

Everything random_everything(std::mt19937& random) {
    const auto below = [&](unsigned bound) { return static_cast<int>(random() % bound); };
    const auto item = [&] {
        return Item{std::string(below(12), 'k'), {static_cast<std::int16_t>(random()), -1}};
    };
    Everything e{.flag = below(2) == 0, .letter = static_cast<char>(random()), .wide = -below(1000)};
    e.real = below(100) / 7.0;
    e.stance = static_cast<Stance>(below(3));
    e.pair_of_bytes[1] = static_cast<std::uint8_t>(random());
    for (int i = below(4); i > 0; --i) e.items.push_back(item());
    for (int i = below(9); i > 0; --i) e.switches.push_back(below(2) == 0);
    e.tags.resize(below(40));
    e.words.resize(below(3), u"\u4e16");
    for (int i = below(4); i > 0; --i) e.seen.insert(below(50));
    for (int i = below(3); i > 0; --i) e.stats[item().name] = 0.5F;
    for (int i = below(5); i > 0; --i) e.scores[below(1000)] = static_cast<std::int8_t>(-i);
    if (below(2) == 0) e.target = {below(9), true};
    if (below(2) == 0) e.held = 1.5F;
    if (below(3) == 0) e.held = item();
    e.extras = {std::byte{7}, random()};
    e.when += std::chrono::seconds(below(100000));
    return e;
}

struct Chain {
    std::unique_ptr<Chain> next;

    template <class A> void serialize(A& a) { a(CEREAL_NVP(next)); }
};

Chain chain_of(unsigned links) {
    Chain chain;
    for (unsigned i = 1; i < links; ++i) chain = {std::make_unique<Chain>(std::move(chain))};
    return chain;
}

/// A mebibyte in memory, and a bit on the wire.
struct Heavy {
    bool flag = false;
    std::array<char, (1 << 20) - 1> cache{};

    template <class A> void serialize(A& a) { a(flag); }
};

} // namespace

TEST_CASE("each kind of value takes the bits that the format says") {
    CHECK(bits_of(Tag{}) == 0);
    CHECK(bits_of(true) == 1);
    CHECK(bits_of(1L) == 64);
    CHECK(bits_of(L'x') == 32);
    CHECK(bits_of(Stance::prone) == 2);
    CHECK(bits_of(std::string("abc")) == 4 + 24);
    CHECK(bits_of(std::vector<Tag>(3)) == 4 + 3);
    CHECK(bits_of(std::optional<float>()) == 1);
    CHECK(bits_of(std::variant<Tag, bool, float>(true)) == 2 + 1);
    CHECK(bits_of(std::chrono::duration<int>(1)) == 64);
    CHECK(tw::encode(std::uint16_t{0x1234}) == tw::Encoded(tw::Bytes{std::byte{0x34}, std::byte{0x12}}));
}

TEST_CASE("any value comes back whole alone or as a delta into whatever was there") {
    std::mt19937 random(1);
    const TypedCodec<Everything> codec;
    Everything target;
    for (int run = 0; run < 200; ++run) {
        const Everything value = random_everything(random);
        REQUIRE(sent(value) == value);
        REQUIRE(codec.mismatch(&value, &target, 1) == 0);
        REQUIRE_FALSE(codec.differences(&value, &target).empty());

        const tw::Encoded baseline = tw::encode(target);
        const tw::Bytes bytes = written([&](auto& out) {
            tw::detail::DeltaWriter delta(out, baseline.bytes());
            codec.encode(&value, delta);
        });
        tw::detail::BitReader in(bytes);
        tw::detail::DeltaReader delta(in, baseline.bytes());
        REQUIRE(codec.decode(&target, delta));
        REQUIRE(in.at_end());
        REQUIRE(target == value);
        REQUIRE(codec.exact_mismatch(&value, &target, 1) == 1);
        REQUIRE(canonical(codec, &value) == canonical(codec, &target));
    }
}

TEST_CASE("an encoding that is cut short or runs on is refused") {
    std::mt19937 random(2);
    for (int run = 0; run < 20; ++run) {
        tw::Bytes bytes =
            written([&](auto& out) { tw::detail::write_value(random_everything(random), out); });
        for (std::size_t size = 0; size < bytes.size(); ++size) {
            REQUIRE_FALSE(tw::decode<Everything>(tw::ByteView(bytes).first(size)));
        }
        bytes.push_back({});
        REQUIRE_FALSE(tw::decode<Everything>(bytes));
    }
}

TEST_CASE("damaged bytes are refused or give a value that can be sent on") {
    std::mt19937 random(3);
    int accepted = 0;
    const int runs = 1500;
    for (int run = 0; run < runs; ++run) {
        tw::Bytes bytes =
            written([&](auto& out) { tw::detail::write_value(random_everything(random), out); });
        for (int i = run % 3 == 0 ? 200 : 1; i > 0; --i)
            bytes[random() % bytes.size()] ^= static_cast<std::byte>(i);
        if (const auto value = tw::decode<Everything>(bytes)) {
            ++accepted;
            REQUIRE(tw::encode(*value).bytes().size() == bytes.size());
            REQUIRE(tw::encode(sent(*value)) == tw::encode(*value));
        }
    }
    CHECK(accepted > 0);
    CHECK(accepted < runs);
}

TEST_CASE("an enum an alternative or a key that cannot be is refused") {
    const tw::Bytes three{std::byte{3}};
    CHECK(tw::decode<Stance>(tw::Bytes{std::byte{2}}) == Stance::prone);
    CHECK_FALSE(tw::decode<Stance>(three));
    CHECK_FALSE(tw::decode<std::variant<Tag, std::monostate, bool>>(three));
    CHECK_FALSE(tw::decode<std::set<int>>(tw::encode(std::vector{4, 4}).bytes()));
    CHECK(tw::decode<std::multiset<int>>(tw::encode(std::vector{4, 4}).bytes()));
    CHECK_FALSE(tw::decode<std::unique_ptr<int>>(tw::encode(std::vector{4, 4}).bytes()));
    CHECK_FALSE(tw::decode<std::chrono::duration<int>>(tw::encode(std::int64_t{1} << 40).bytes()));
}

TEST_CASE("unordered containers with the same elements have the same encoding") {
    std::unordered_set<int> rising;
    std::unordered_set<int> falling(500);
    for (int i = 0; i < 50; ++i) {
        rising.insert(i * 37);
        falling.insert((49 - i) * 37);
    }
    REQUIRE(std::vector(rising.begin(), rising.end()) != std::vector(falling.begin(), falling.end()));
    CHECK(tw::encode(rising) == tw::encode(falling));
}

TEST_CASE("a size beyond the bits that are left is refused before anything is allocated") {
    const tw::Bytes bytes = written([](auto& out) { out.put_varint(1000); });
    std::vector<int> numbers;
    tw::detail::BitReader in(bytes);
    CHECK_FALSE(tw::detail::read_value(numbers, in));
    CHECK(numbers.capacity() == 0);
}

TEST_CASE("containers may hold 16 MiB in all and no more") {
    CHECK(sent(std::vector<Heavy>(16)).size() == 16);
    CHECK_MISUSE(tw::encode(std::vector<Heavy>(17)), "within 16 MiB");

    const tw::Encoded nine_and_eight = tw::encode(std::pair(std::vector<bool>(9), std::vector<bool>(8)));
    std::pair<std::vector<Heavy>, std::vector<Heavy>> both;
    tw::detail::BitReader in(nine_and_eight.bytes());
    CHECK_FALSE(tw::detail::read_value(both, in));
    CHECK(both.second.capacity() == 0);
}

namespace {

/// It has every member of a standard container, and a field besides.
template <class Container> struct Labelled : Container {
    int label = 0;
};

template <class Archive, class Container> void serialize(Archive& archive, Labelled<Container>& value) {
    archive(static_cast<Container&>(value), value.label);
}

} // namespace

TEST_CASE_TEMPLATE("a type that derives from a standard container keeps its own serialize", Container,
                   std::map<int, int>, std::set<int>, std::deque<int>, std::bitset<4>) {
    Labelled<Container> value;
    value.label = 7;
    CHECK(sent(value).label == 7);
}

TEST_CASE("structs may nest 64 deep and no deeper") {
    CHECK(tw::decode<Chain>(tw::encode(chain_of(64)).bytes()));
    CHECK_MISUSE(tw::encode(chain_of(65)), "within 64 levels");
    CHECK_FALSE(tw::decode<Chain>(written([](auto& out) { tw::detail::write_value(chain_of(65), out); })));
}

TEST_CASE("bytes that nest without end take memory for only 64 levels") {
    const tw::Bytes endless(100'000, std::byte{0xff});
    bool decoded = true;
    CHECK(support::allocations_in([&] { decoded = tw::decode<Chain>(endless).has_value(); }) <= 64);
    CHECK_FALSE(decoded);
}

TEST_CASE("a shape says what empty containers would hold and ends where a type holds itself") {
    using Mixed =
        std::tuple<std::vector<Item>, std::optional<Stance>, std::variant<Tag, char>, std::map<long, bool>>;
    CHECK(TypedCodec<Mixed>().shape() == "{[{name: text, charges: 2[int16]}], optional(int32 0..2 x 1), "
                                         "variant({}, uint8), [{key: int64, value: bool}]}");
    CHECK(TypedCodec<Chain>().shape() == "{next: [{next: [up 1]}]}");
}

TEST_CASE("values and their differences are put in words with text kept harmless") {
    using Bag = std::pair<std::vector<Item>, std::optional<Stance>>;
    const TypedCodec<Bag> codec;
    const Bag ours{{{"a\"\n", {1, -2}}}, {}};
    const Bag theirs{{{"b", {1, 5}}, {}}, Stance::prone};
    CHECK(codec.describe(&ours) == R"({[{name: "a\"\x0a", charges: [1, -2]}], none})");
    CHECK(codec.differences(&ours, &theirs) ==
          std::vector<tw::FieldDifference>{{"0.size", "1", "2"},
                                           {"0[0].name", R"("a\"\x0a")", R"("b")"},
                                           {"0[0].charges[1]", "-2", "5"},
                                           {"1", "none", "2"}});
    CHECK(codec.differences(&ours, &ours).empty());
}
