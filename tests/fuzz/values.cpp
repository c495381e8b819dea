// Values of every form, whole and as deltas, and the texts that people write: addresses, traces and pads.

#include "fuzz/game.hpp"
#include "pitch/control/pad_file.hpp"

#include <timewarp/codec/layout.hpp>
#include <timewarp/math/fixed.hpp>
#include <timewarp/net/address.hpp>
#include <timewarp/net/link_trace.hpp>

#include <array>
#include <bitset>
#include <list>
#include <map>
#include <optional>
#include <unordered_set>
#include <variant>

namespace fuzz::values {
namespace {

using namespace tw::detail;

struct Numbers {
    Body body{};
    double wide = 0;
    float loose = 0;
    std::int16_t few = 0;
    tw::Fixed fixed{};
    std::bitset<5> flags{};
    std::chrono::duration<std::int16_t> time{};

    template <class A> void serialize(A& a) {
        a(body, wide, tw::quantised(loose, {.min = -8, .max = 8, .step = 0.1, .wire_only = true}),
          tw::quantised(few, {.min = -30, .max = 70}),
          tw::quantised(fixed, {.min = 0, .max = 9, .step = 0.5}), flags, time);
    }
};

struct Nothing {};

struct Tree {
    std::vector<Tree> branches{};
    std::variant<Nothing, std::string, std::vector<bool>, std::list<Nothing>> leaf{};
    std::optional<std::pair<float, Stance>> fruit{};
    std::map<std::uint8_t, std::array<std::int8_t, 2>> table{};
    std::unordered_set<std::uint16_t> set{};

    template <class A> void serialize(A& a) { a(branches, leaf, fruit, table, set); }
};

struct Plain {
    float x = 0;
    float y = 0;
    std::int16_t z = 0;
    bool flag = false;
};

enum Scenario : std::uint8_t { numbers, tree, plain, address, trace, pads, scenarios };

/// The tag of the first item says how it is read. As a delta, its baseline is the second.
enum Way : std::uint8_t { from_network, from_file, exactly, as_delta, bounded, ways };

Precision precision_of(int way) {
    if (way == bounded) return Precision::bounded;
    return way == exactly ? Precision::exact : Precision::wire;
}

const Codec& codec_for(int scenario) {
    static const TypedCodec<Numbers> of_numbers;
    static const TypedCodec<Tree> of_tree;
    static const auto of_plain =
        layout_codec(sizeof(Plain), {{"x", offsetof(Plain, x), tw::FieldKind::float32},
                                     {"y", offsetof(Plain, y), tw::FieldKind::float32, tw::Grid{-4, 4, 0.1}},
                                     {"z", offsetof(Plain, z), tw::FieldKind::int16, tw::Grid{-9, 9, 3}},
                                     {"flag", offsetof(Plain, flag), tw::FieldKind::boolean}});
    if (scenario == numbers) return of_numbers;
    return scenario == tree ? of_tree : *of_plain;
}

tw::Bytes written(const Codec& codec, const void* value, int way, tw::ByteView baseline) {
    tw::Bytes bytes;
    BitWriter out(bytes);
    out.set_precision(way == bounded ? Precision::exact : precision_of(way));
    DeltaWriter delta(out, baseline);
    way == as_delta ? codec.encode(value, delta) : codec.encode(value, out);
    require(out.ok(), "a value that was read can be written");
    out.finish();
    return bytes;
}

bool read(const Codec& codec, void* value, tw::ByteView bytes, int way, tw::ByteView baseline) {
    BitReader in(bytes, way == from_file ? Floats::any : Floats::finite);
    in.set_precision(precision_of(way));
    DeltaReader delta(in, baseline);
    return way == as_delta ? codec.decode(value, delta) : codec.decode(value, in);
}

template <class T> bool read_value(const Codec& codec, const Script& script) {
    const int way = script.items.empty() ? 0 : script.items.front().tag % ways;
    T value;
    const bool sound = read(codec, &value, script.bytes(0), way, script.bytes(1));
    std::ignore = codec.describe(&value); // Even one that is refused must be left a valid object.
    if (!sound) return false;

    T again;
    require(read(codec, &again, written(codec, &value, way, script.bytes(1)), way, script.bytes(1)) &&
                codec.mismatch(&value, &again, 1) == 1 && codec.differences(&value, &again).empty(),
            "a value that was read is the same when it is sent on");
    require(precision_of(way) != Precision::wire || !codec.round(&again),
            "a value from the wire is on its grid");
    return true;
}

bool read_address(std::string_view text) {
    const std::optional<tw::Address> parsed = tw::Address::parse(text);
    require(!parsed || tw::Address::parse(to_string(*parsed)) == parsed, "an address reads back");
    return parsed.has_value();
}

bool run(const Script& script) {
    switch (script.scenario % scenarios) {
    case numbers: return read_value<Numbers>(codec_for(numbers), script);
    case tree: return read_value<Tree>(codec_for(tree), script);
    case plain: return read_value<Plain>(codec_for(plain), script);
    case address: return read_address(text_of(script.bytes(0)));
    case trace: return static_cast<bool>(tw::LinkTrace::parse(text_of(script.bytes(0))));
    default: return static_cast<bool>(pitch::parse_pads(text_of(script.bytes(0))));
    }
}

std::vector<Script> seeds() {
    std::vector<Script> all;
    const auto add = [&]<class T>(Scenario scenario, const T& value) {
        const T blank;
        const tw::Bytes baseline = written(codec_for(scenario), &blank, from_network, {});
        for (std::uint8_t way = 0; way < ways; ++way) {
            all.push_back(
                {scenario, {{way, written(codec_for(scenario), &value, way, baseline)}, {0, baseline}}});
        }
    };
    add(numbers, Numbers{{3, 1.5, {0, 1, 0, 0}, Stance::prone}, 1e300, 0.3F, 12, 4, 5, {}});
    add(plain, Plain{1, 2, 3, true});
    const Tree twig{.leaf = "leaf", .fruit = {{1, Stance::crouching}}, .table = {{1, {2, 3}}, {4, {}}}};
    add(tree,
        Tree{
            {twig, {.leaf = std::vector{true, false}}, {.leaf = std::list<Nothing>(2)}}, {}, {}, {}, {7, 8}});
    Tree tall;
    for (unsigned depth = 1; depth < max_nesting; ++depth) tall = {{std::move(tall)}};
    add(tree, tall);

    all.push_back({address, {{0, bytes_of("192.0.2.1:7777")}}});
    all.push_back({address, {{0, bytes_of("[2001:db8::ffff:192.0.2.1%3]:7777")}}});
    all.push_back({trace, {{0, bytes_of("\xef\xbb\xbftitle\r\n# note\n\"1\",\n2.0\n30\n")}}});
    all.push_back({trace, {{0, bytes_of({"\xff\xfe\x31\0\n\0\x32\0", 8})}}});
    all.push_back({pads, {{0, bytes_of("title\nx;y;kick;dash;\"throw\"\n-127;5,0;1;no;0\n# note\n")}}});
    return all;
}

} // namespace
} // namespace fuzz::values

const fuzz::Target fuzz::values_target{"values", values::seeds, values::run};
