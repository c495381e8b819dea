#include "record/orchard.hpp"
#include "support/allocations.hpp"

#include <timewarp/present/presenter.hpp>

#include <algorithm>
#include <cmath>

namespace clip_test {

using namespace orchard;
using namespace std::chrono_literals;

TEST_CASE("a clip holds the last seconds in memory that does not grow") {
    const tw::Game game = make_game();
    tw::Timeline timeline(game, {.config = tw::encode(Config{1})});
    tw::ClipRecorder clips({.length = 2s});
    CHECK(contains(clips.clip().error(), "follow"));
    clips.follow(timeline);
    play(timeline, 100);
    const std::size_t early_bytes = clips.bytes();

    for (tw::Frame frame = 500; frame < 525; ++frame) {
        play(timeline, frame);
        const tw::Segment held = clips.clip()->info().segments.at(0);
        CHECK(held.last == frame);
        CHECK((held.last - held.first >= 40 && held.last - held.first <= 50));
        CHECK(clips.bytes() < early_bytes * 3 / 2);
    }
    const Checksums checksums = play(timeline, 600);
    CHECK(agrees(played_back(game, *clips.clip()), checksums));
}

TEST_CASE("a clip is shortened to keep within its bytes") {
    const tw::Game game = make_game();
    tw::Timeline timeline(game);
    tw::ClipRecorder tight({.length = 1h, .max_bytes = 1000});
    tw::ClipRecorder useless({.max_bytes = 20});
    tight.follow(timeline);
    useless.follow(timeline);
    Checksums checksums;
    for (tw::Frame frame = 1; frame <= 205; ++frame) {
        checksums.merge(play(timeline, frame));
        CHECK(tight.bytes() <= 1000);
    }
    CHECK(tight.clip()->info().segments.at(0).last == 205);
    CHECK(agrees(played_back(game, *tight.clip()), checksums));
    CHECK(contains(useless.clip().error(), "max_bytes"));
    CHECK_MISUSE(tw::ClipRecorder({.length = 0s}), "length");
}

TEST_CASE("a clip of a new timeline has nothing of the old") {
    const tw::Game game = make_game();
    tw::Timeline old_match(game);
    tw::Timeline new_match(game, {.seed = 1});
    tw::ClipRecorder clips;
    clips.follow(old_match);
    play(old_match, 50);
    clips.follow(new_match);
    const Checksums checksums = play(new_match, 5);
    CHECK(played_back(game, *clips.clip()) == checksums);
}

TEST_CASE("a client's clip reaches its predicted present and taking one changes nothing") {
    const tw::Game game = make_game();
    Pair pair(game);
    tw::ClipRecorder clips({.length = 2s});
    clips.follow(pair.client);
    for (tw::Frame frame = 2; frame < 120; frame += 3) {
        pair.play_to(frame);
        CHECK(played_back(game, *clips.clip()).at(frame) == checksum_of(pair.client));
    }
    Checksums played = played_back(game, *clips.clip());
    played.erase(played.upper_bound(pair.client.confirmed_frame()), played.end());
    CHECK(agrees(played, pair.confirmed));
}

TEST_CASE("a clip is drawn and heard slowly while the match goes on") {
    const tw::Game game = make_game();
    Pair pair(game);
    // [keep]
    tw::ClipRecorder clips({.length = 2s});
    clips.follow(pair.client);
    // [/keep]
    pair.play_to(100);
    const float last_x = pair.client.world().get<Place>(picker(0)).x;

    // [show]
    tw::Playback replay = *tw::Playback::start(game, *clips.clip());
    replay.set_speed(0.25);
    tw::Presenter presenter;
    const auto places = presenter.smooth(&Place::x);
    // [/show]
    std::vector<float> drawn;
    int thuds = 0;
    for (tw::Time now; !replay.finished() || replay.fraction() < 1; now += 50ms) {
        pair.play_to(pair.client.frame() + 1);
        // [draw]
        replay.update(now);
        presenter.update(replay, replay.time());
        // [/draw]
        drawn.push_back(places.at(picker(0)).value());
        presenter.each_effect<Thud>(
            [&](const tw::Effect<Thud>& thud) { thuds += thud.phase == tw::EffectPhase::started ? 1 : 0; });
    }

    const auto leaps = [](float a, float b) { return std::abs(a - b) > 1.7F / 4; };
    CHECK(drawn.size() >= 160);
    CHECK(std::ranges::adjacent_find(drawn, leaps) == drawn.end());
    CHECK(drawn.back() == doctest::Approx(last_x));
    CHECK(thuds >= 3);
    CHECK(replay.verification());
}

TEST_CASE("once warm neither recorder allocates") {
    tw::Game game({.tick_rate = 20});
    game.input<Pad>();
    game.component<Place>("Place", {.log_corrections = true});
    game.setup([](tw::World& world) { world.spawn_as(tree, Place{}); });
    game.system("sway", [](tw::World& world, const tw::Step& step) {
        world.modify<Place>(tree).x = step.input<Pad>(0).x;
    });

    tw::Timeline timeline(game, {.window = 8});
    tw::Recorder recorder([](tw::ByteView) { return true; });
    tw::ClipRecorder clips({.length = 1s});
    recorder.follow(timeline);
    clips.follow(timeline);
    const auto play_with_rollbacks = [&] {
        for (int i = 0; i < 300; ++i) {
            timeline.advance();
            std::ignore = timeline.set_input(timeline.frame() - 3, 0, Pad{static_cast<std::int8_t>(i % 10)});
            if (i % 5 == 0) std::ignore = timeline.insert_at(timeline.frame() - 2, tree, Place{99});
            recorder.note_traffic(1, 1);
        }
    };
    play_with_rollbacks();
    const std::uint64_t warm = recorder.bytes_written();
    CHECK(support::allocations_in(play_with_rollbacks) == 0);
    CHECK(recorder.bytes_written() > warm + 300);
}

} // namespace clip_test
