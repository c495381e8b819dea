#include "record/container.hpp"
#include "record/orchard.hpp"

#include <filesystem>
#include <fstream>
#include <limits>
#include <map>

namespace files_test {

using namespace orchard;
using Ending = tw::RecordingInfo::Ending;
using tw::detail::RecordKind;

namespace {

const tw::Desync noted{.against = tw::Desync::Against::peer,
                       .player = 1,
                       .frame = 44,
                       .mismatches = {{40, 1, 2}},
                       .compared_frame = 40,
                       .differences = {{tree, "Place", "x", "3", "4"}},
                       .system = "work",
                       .cause = tw::LikelyCause::clock};

/// The match that the fixtures hold: a client's, so that it has every kind of record.
struct Sample {
    Sample() {
        Tape tape(pair.client,
                  {.title = "Orchard", .prediction_error = [](const tw::Timeline&) { return 0.5; }});
        for (tw::Frame frame = 1; frame <= 45; ++frame) {
            if (frame == 9) pair.client.edit().set_resource(Effort{70});
            pair.play_to(frame);
            tape.recorder.note_traffic(static_cast<std::uint64_t>(frame) * 50,
                                       static_cast<std::uint64_t>(frame) * 90);
        }
        tape.recorder.note_desync(noted);
        REQUIRE(tape.recorder.finish());
        recording = tape.bytes;
        pair.server.edit().set(tree, Place{-4});
        world = save_world(pair.server);
    }

    tw::Game game = make_game();
    Pair pair{game};
    tw::Bytes recording;
    tw::Bytes world;
};

tw::Bytes bytes_of(std::string_view text) {
    const tw::ByteView bytes = std::as_bytes(std::span(text));
    return {bytes.begin(), bytes.end()};
}

tw::Bytes contents_of(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    return bytes_of(std::string(std::istreambuf_iterator<char>(file), {}));
}

std::string refusal_of(tw::Bytes bytes) {
    return tw::Recording::parse(std::move(bytes)).error();
}

/// The file with each record passed through `change(kind, payload)`, and sealed again.
template <class Change> tw::Bytes rewritten(const tw::Bytes& file, const Change& change) {
    tw::Bytes result(file.begin(), file.begin() + tw::detail::prefix_bytes);
    tw::detail::RecordReader records(file);
    tw::detail::RecordMaker maker;
    while (auto record = records.next()) {
        tw::Bytes payload(record->payload.begin(), record->payload.end());
        change(record->kind, payload);
        tw::detail::append(
            result, maker.make(record->kind, [&](tw::detail::BitWriter& out) { out.put_bytes(payload); }));
    }
    return result;
}

} // namespace

TEST_CASE("a recording of the first format plays") {
    const tw::Result<tw::Recording> recording = tw::Recording::load(FIXTURE_DIR "/format-1.twr");
    REQUIRE_MESSAGE(recording, recording.error());
    const Sample sample;
    CHECK(recording->info().format == 1);
    CHECK(recording->info().desyncs == std::vector{noted});
    CHECK(agrees(sample.pair.confirmed, played_back(sample.game, *recording)));
    CHECK(contains(*html_report(sample.game, *recording), "Input of player 1"));
}

TEST_CASE("a saved world of the first format loads and goes on as the original does") {
    Sample sample;
    tw::Timeline loaded(sample.game, {.seed = 99});
    CHECK(*load_world_file(loaded, FIXTURE_DIR "/format-1.tww") == 40);
    CHECK(loaded.world().get<Place>(tree).x == -4);
    CHECK(play(loaded, 90) == play(sample.pair.server, 90));
}

TEST_CASE("the first format is still what is written") {
    const Sample sample;
    REQUIRE(tw::Recording::parse(sample.recording)->save(OUTPUT_DIR "/format-1.twr"));
    REQUIRE(save_world_file(sample.pair.server, OUTPUT_DIR "/format-1.tww"));
    CHECK(contents_of(OUTPUT_DIR "/format-1.twr") == contents_of(FIXTURE_DIR "/format-1.twr"));
    CHECK(contents_of(OUTPUT_DIR "/format-1.tww") == contents_of(FIXTURE_DIR "/format-1.tww"));
}

TEST_CASE("a file that is cut short anywhere plays to its last whole frame") {
    const tw::Game game = make_game();
    tw::Timeline timeline(game);
    Tape tape(timeline);
    std::map<std::size_t, tw::Frame> whole_at;
    for (tw::Frame frame = 1; frame < 20; ++frame) {
        play(timeline, frame);
        whole_at[tape.bytes.size()] = frame;
    }
    for (std::size_t size = 0; size <= tape.bytes.size(); ++size) {
        tw::Bytes cut(tape.bytes.begin(), tape.bytes.begin() + static_cast<std::ptrdiff_t>(size));
        const tw::Result<tw::Recording> recording = tw::Recording::parse(cut);
        if (size < whole_at.begin()->first) {
            CHECK((!recording || recording->info().frames() == 0));
            continue;
        }
        const tw::Frame whole = std::prev(whole_at.upper_bound(size))->second;
        CHECK(recording->info().ending == Ending::cut_short);
        CHECK(verify(game, *recording).compared_frames == whole);

        cut.resize(size + 100);
        CHECK(tw::Recording::parse(cut)->info().ending == Ending::cut_short);
    }
}

TEST_CASE("damage is reported and the frames before it play") {
    Sample sample;
    sample.recording[sample.recording.size() * 3 / 4] ^= std::byte{4};
    const tw::Recording recording = *tw::Recording::parse(sample.recording);
    CHECK(recording.info().ending == Ending::damaged);
    CHECK(agrees(played_back(sample.game, recording), sample.pair.confirmed));
}

TEST_CASE("no damage to a finished file passes for a crash") {
    const Sample sample;
    for (std::size_t i = 0; i + 6 < sample.recording.size(); ++i) {
        tw::Bytes bytes = sample.recording;
        bytes[i] ^= std::byte{0x80};
        const tw::Result<tw::Recording> recording = tw::Recording::parse(std::move(bytes));
        CHECK((!recording || recording->info().ending == Ending::damaged));
    }
}

TEST_CASE("a recording of another game is refused by what differs") {
    const tw::Recording recording = *tw::Recording::parse(Sample().recording);
    const auto refusal = [&](const tw::Game& game) { return tw::Playback::start(game, recording).error(); };
    CHECK(refusal(make_game({.place_name = "Spot"})) ==
          "the recording is refused, since it is of another game "
          "(\"Orchard\"): it has the component \"Place\", which this game lacks");
    CHECK(contains(refusal(make_game({.options = {.tick_rate = 30}})), "its tick_rate is 20, not 30"));
    CHECK(contains(refusal(make_game({.options = {.tick_rate = 20, .max_players = 3}})),
                   "its max_players is 2, not 3"));

    tw::Game grown = make_game();
    grown.command<Pad>("Shake");
    CHECK(contains(refusal(grown), "it lacks the command \"Shake\""));
    tw::Game reshaped = make_game({.place_name = "Spot"});
    reshaped.component<Pad>("Place");
    CHECK(contains(refusal(reshaped), "and {x: int8, pick: bool} here"));
    CHECK(contains(verify(grown, recording).error, "Shake"));
    CHECK(contains(html_report(grown, recording).error(), "Shake"));
}

TEST_CASE("a newer format is refused by its number and other files by what they are") {
    const Sample sample;
    tw::Bytes newer = sample.recording;
    newer[8] = std::byte{2};
    CHECK(contains(refusal_of(newer), "of format 2, and this build reads up to format 1"));

    tw::Bytes as_text = sample.recording;
    std::erase(as_text, std::byte{'\r'});
    CHECK(contains(refusal_of(as_text), "took it for text"));
    CHECK(refusal_of(sample.world) == "it is a saved world, not a recording");
    CHECK(refusal_of({}) == "it is empty");
    CHECK(refusal_of(bytes_of("frame,checksum\n")) == "it is not a timewarp recording");
    CHECK(contains(tw::Recording::load(OUTPUT_DIR "/missing.twr").error(), "missing.twr\": No such file"));

    const std::size_t size = std::filesystem::file_size(FIXTURE_DIR "/format-1.twr");
    CHECK(tw::Recording::load(FIXTURE_DIR "/format-1.twr", size));
    CHECK(contains(tw::Recording::load(FIXTURE_DIR "/format-1.twr", size - 1).error(), "longer than"));
}

TEST_CASE("later fields and notes are passed over but an unknown essential record is not") {
    const Sample sample;
    const auto with_traffic_as = [&](int kind) {
        return rewritten(sample.recording, [&](RecordKind& old, tw::Bytes& payload) {
            if (old == RecordKind::traffic) old = static_cast<RecordKind>(kind);
            payload.insert(payload.end(), 3, std::byte{0xAB});
        });
    };
    CHECK(
        agrees(sample.pair.confirmed, played_back(sample.game, *tw::Recording::parse(with_traffic_as(200)))));
    CHECK(contains(refusal_of(with_traffic_as(6)), "kind 6, from a newer format"));
}

TEST_CASE("records of any content are played or refused") {
    const Sample sample;
    tw::Random random(8);
    const auto spoil = [&](RecordKind&, tw::Bytes& payload) {
        if (payload.empty() || !random.chance(0.08)) return;
        payload[random.below(payload.size())] ^= static_cast<std::byte>(1 << random.below(8));
        if (random.chance(0.2)) payload.resize(random.below(payload.size()));
    };
    int malformed = 0;
    int loaded = 0;
    for (int round = 0; round < 300; ++round) {
        tw::Timeline timeline(sample.game);
        loaded += load_world(timeline, rewritten(sample.world, spoil)) ? 1 : 0;
        const auto recording = tw::Recording::parse(rewritten(sample.recording, spoil));
        if (!recording) continue;
        malformed += contains(verify(sample.game, *recording).error, "malformed") ? 1 : 0;
        std::ignore = html_report(sample.game, *recording);
    }
    CHECK(malformed > 30);
    CHECK((loaded > 150 && loaded < 300));
}

TEST_CASE("a failed write is reported once and the match goes on") {
    const tw::Game game = make_game();
    tw::Timeline timeline(game);
    tw::Bytes kept;
    std::vector<std::string> lines;
    tw::Recorder recorder(
        [&](tw::ByteView bytes) {
            if (timeline.frame() != 30) tw::detail::append(kept, bytes);
            return timeline.frame() != 30;
        },
        {.log = {.sink = [&](tw::LogLevel, std::string_view line) { lines.emplace_back(line); }}});
    recorder.follow(timeline);
    tw::Timeline unrecorded(game);
    CHECK(play(timeline, 60) == play(unrecorded, 60));

    CHECK_FALSE(recorder.finish());
    CHECK(lines == std::vector{recorder.error()});
    CHECK(recorder.bytes_written() == kept.size());
    CHECK(verify(game, *tw::Recording::parse(kept)).compared_frames == 29);
}

TEST_CASE("a recorder stops at its limit") {
    tw::Timeline timeline(make_game());
    Tape tape(timeline, {.max_bytes = 2000});
    play(timeline, 200);
    CHECK(contains(tape.recorder.error(), "limit of 2000 bytes"));
    CHECK((tape.bytes.size() > 1800 && tape.bytes.size() <= 2000));
    CHECK(verify(make_game(), *tw::Recording::parse(tape.bytes)));
}

TEST_CASE("a file holds each final frame before the recorder has finished") {
    const tw::Game game = make_game();
    tw::Timeline timeline(game);
    const std::string path = OUTPUT_DIR "/match.twr";
    // [record]
    tw::Result<tw::Recorder> recorder = tw::Recorder::create(path, {.title = "Orchard 1.0"});
    REQUIRE_MESSAGE(recorder, recorder.error());
    recorder->follow(timeline);
    // [/record]
    play(timeline, 12);
    // [verify]
    const tw::Result<tw::Recording> recording = tw::Recording::load(path);
    REQUIRE_MESSAGE(recording, recording.error());
    CHECK(tw::verify(game, *recording));
    // [/verify]
    CHECK(recording->info().frames() == 12);
    CHECK(contains(tw::Recorder::create(OUTPUT_DIR "/missing/match.twr").error(), "No such file"));
}

TEST_CASE("a world that is refused changes nothing") {
    const Sample sample;
    tw::Timeline timeline(sample.game);
    tw::Timeline other(make_game({.place_name = "Spot"}));
    const std::uint64_t before = checksum_of(timeline);
    CHECK(contains(load_world(other, sample.world).error(), "the component \"Place\""));
    CHECK(load_world(timeline, sample.recording).error() == "it is a recording, not a saved world");
    for (std::size_t i = 0; i < sample.world.size(); ++i) {
        tw::Bytes damaged = sample.world;
        damaged[i] ^= std::byte{0x10};
        CHECK_FALSE(load_world(timeline, damaged));
        CHECK_FALSE(load_world(timeline, tw::ByteView(sample.world).first(i)));
    }
    CHECK(timeline.frame() == 0);
    CHECK(checksum_of(timeline) == before);
}

TEST_CASE("a save that fails leaves the earlier one") {
    Sample sample;
    const std::string path = OUTPUT_DIR "/kept.tww";
    std::filesystem::remove(path + ".part");
    REQUIRE(save_world_file(sample.pair.server, path));
    std::filesystem::create_directory(path + ".part");
    CHECK(contains(save_world_file(sample.pair.client, path).error(), "cannot write"));
    CHECK(contents_of(path) == sample.world);
}

} // namespace files_test
