#include "record/orchard.hpp"

#include <limits>

namespace recording_test {

using namespace orchard;
using namespace std::chrono_literals;
using Segments = std::vector<tw::Segment>;

namespace {

/// An authority's match of 100 frames, recorded from its start.
struct Match {
    explicit Match(const Variant& variant = {}, tw::RecorderOptions options = {})
        : game(make_game(variant)), timeline(game, {.seed = 11, .config = tw::encode(Config{2})}),
          tape(timeline, std::move(options)), checksums(play(timeline, 100)), recording(tape.finish()) {}

    tw::Game game;
    tw::Timeline timeline;
    Tape tape;
    Checksums checksums;
    tw::Recording recording;
};

void check_every_seek(const tw::Game& game, const tw::Recording& recording, const Checksums& checksums) {
    std::vector<std::pair<tw::Frame, std::uint64_t>> frames(checksums.begin(), checksums.end());
    tw::Random(4).shuffle(frames);
    tw::Playback playback = *tw::Playback::start(game, recording);
    for (const auto& [frame, checksum] : frames) {
        REQUIRE_OK(playback.seek(frame));
        CHECK(checksum_of(playback.timeline()) == checksum);
    }
    CHECK(playback.verification());
}

} // namespace

TEST_CASE("a recording plays back every frame as it was") {
    const Match match({}, {.title = "Orchard 1.0"});
    CHECK(played_back(match.game, match.recording) == match.checksums);
    CHECK(to_string(verify(match.game, match.recording)) == "Played 100 frames. All 100 checksums matched.");

    const tw::RecordingInfo& info = match.recording.info();
    CHECK(info.title == "Orchard 1.0");
    CHECK(info.seed == 11);
    CHECK(info.config == tw::encode(Config{2}));
    CHECK(info.game.tick_rate == 20);
    CHECK(info.segments == Segments{{0, 100}});
    CHECK(info.ending == tw::RecordingInfo::Ending::finished);
}

TEST_CASE("a seek reaches any frame in any order") {
    const Match match;
    check_every_seek(match.game, match.recording, match.checksums);

    tw::Playback playback = *tw::Playback::start(match.game, match.recording);
    REQUIRE_OK(playback.seek(85));
    CHECK(playback.verification().frames == 5);
    CHECK(playback.seek(101) == tw::Status::too_far);
    CHECK(playback.seek(-1) == tw::Status::too_old);
    CHECK(playback.seek(50, 1) == tw::Status::too_far);
    CHECK(playback.timeline().frame() == 85);
}

TEST_CASE("lag compensation finds its past after a seek") {
    const Match match({.options = {.tick_rate = 20, .max_view_lag = 6}});
    CHECK(played_back(match.game, match.recording) == match.checksums);
    check_every_seek(match.game, match.recording, match.checksums);
}

TEST_CASE("a build that plays differently is told the frame and the field and then recovers") {
    const Match match;
    tw::Playback playback = *tw::Playback::start(make_game({.stumble_at = 33}), match.recording);
    while (playback.step()) {
    }

    CHECK_FALSE(playback.verification());
    const tw::Desync desync = playback.verification().desync.value();
    CHECK(desync.against == tw::Desync::Against::recording);
    CHECK(desync.mismatches.front().frame == 33);
    CHECK(desync.mismatches.front().theirs == match.checksums.at(33));
    CHECK(desync.mismatches.size() == 8);
    CHECK(desync.compared_frame == 40);
    REQUIRE(desync.differences.size() == 1);
    CHECK(place_of(desync.differences[0]) == "Place.x of entity 0");
    CHECK(std::stof(desync.differences[0].ours) == std::stof(desync.differences[0].theirs) + 1);
    CHECK(checksum_of(playback.timeline()) == match.checksums.at(100));
}

TEST_CASE("keyframes and checksums come as often as they are asked for") {
    const tw::Game faulty = make_game({.stumble_at = 33});
    CHECK(verify(faulty, Match({}, {.keyframe_interval = 0s}).recording).desync.value().compared_frame == 33);

    const Match sparse({}, {.keyframe_interval = 1h, .checksum_interval = 10});
    const tw::Verification verification = verify(faulty, sparse.recording);
    CHECK(verification.compared_frames == 10);
    CHECK(verification.desync.value().mismatches.front().frame == 40);
    CHECK(verification.desync.value().compared_frame == -1);
    CHECK_MISUSE(Match({}, {.checksum_interval = 0}), "checksum_interval");
}

TEST_CASE("a recording in which nothing can be compared does not pass") {
    const tw::Timeline timeline(make_game());
    const tw::Verification verification = verify(make_game(), Tape(timeline).finish());
    CHECK_FALSE(verification);
    CHECK(contains(to_string(verification), "none could be compared"));
}

TEST_CASE("a client's recording holds what was confirmed and not what was first predicted") {
    const tw::Game game = make_game();
    Pair pair(game);
    Tape tape(pair.client);
    pair.play_to(203);
    const tw::Recording recording = tape.finish();
    REQUIRE(pair.client.stats().rollbacks > 20);

    const Checksums played = played_back(game, recording);
    CHECK(agrees(pair.confirmed, played));
    CHECK(played.at(203) == checksum_of(pair.client));
    CHECK(recording.info().segments == Segments{{0, 203}});
    check_every_seek(game, recording, pair.confirmed);

    // Only the frames in which the server knew better are taken on trust.
    const tw::Verification verification = verify(game, recording);
    CHECK((verification.compared_frames > 180 && verification.compared_frames < 203));
    CHECK(verify(make_game({.stumble_at = 33}), recording).desync.value().mismatches.front().frame == 33);

    tw::Playback playback = *tw::Playback::start(game, recording);
    REQUIRE_OK(playback.seek(pair.client.confirmed_frame()));
    CHECK_FALSE(playback.predicted());
    playback.step();
    CHECK(playback.predicted());
}

TEST_CASE("a seek leaves behind what a client spawned for itself later") {
    const tw::Game game = make_game();
    Pair pair(game);
    Tape tape(pair.client);
    pair.play_to(50);
    const tw::Entity marker = pair.client.edit().spawn(Place{7});
    pair.play_to(60);

    tw::Playback playback = *tw::Playback::start(game, tape.finish());
    REQUIRE_OK(playback.seek(55));
    CHECK(playback.timeline().world().alive(marker));
    REQUIRE_OK(playback.seek(20));
    CHECK_FALSE(playback.timeline().world().alive(marker));
}

TEST_CASE("a timeline that is never confirmed is recorded whatever comes late") {
    const tw::Game game = make_game();
    for (std::uint64_t seed = 0; seed < 30; ++seed) {
        CAPTURE(seed);
        tw::Random random(seed);
        tw::Timeline timeline(game,
                              {.window = random.between<tw::Frame>(1, 8), .config = tw::encode(Config{1})});
        play(timeline, 10);
        Tape tape(timeline, {.keyframe_interval = 500ms});
        Checksums final;
        while (timeline.frame() < 80) {
            const tw::Frame late = timeline.frame() - random.below<tw::Frame>(8);
            const Place place{static_cast<float>(random.below(9))};
            std::ignore = timeline.set_input(late, 1, pad_at(timeline.frame(), 0));
            if (random.chance(0.3)) std::ignore = timeline.insert_at(late, picker(0), place);
            if (random.chance(0.1)) timeline.edit().set(tree, place);
            timeline.reconcile();
            final[timeline.clock().oldest] =
                timeline.checksum(timeline.clock().oldest, tw::Coverage::everything()).value();
            timeline.advance();
        }
        final[80] = checksum_of(timeline);
        CHECK(agrees(final, played_back(game, tape.finish())));
    }
}

TEST_CASE("resets and new timelines start segments which all play") {
    const tw::Game game = make_game();
    tw::Timeline timeline(game, {.config = tw::encode(Config{1})});
    Tape tape(timeline);
    const Checksums first_match = play(timeline, 30);

    tw::Timeline ahead(game, {.seed = 2, .config = tw::encode(Config{3})});
    play(ahead, 60);
    REQUIRE_OK(timeline.reset(ahead.snapshot(60, tw::Coverage::everything()).value(), *ahead.inputs(60)));
    play(timeline, 75);

    tw::Timeline rematch(game, {.seed = 3, .config = tw::encode(Config{2})});
    tape.recorder.follow(rematch);
    tape.recorder.follow(rematch);
    const Checksums second_match = play(rematch, 25);
    CHECK_MISUSE(tape.recorder.follow(tw::Timeline(tw::Game())), "one game");

    const tw::Recording recording = tape.finish();
    CHECK(recording.info().segments == Segments{{0, 30}, {60, 75}, {0, 25}});
    CHECK(to_string(verify(game, recording)) == "Played 70 frames. All 70 checksums matched.");

    tw::Playback playback = *tw::Playback::start(game, recording);
    CHECK(playback.seek(45) == tw::Status::too_far);
    REQUIRE_OK(playback.seek(22));
    CHECK(playback.segment() == 2);
    CHECK(checksum_of(playback.timeline()) == second_match.at(22));
    REQUIRE_OK(playback.seek(22, 0));
    CHECK(checksum_of(playback.timeline()) == first_match.at(22));
}

TEST_CASE("a recorder may start late and outlive its timeline") {
    const tw::Game game = make_game();
    auto timeline = std::make_unique<tw::Timeline>(game, tw::TimelineOptions{.window = 10});
    Checksums checksums = play(*timeline, 40);
    Tape tape(*timeline);
    tw::Timeline moved = std::move(*timeline);
    checksums.merge(play(moved, 50));
    moved = tw::Timeline(game);

    const tw::Recording recording = tape.finish();
    CHECK(recording.info().segments == Segments{{30, 50}});
    CHECK(agrees(played_back(game, recording), checksums));
}

TEST_CASE("playback keeps to the caller's time at the chosen speed") {
    const Match match;
    tw::Playback playback = *tw::Playback::start(match.game, match.recording);
    const auto shown = [&] {
        return static_cast<double>(playback.timeline().frame() - 1) + playback.fraction();
    };
    playback.update(tw::Time(10s));
    CHECK(shown() == 0);
    playback.update(tw::Time(10s + 525ms));
    CHECK(shown() == doctest::Approx(10.5));

    playback.set_speed(0.25);
    playback.update(tw::Time(11s + 525ms));
    CHECK(shown() == doctest::Approx(15.5));
    CHECK(playback.time() == tw::Time(775ms));
    playback.update(tw::Time(1h));
    CHECK(shown() == doctest::Approx(20.5));

    playback.set_speed(0);
    playback.update(tw::Time(2h));
    CHECK(shown() == doctest::Approx(20.5));
    playback.set_speed(100);
    playback.update(tw::Time(3h));
    CHECK(shown() == 100);
    CHECK(playback.finished());
    CHECK_MISUSE(playback.set_speed(-1), "seek");
}

TEST_CASE("an edit that holds an infinity is saved, recorded and read back") {
    const tw::Game game = make_game();
    tw::Timeline timeline(game);
    Tape tape(timeline);
    play(timeline, 10);
    timeline.edit().set(tree, Place{std::numeric_limits<float>::infinity()});

    tw::Timeline loaded(game);
    REQUIRE(tw::load_world(loaded, tw::save_world(timeline)).error() == "");
    const Checksums checksums = play(timeline, 20);
    CHECK(play(loaded, 20) == checksums);
    CHECK(agrees(checksums, played_back(game, tape.finish())));
}

} // namespace recording_test
