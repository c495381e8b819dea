#include "support/check.hpp"
#include "sync/input_deltas.hpp"

#include <timewarp/codec/encode.hpp>
#include <timewarp/math/random.hpp>
#include <timewarp/world/detail/type_info_of.hpp>

namespace input_deltas_test {

namespace tw = timewarp;
using namespace timewarp::detail;

namespace {

struct Gesture {
    std::int16_t x = 0;
    std::vector<std::uint8_t> trail{};
    template <class Archive> void serialize(Archive& archive) { archive(x, trail); }
};

/// Few enough that each change recurs. Some are too long to be kept.
std::vector<tw::EncodedInput> gestures(tw::Random& random) {
    std::vector<tw::EncodedInput> inputs;
    while (inputs.size() < 2000) {
        const auto x = static_cast<std::int16_t>(random.between(-2, 2) * 300);
        inputs.emplace_back(
            tw::encode(Gesture{x, std::vector<std::uint8_t>(std::size_t{9} * random.below(3), 200)}));
    }
    return inputs;
}

} // namespace

TEST_CASE("a change of input has the same bits and meaning whether or not it was kept") {
    const TypeInfo type = type_info_of<Gesture>();
    tw::Random random(1);
    const std::vector<tw::EncodedInput> inputs = gestures(random);

    Transcoder plain(type, "input");
    InputDeltas deltas(type);
    tw::Bytes expected;
    tw::Bytes written;
    BitWriter plain_out(expected);
    BitWriter out(written);
    for (std::size_t i = 1; i < inputs.size(); ++i) {
        plain.write(plain_out, inputs[i].bytes(), inputs[i - 1].bytes());
        deltas.write(out, inputs[i - 1], inputs[i]);
    }
    plain_out.finish();
    out.finish();
    REQUIRE(written == expected);

    for (const std::size_t cut : {0U, 1U}) {
        BitReader in(tw::ByteView(written).first(written.size() - cut));
        tw::EncodedInput value = inputs.front();
        for (std::size_t i = 1; i < inputs.size(); ++i) {
            deltas.read(in, value);
            REQUIRE((!in.ok() || value == inputs[i]));
        }
        CHECK(in.ok() == (cut == 0));
    }
}

TEST_CASE("a change of input is not kept as an overfull writer has it") {
    const TypeInfo type = type_info_of<Gesture>();
    const tw::EncodedInput from(tw::encode(Gesture{0}));
    const tw::EncodedInput to(tw::encode(Gesture{300, {1, 2, 3, 4, 5, 6, 7, 8}}));
    const auto written_by = [&](InputDeltas& deltas) {
        tw::Bytes bytes;
        BitWriter out(bytes);
        deltas.write(out, from, to);
        return tw::Encoded(out.finish());
    };
    InputDeltas fresh(type);
    InputDeltas used(type);
    tw::Bytes lost;
    BitWriter overfull(lost);
    overfull.set_limit(8);
    overfull.put_bytes(tw::Bytes(64));
    used.write(overfull, from, to);
    CHECK(written_by(used) == written_by(fresh));
}

} // namespace input_deltas_test
