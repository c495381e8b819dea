#include "record/container.hpp"
#include "record/orchard.hpp"
#include "support/allocations.hpp"

#include <timewarp/base/detail/scope_exit.hpp>

#include <filesystem>

/// The limits on recordings and saved worlds, at their full size. These take seconds and gigabytes.
namespace large_files_test {

using namespace orchard;

namespace {

constexpr std::size_t mebibyte = 1 << 20;

struct Cargo {
    std::vector<std::uint64_t> words;
    template <class A> void serialize(A& a) { a(words); }
};

Cargo cargo_of(std::size_t bytes) {
    return {std::vector<std::uint64_t>(bytes / 8)};
}

/// A world of 256 MiB of cargo, less `spare` bytes.
tw::Game laden_game(std::size_t spare) {
    tw::Game game;
    game.component<Cargo>("Cargo");
    game.setup([spare](tw::World& world) {
        for (int i = 0; i < 32; ++i) world.spawn(cargo_of(8 * mebibyte - (i == 0 ? spare : 0)));
    });
    return game;
}

/// A recorder that only counts its bytes.
tw::Recorder tally_of(const tw::Timeline& timeline) {
    tw::Recorder recorder([](tw::ByteView) { return true; });
    recorder.follow(timeline);
    return recorder;
}

} // namespace

TEST_SUITE_BEGIN("large" * doctest::skip());

TEST_CASE("a record may be one byte short of 256 MiB") {
    using namespace tw::detail;
    RecordMaker maker;
    const tw::Bytes zeros(256 * mebibyte);
    const auto record_of = [&](tw::ByteView payload) {
        return maker.make(RecordKind::frame, [&](BitWriter& out) { out.put_bytes(payload); });
    };
    CHECK(record_of(zeros).empty());
    const auto twice = [&](BitWriter& out) { out.put_bytes(zeros), out.put_bytes(zeros); };
    CHECK(support::bytes_allocated_in([&] { std::ignore = maker.make(RecordKind::frame, twice); }) == 0);
    const tw::ByteView longest = record_of(tw::ByteView(zeros).subspan(1));
    CHECK(RecordReader(longest, 0).next().value().payload.size() == zeros.size() - 1);
}

TEST_CASE("a world just under 256 MiB is saved and recorded and loads") {
    tw::Timeline timeline(laden_game(1024), {.window = 1});
    const std::uint64_t checksum = checksum_of(timeline);
    const tw::Bytes saved = save_world(timeline);
    CHECK(saved.size() > 256 * mebibyte - 1024);
    CHECK(load_world(timeline, saved));
    CHECK(checksum_of(timeline) == checksum);

    tw::Recorder recorder = tally_of(timeline);
    CHECK(recorder.finish());
    CHECK(recorder.bytes_written() > 256 * mebibyte - 1024);
}

TEST_CASE("a world of 256 MiB is misuse to save and stops a recorder") {
    const tw::Timeline timeline(laden_game(0), {.window = 1});
    CHECK_MISUSE(save_world(timeline), "256 MiB");

    tw::Recorder recorder = tally_of(timeline);
    CHECK_FALSE(recorder.finish());
    CHECK(contains(recorder.error(), "256 MiB"));
}

TEST_CASE("1048576 edits are saved and recorded and one more is misuse to save and stops a recorder") {
    const tw::Game game = make_game();
    tw::Timeline timeline(game);
    Tape tape(timeline);
    const auto edit = [&](int times) {
        for (int i = 0; i < times; ++i) timeline.edit().set(tree, Place{static_cast<float>(i % 100)});
    };
    const auto finish_frame = [&] {
        timeline.advance();
        REQUIRE_OK(timeline.confirm(timeline.frame()));
        timeline.reconcile();
    };

    edit(1 << 20);
    tw::Timeline loaded(game);
    REQUIRE(load_world(loaded, save_world(timeline)));
    CHECK(loaded.edits(1).size() == 1 << 20);
    finish_frame();
    CHECK(played_back(game, *tw::Recording::parse(tape.bytes)).at(1) == checksum_of(timeline));

    edit((1 << 20) + 1);
    CHECK_MISUSE(save_world(timeline), "1,048,576");
    finish_frame();
    CHECK(contains(tape.recorder.error(), "1,048,576 edits"));
}

TEST_CASE("a recorder stops in the frame that would take it past 1 GiB") {
    tw::Game game;
    game.command<Cargo>("Cargo");
    tw::Timeline timeline(game, {.window = 1, .horizon = 1});
    const tw::Recorder recorder = tally_of(timeline);
    const Cargo cargo = cargo_of(mebibyte);
    for (tw::Frame frame = 1; frame <= 1024 && recorder.ok(); ++frame) {
        REQUIRE_OK(timeline.command(frame, cargo));
        timeline.advance();
        REQUIRE_OK(timeline.confirm(frame));
        timeline.reconcile();
    }
    CHECK(contains(recorder.error(), "limit of 1073741824 bytes"));
    CHECK(recorder.bytes_written() / mebibyte == 1023);
}

TEST_CASE("a file of 1 GiB loads") {
    tw::Timeline timeline(make_game());
    const std::string path = OUTPUT_DIR "/a-gibibyte";
    const tw::detail::ScopeExit clean_up([&] { std::filesystem::remove(path); });
    Tape tape(timeline);
    const Checksums played = play(timeline, 5);

    REQUIRE(tape.finish().save(path));
    std::filesystem::resize_file(path, 1024 * mebibyte);
    const tw::Result<tw::Recording> recording = tw::Recording::load(path);
    REQUIRE(recording);
    CHECK(agrees(played, played_back(make_game(), *recording)));

    REQUIRE(save_world_file(timeline, path));
    std::filesystem::resize_file(path, 1024 * mebibyte);
    CHECK(load_world_file(timeline, path));
}
TEST_SUITE_END();

} // namespace large_files_test
