#include "rollback/health_game.hpp"
#include "support/check.hpp"

#include <stdexcept>
#include <string>
#include <vector>

namespace driving_test {

using namespace health_game;

namespace {

class Diary final : public tw::TimelineListener {
public:
    /// What it has heard since it was last asked.
    std::string take() { return std::exchange(text_, {}); }

private:
    void on_simulated(const tw::Timeline& timeline, bool replayed) override {
        CHECK(timeline.world().get<Health>(a).hp == hp(timeline, a, timeline.frame()));
        write(replayed ? "replayed" : "ran", timeline.frame());
    }
    void on_rewinding(const tw::Timeline& timeline) override { write("rewinding", timeline.frame()); }
    void on_corrected(const tw::Timeline&, const tw::Rollback& rollback) override {
        write("corrected", rollback.first_changed);
    }
    void on_reset(const tw::Timeline& timeline) override { write("reset", timeline.frame()); }
    void on_confirmed(const tw::Timeline&, tw::Frame first, tw::Frame last) override {
        write("confirmed", first);
        write("to", last);
    }

    void write(const char* what, tw::Frame frame) {
        text_.append(text_.empty() ? "" : " ").append(what).append(" ").append(std::to_string(frame));
    }

    std::string text_;
};

/// Its last system spawns and then throws, once, in the frame that `at` names.
tw::Game throwing_game(tw::Frame& at) {
    tw::Game game = make_game();
    game.system("throw", [&at](tw::World& world, const tw::Step& step) {
        if (step.frame() != at) return;
        at = -1;
        world.despawn(b);
        world.spawn(Health{1});
        throw std::runtime_error("out of luck");
    });
    return game;
}

} // namespace

TEST_CASE("listeners hear of frames and rollbacks and confirmations in order") {
    tw::Timeline timeline(make_game());
    Diary diary;
    timeline.listen(diary);
    run_to(timeline, 3);
    REQUIRE_OK(timeline.confirm(0));
    CHECK(diary.take() == "ran 1 ran 2 ran 3 confirmed 0 to 0");

    REQUIRE_OK(timeline.insert_at(1, a, Health{100}));
    REQUIRE_OK(timeline.confirm(2));
    CHECK(timeline.confirmed_frame() == 0);
    timeline.advance();
    CHECK(diary.take() == "rewinding 3 replayed 2 replayed 3 corrected 1 confirmed 1 to 2 ran 4");

    timeline.reset(*timeline.snapshot(2));
    CHECK(diary.take() == "rewinding 4 reset 2");
}

TEST_CASE("a listener and its timeline may end or move in any order") {
    Diary survivor;
    {
        tw::Timeline first(make_game());
        first.listen(survivor);
        {
            Diary brief;
            first.listen(brief);
        }
        tw::Timeline moved = std::move(first);
        CHECK(survivor.followed() == &moved);
        moved.advance();
    }
    CHECK(survivor.followed() == nullptr);
    CHECK(survivor.take() == "ran 1");
}

TEST_CASE("a confirmed frame takes no more facts or inputs") {
    tw::Timeline timeline(make_game());
    run_to(timeline, 8);
    CHECK(timeline.confirm(9) == tw::Status::too_far);
    REQUIRE_OK(timeline.confirm(5));
    CHECK(timeline.insert_at(5, a, Health{1}) == tw::Status::too_old);
    CHECK(timeline.join(5, 0) == tw::Status::too_old);
    CHECK(timeline.insert_at(6, a, Health{1}) == tw::Status::ok);
    CHECK(timeline.confirmed_frame() == 5);
}

TEST_CASE("a requested rollback replays every frame and changes nothing") {
    tw::Timeline timeline(make_game(), {.window = 10});
    run_to(timeline, 15);
    const auto before = timeline.checksum(15);
    CHECK(timeline.request_rollback(4) == tw::Status::too_old);
    CHECK(timeline.request_rollback(16) == tw::Status::too_far);
    REQUIRE_OK(timeline.request_rollback(5));
    timeline.reconcile();
    CHECK(timeline.stats().resimulated_frames == 10);
    CHECK(timeline.checksum(15) == before);
    CHECK(timeline.corrections<Health>().empty());
}

TEST_CASE("catching up keeps the corrections of the first frame") {
    tw::Timeline timeline(make_game());
    run_to(timeline, 4);
    REQUIRE_OK(timeline.insert_at(2, a, Health{100}));
    timeline.advance();
    CHECK(timeline.corrections<Health>().size() == 1);
    REQUIRE_OK(timeline.insert_at(2, b, Health{100}));
    timeline.catch_up();
    REQUIRE(timeline.corrections<Health>().size() == 2);
    CHECK(timeline.corrections<Health>()[1].frame == 5);
    CHECK_MISUSE(timeline.corrections<Shield>(), "log_corrections = true");
}

TEST_CASE("a reset jumps forward or back and starts the history afresh") {
    tw::Timeline source(make_game(), {.window = 200});
    const tw::Entity spawned = source.edit().spawn(Health{500});
    run_to(source, 120);
    for (const tw::Frame frame : {120, 10}) {
        tw::Timeline timeline(make_game());
        run_to(timeline, 50);
        REQUIRE_OK(timeline.insert_at(51, a, Health{1}));
        timeline.reset(*source.snapshot(frame));
        CHECK(timeline.frame() == frame);
        CHECK(timeline.checksum(frame) == source.checksum(frame));
        CHECK_FALSE(timeline.checksum(frame - 1));
        CHECK(timeline.corrections<Health>().size() == 2);
        CHECK(timeline.edit().spawn() != spawned);

        run_to(timeline, frame + 45);
        REQUIRE_OK(timeline.insert_at(frame + 15, b, Health{30}));
        timeline.reconcile();
        CHECK(hp(timeline, a, frame + 45) == 10 - frame - 45);
        CHECK(hp(timeline, b, frame + 45) == 0);
    }
}

TEST_CASE("edits are plain data that another timeline can make") {
    tw::Timeline first(make_game());
    tw::Timeline second(make_game());
    first.edit().set_owner(first.edit().spawn(Health{9}, Shield{}), a);
    first.edit().teleported(a);
    first.edit().despawn(b);
    for (const tw::Edit& edit : first.edits(1)) REQUIRE_OK(second.edit().apply(edit));
    CHECK(second.edit().apply({tw::Edit::Kind::set, a, 999}) == tw::Status::malformed);
    CHECK(second.edit().apply({tw::Edit::Kind::set, a, first.edits(1)[1].type}) == tw::Status::malformed);
    CHECK_MISUSE(second.edit().spawn_as(a), "alive");

    first.advance();
    second.advance();
    CHECK(second.world().teleport_count(a) == 1);
    CHECK(second.checksum(1) == first.checksum(1));
    CHECK(second.checksum(1) != second.checksum(0));
}

TEST_CASE("checksums and snapshots leave out pending edits") {
    tw::Timeline timeline(make_game());
    run_to(timeline, 2);
    const auto before = timeline.checksum(2);
    timeline.edit().set(a, Health{50});
    timeline.edit().despawn(b);
    timeline.edit().spawn(Health{1});
    CHECK(timeline.world().entities().size() == 2);
    CHECK(timeline.checksum(2) == before);
    CHECK(timeline.snapshot(2)->checksum() == before);
    CHECK(timeline.snapshot(2)->find<Health>(b)->hp == 1);
}

TEST_CASE("an exception in a fresh frame leaves the last whole one") {
    tw::Frame throw_at = 3;
    tw::Timeline timeline(throwing_game(throw_at));
    run_to(timeline, 2);
    timeline.edit().set(a, Health{50});
    CHECK_THROWS_AS(timeline.advance(), std::runtime_error);
    CHECK(timeline.frame() == 2);
    CHECK(timeline.world().get<Health>(b).hp == 1);
    CHECK(timeline.world().entities().size() == 2);

    timeline.advance();
    CHECK(hp(timeline, a, 3) == 49);
    CHECK(timeline.stats().rollbacks == 0);
}

TEST_CASE("an exception in a replay leaves the last whole frame and the next advance takes it up") {
    tw::Frame throw_at = -1;
    tw::Timeline timeline(throwing_game(throw_at));
    run_to(timeline, 8);
    throw_at = 5;
    REQUIRE_OK(timeline.insert_at(2, a, Health{100}));
    CHECK_THROWS_AS(timeline.advance(), std::runtime_error);
    CHECK(timeline.frame() == 4);
    CHECK(timeline.world().get<Health>(a).hp == 98);
    CHECK(timeline.world().alive(b));

    REQUIRE_OK(timeline.insert_at(6, b, Health{60}));
    timeline.advance();
    CHECK(hp(timeline, a, 9) == 93);
    CHECK(hp(timeline, b, 9) == 57);
    CHECK(timeline.corrections<Health>()[0].before.hp == 2);
}

TEST_CASE("an exception from a listener in a replay leaves the frame that it heard of") {
    struct Unlucky final : tw::TimelineListener {
        void on_simulated(const tw::Timeline& timeline, bool /*replayed*/) override {
            if (timeline.frame() == 5) throw std::runtime_error("out of luck");
        }
    };
    tw::Timeline timeline(make_game());
    run_to(timeline, 8);
    Unlucky listener;
    timeline.listen(listener);
    REQUIRE_OK(timeline.insert_at(2, a, Health{100}));
    CHECK_THROWS_AS(timeline.advance(), std::runtime_error);
    CHECK(timeline.frame() == 5);
    CHECK(timeline.world().get<Health>(a).hp == 97);
    CHECK(hp(timeline, a, 4) == 98);

    timeline.advance();
    CHECK(hp(timeline, a, 9) == 93);
}

TEST_CASE("the facts of a frame in the middle of a replay are a phase of their own") {
    tw::Timeline timeline(make_game());
    run_to(timeline, 8);
    REQUIRE_OK(timeline.insert_at(2, a, Health{100}));
    REQUIRE_OK(timeline.insert_at(5, a, Health{50}));
    timeline.reconcile();
    for (tw::Frame frame = 1; frame <= 8; ++frame)
        CHECK_MESSAGE(tw::detail::overruled(timeline, frame) == (frame == 2 || frame == 5), "frame ", frame);
}

TEST_CASE("a system that changes its own timeline is misuse") {
    tw::Timeline* running = nullptr;
    tw::Game game = make_game();
    game.system("meddle", [&](tw::World&, const tw::Step&) { running->edit().despawn(a); });
    tw::Timeline timeline(game);
    running = &timeline;
    CHECK_MISUSE(timeline.advance(), "after advance() returns");
    CHECK(timeline.frame() == 0);
}

TEST_CASE("options out of range are refused by name") {
    CHECK_MISUSE(tw::Timeline(make_game(), {.window = 0}),
                 "TimelineOptions::window is 0. Make it from 1 to 65536");
    CHECK_MISUSE(tw::Timeline(make_game(), {.horizon = 65'537}), "TimelineOptions::horizon");
    CHECK_MISUSE(tw::Timeline(make_game(), {.config = tw::encode(7)}), "game.config");
}

} // namespace driving_test
