#include "record/container.hpp"
#include "record/frame_coding.hpp"
#include "record/orchard.hpp"
#include "support/limits.hpp"

#include <filesystem>

namespace limits_test {

using namespace orchard;
using namespace tw::detail;

TEST_CASE("a file is read up to the caller's limit and refused a byte beyond it") {
    tw::Timeline timeline(make_game());
    Tape tape(timeline, {.title = std::string(257, 'x')});
    const std::string path = OUTPUT_DIR "/at-the-limit";
    const std::size_t recorded = *tape.finish().save(path);
    CHECK(tw::Recording::load(path, recorded)->info().title == std::string(256, 'x'));
    CHECK(contains(tw::Recording::load(path, recorded - 1).error(), "longer than"));

    const std::size_t saved = *save_world_file(timeline, path);
    CHECK(load_world_file(timeline, path, saved));
    CHECK(contains(load_world_file(timeline, path, saved - 1).error(), "longer than"));

    std::filesystem::resize_file(path, tw::default_max_recording_bytes + 1);
    std::string error;
    CHECK(support::bytes_allocated_in([&] { error = tw::Recording::load(path).error(); }) < 10'000);
    CHECK(contains(error, "longer than 1073741824 bytes"));
    CHECK(support::bytes_allocated_in([&] { error = load_world_file(timeline, path).error(); }) < 10'000);
    CHECK(contains(error, "longer than 1073741824 bytes"));
    std::filesystem::remove(path);
}

TEST_CASE("a recorded frame with over 256 commands or 1048576 edits is refused before any is read") {
    const tw::Snapshot state = tw::Timeline(make_game()).blank_snapshot();
    FrameDecoder decoder(state, 2);
    const auto keyframe_with = [&](std::int64_t commands) {
        tw::FrameInputs inputs = idle_inputs(2);
        inputs.commands.resize(static_cast<std::size_t>(commands));
        return support::written([&](BitWriter& out, auto) { put_keyframe(out, true, inputs, state); }, 0);
    };
    const tw::Bytes over = keyframe_with(257);
    bool read = true;
    CHECK(support::allocations_in([&] { read = decoder.read_keyframe(over); }) == 0);
    CHECK_FALSE(read);
    CHECK(decoder.read_keyframe(keyframe_with(256)));

    support::check_limit(
        "edits", 1 << 20,
        [](BitWriter& out, auto n) {
            put_edits(out,
                      std::vector<tw::Edit>(static_cast<std::size_t>(n), {tw::Edit::Kind::despawn, tree}));
        },
        [&](BitReader& in) { std::ignore = decoder.read_edits(in); });
}

TEST_CASE("a record's length that a file does not have takes no memory and one of 256 MiB is damage") {
    using Start = std::array<std::uint8_t, 8>;
    const Start longest{3, 0xff, 0xff, 0xff, 0x7f};
    const Start over{3, 0x80, 0x80, 0x80, 0x80, 0x01};
    for (const Start& start : {longest, over}) {
        RecordReader records(std::as_bytes(std::span(start)), 0);
        bool read = true;
        CHECK(support::allocations_in([&] { read = records.next().has_value(); }) == 0);
        CHECK_FALSE(read);
        CHECK(records.damaged() == (start == over));
    }
}

TEST_CASE("a recorded world that the game's systems cannot run ends playback with their complaint") {
    tw::Timeline timeline(make_game());
    Tape tape(timeline);
    play(timeline, 5);
    const tw::Recording recording = tape.finish();

    tw::Game demanding = make_game();
    demanding.system("needs the sun", [](tw::World& world, const tw::Step& step) {
        if (step.frame() == 3) std::ignore = world.get<Place>(tw::Entity::from_id(77));
    });
    CHECK(contains(verify(demanding, recording).error, "entity 77 is not alive"));
    tw::Playback playback = *tw::Playback::start(demanding, recording);
    for (const int second : {0, 1, 2}) playback.update(tw::Time(std::chrono::seconds(second)));
    CHECK(playback.finished());
    CHECK(playback.timeline().frame() == 2);
    CHECK(playback.seek(4) == tw::Status::malformed);
    CHECK(playback.seek(1) == tw::Status::ok);

    demanding.setup([](tw::World& world) { world.spawn_as(tree); });
    CHECK(contains(tw::Playback::start(demanding, recording).error(), "which is alive"));
}

} // namespace limits_test
