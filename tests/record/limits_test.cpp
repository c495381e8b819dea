#include "record/container.hpp"
#include "record/frame_coding.hpp"
#include "record/orchard.hpp"
#include "support/allocations.hpp"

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
    std::filesystem::remove(path);
}

TEST_CASE("a recorded frame holds 1048576 edits and one more is refused before any is read") {
    FrameDecoder decoder(tw::Timeline(make_game()).blank_snapshot(), 2);
    std::vector<tw::Edit> edits(max_edits_per_frame + 1, {tw::Edit::Kind::despawn, tree});
    tw::Bytes over;
    BitWriter refused(over);
    put_edits(refused, edits);
    CHECK_FALSE(refused.ok());
    BitReader too_many(refused.finish());
    bool read = true;
    CHECK(support::allocations_in([&] { read = decoder.read_edits(too_many); }) == 0);
    CHECK_FALSE(read);

    edits.pop_back();
    tw::Bytes under;
    BitWriter out(under);
    put_edits(out, edits);
    BitReader in(out.finish());
    CHECK((out.ok() && decoder.read_edits(in)));
    CHECK(decoder.edits.size() == edits.size());
}

TEST_CASE("a record is under 256 MiB and a length that a file does not have takes no memory") {
    RecordMaker maker;
    const tw::Bytes zeros(max_record_bytes + 1);
    const auto record_of = [&](tw::ByteView payload) {
        return maker.make(RecordKind::frame, [&](BitWriter& out) { out.put_bytes(payload); });
    };
    CHECK(record_of(zeros).empty());
    const tw::ByteView longest = record_of(tw::ByteView(zeros).subspan(1));
    CHECK(RecordReader(longest, 0).next().value().payload.size() == max_record_bytes);
    bool read = true;
    CHECK(support::allocations_in([&] { read = RecordReader(longest.first(99), 0).next().has_value(); }) ==
          0);
    CHECK_FALSE(read);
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
